package clients

// The clients that run as programs of their own.

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

func feed(t *testing.T, cmd *exec.Cmd, lines []string) {
	t.Helper()
	cmd.Stdin = bytes.NewReader(kit.Join(lines))
	kit.Run(t, cmd)
}

// eachAfter puts flag before each value.
func eachAfter(flag string, values []string) []string {
	var args []string
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}

// kcat holds librdkafka's settings as "key=value".
type kcat []string

func (k kcat) command(bootstrap string, args ...string) *exec.Cmd {
	return exec.Command("kcat", slices.Concat([]string{"-b", bootstrap}, eachAfter("-X", k), args)...)
}

func (k kcat) produce(t *testing.T, bootstrap, topic string, lines []string) {
	feed(t, k.command(bootstrap, "-P", "-t", topic, "-K", "\t"), lines)
}

func (k kcat) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	return kit.Split(kit.Run(t, k.command(bootstrap, "-X", "auto.offset.reset=earliest",
		"-c", strconv.Itoa(count), "-f", `%k\t%s\n`, "-G", group, topic)))
}

// console is the Java client, through Kafka's console tools. It holds the consumer's settings.
type console []string

func (c console) produce(t *testing.T, bootstrap, topic string, lines []string) {
	feed(t, tool(bootstrap, "ConsoleProducer", "--topic", topic,
		"--reader-property", "parse.key=true"), lines)
}

func (c console) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	args := []string{"--topic", topic, "--group", group, "--from-beginning",
		"--max-messages", strconv.Itoa(count), "--formatter-property", "print.key=true"}
	return kit.Split(kit.Run(t, tool(bootstrap, "consumer.ConsoleConsumer",
		append(args, eachAfter("--command-property", c)...)...)))
}

// A script is a command to which one of these is added:
//
//	produce BOOTSTRAP TOPIC              with the lines on standard input
//	consume BOOTSTRAP TOPIC GROUP COUNT  with the lines on standard output
//	transact BOOTSTRAP TOPIC GROUP       with the lines on standard input
type script struct {
	args []string
	env  []string
}

// python runs one of the modules in python/. The settings, in JSON, go to the client.
func python(module, settings string) script {
	interpreter := filepath.Join(harness.ToolsDir(), "python-clients", "bin", "python")
	return script{args: []string{interpreter, "-B", "python/drive.py", module, settings}}
}

func kafkajs() script {
	modules := filepath.Join(harness.ToolsDir(), "node-clients", "node_modules")
	return script{args: []string{"node", "node/drive.cjs"}, env: []string{"NODE_PATH=" + modules}}
}

func (s script) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.args[0], slices.Concat(s.args[1:], args)...)
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

func (s script) produce(t *testing.T, bootstrap, topic string, lines []string) {
	feed(t, s.command("produce", bootstrap, topic), lines)
}

func (s script) consume(t *testing.T, bootstrap, topic, group string, count int) []string {
	return kit.Split(kit.Run(t, s.command("consume", bootstrap, topic, group, strconv.Itoa(count))))
}
