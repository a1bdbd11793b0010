package harness

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Klamm is a running "klamm serve". It implements Cluster.
type Klamm struct {
	brokerPorts
	options Options
	dir     string
	process *process // Nil while stopped.
}

// StartKlamm starts klamm on an empty data directory and returns once it serves.
func StartKlamm(options Options) (*Klamm, error) {
	ports, err := reserveBrokerPorts(options.brokerCount())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "klamm-")
	if err != nil {
		ports.ports.Release()
		return nil, err
	}
	k := &Klamm{brokerPorts: ports, options: options, dir: dir}
	if err := k.Start(); err != nil {
		_ = k.Close() // The failure to start is the one to report.
		return nil, err
	}
	return k, nil
}

func (k *Klamm) DataDir() string { return filepath.Join(k.dir, "data") }
func (k *Klamm) Log() string     { return tail(k.logPath()) }

// URL returns the base address of the HTTP server, if Options turned it on.
func (k *Klamm) URL() string { return "http://" + k.ports.Addr(0) }

func (k *Klamm) logPath() string   { return filepath.Join(k.dir, "klamm.log") }
func (k *Klamm) readyPath() string { return filepath.Join(k.dir, "ready.json") }

func (k *Klamm) arguments() []string {
	httpAddr := "off"
	if k.options.HTTP || k.count > 1 {
		httpAddr = k.ports.Addr(0)
	}
	args := []string{"serve", "--data-dir", k.DataDir(), "--listen", k.Addr(1),
		"--http", httpAddr, "--ready-file", k.readyPath(), "--set", "node.id=1"}
	if k.count > 1 {
		args = append(args, "--brokers", strconv.Itoa(k.count))
	}
	if k.options.SASL {
		args = append(args, "--set", "listeners=PLAINTEXT://"+k.Addr(1)+",SASL_PLAINTEXT://"+k.SASLAddr())
	}
	if k.options.Profile != "" {
		args = append(args, "--profile", k.options.Profile)
	}
	for _, setting := range k.options.Settings {
		args = append(args, "--set", setting)
	}
	return append(args, k.options.Args...)
}

func (k *Klamm) Start() error {
	if err := os.RemoveAll(k.readyPath()); err != nil {
		return err
	}
	cmd := exec.Command(KlammBinary(), k.arguments()...)
	// klamm reads settings from the environment, and the developer's must not reach it.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "KAFKA_") || strings.HasPrefix(entry, "CLUSTER_ID=")
	})
	process, err := startProcess("klamm", cmd, k.logPath())
	if err != nil {
		return err
	}
	k.process = process
	return process.await(func() bool {
		_, err := os.Stat(k.readyPath())
		return err == nil
	}, 2*time.Millisecond)
}

func (k *Klamm) Stop() error {
	process := k.process
	if process == nil {
		return nil
	}
	k.process = nil
	return process.terminate(0)
}

func (k *Klamm) Kill() {
	if k.process != nil {
		k.process.kill()
		k.process = nil
	}
}

func (k *Klamm) StopBroker(id int32) error  { return k.Steer(id, "stop") }
func (k *Klamm) StartBroker(id int32) error { return k.Steer(id, "start") }

// Steer applies an action of the control API to one broker: stop, start, pause or resume.
func (k *Klamm) Steer(id int32, action string) error {
	client := http.Client{Timeout: patience}
	reply, err := client.Post(fmt.Sprintf("%s/api/v1/brokers/%d/%s", k.URL(), id, action), "", nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode/100 != 2 {
		err = fmt.Errorf("%s of broker %d: %s: %s", action, id, reply.Status, body)
	}
	return err
}

// Close stops klamm cleanly, so that a sanitizer's report at exit fails the test.
func (k *Klamm) Close() error {
	defer k.ports.Release()
	defer os.RemoveAll(k.dir)
	return k.Stop()
}
