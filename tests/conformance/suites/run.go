package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"klamm/conformance/harness"
)

// isolatedVariable is set in the copy of this program that runs inside the network namespace.
const isolatedVariable = "KLAMM_SUITES_ISOLATED"

// isolated returns a command that runs this program again, with a loopback interface of its own.
// There the fixed ports are free, and the suites can reach no broker but ours.
func isolated() (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("unshare", "--net", "--map-root-user",
		"sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "sh", self)
	cmd.Args = append(cmd.Args, os.Args[1:]...)
	cmd.Env = append(os.Environ(), isolatedVariable+"=1")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd, nil
}

func goOutput(args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err
}

// download fetches the modules that the suite's tests import.
func (s suite) download() error {
	_, err := goOutput("list", "-deps", "-test", s.packages)
	return err
}

// resultsPath names the file that keeps the events of the latest run against a broker.
func (s suite) resultsPath(broker string) (string, error) {
	version, err := goOutput("list", "-m", "-f", "{{.Version}}", s.module)
	name := fmt.Sprintf("%s-%s-on-%s.json", s.name, version, broker)
	return filepath.Join(harness.ToolsDir(), "suites", name), err
}

// run starts a broker, runs the tests that match pattern, and saves their events in path. Failed
// tests are results; a broker that crashed is an error.
func (s suite) run(start func() (harness.Cluster, error), pattern, path string) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	cluster, err := start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	cmd := exec.Command("go", "test", "-count=1", "-json", "-vet=off", "-timeout=20m",
		"-run="+pattern, "-skip="+s.skip, s.packages)
	cmd.Env = append(os.Environ(), s.env...)
	cmd.Stderr = os.Stderr
	events, err := cmd.Output()
	if _, testsFailed := errors.AsType[*exec.ExitError](err); err != nil && !testsFailed {
		return err
	}
	return os.WriteFile(path, events, 0o644)
}
