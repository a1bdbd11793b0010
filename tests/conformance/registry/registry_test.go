// Package registry tests the schema registry and the REST proxy with other people's code. Each
// program here gets a broker of its own, and fails by its exit status.
package registry

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

var pairs = flag.Int("pairs", 3000, "how many pairs of Avro schemas to compare")

func tool(path string) string { return filepath.Join(os.Getenv("TOOLS"), path) }

func start(t *testing.T) *harness.Klamm {
	t.Parallel()
	return harness.KlammFor(t, harness.Options{HTTP: true})
}

func run(t *testing.T, broker *harness.Klamm, cmd *exec.Cmd) string {
	t.Helper()
	cmd.Env = append(os.Environ(), "KLAMM_URL="+broker.URL(),
		"KAFKA_BOOTSTRAP_SERVERS="+broker.Bootstrap(), "NODE_PATH="+tool("registry-node/node_modules"),
		"PYTHONDONTWRITEBYTECODE=1", "no_proxy=*",
		"PATH="+filepath.Dir(os.Getenv("KLAMM"))+":"+os.Getenv("PATH"))
	return kit.Run(t, cmd)
}

func TestPythonSerializers(t *testing.T) {
	run(t, start(t), exec.Command(tool("registry-python/bin/python"), "python/serializers.py"))
}

func TestProtocAgrees(t *testing.T) {
	t.Log(run(t, start(t), exec.Command(tool("registry-python/bin/python"), "python/descriptors.py")))
}

func TestNodeSerializers(t *testing.T) {
	run(t, start(t), exec.Command("node", "node/serializers.cjs"))
}

func TestAvroAgrees(t *testing.T) {
	t.Log(run(t, start(t), exec.Command("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
		"-cp", tool("avro/*"), "AvroJudge.java", strconv.Itoa(*pairs))))
}

// A page's console blocks are one session: "$ " starts a command, which goes on in indented lines,
// and the other lines are what it prints.
func TestExamplesInTheDocs(t *testing.T) {
	const address = "http://localhost:8081"
	for _, page := range []string{"registry.md", "rest.md"} {
		t.Run(page, func(t *testing.T) {
			broker := start(t)
			text, err := os.ReadFile(filepath.Join("../../../docs", page))
			kit.Check(t, err)
			blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(
				strings.ReplaceAll(string(text), address, broker.URL()), -1)

			var script, want []string
			for _, block := range blocks {
				inCommand := false
				for _, line := range kit.Split(block[1]) {
					inCommand = strings.HasPrefix(line, "$ ") || inCommand && strings.HasPrefix(line, "    ")
					if inCommand {
						script = append(script, strings.TrimPrefix(line, "$ "))
					} else {
						want = append(want, line)
					}
				}
			}
			cmd := exec.Command("sh", "-c", strings.Join(script, "\n"))
			cmd.Dir = t.TempDir()
			if got := run(t, broker, cmd); len(want) == 0 || got != string(kit.Join(want)) {
				t.Fatalf("the examples print:\n%s\nand the page says:\n%s", got, kit.Join(want))
			}
		})
	}
}
