package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Release names a set of jars under ToolsDir, fetched from the list of the same name in kafka/.
type Release string

const (
	Kafka44 Release = "kafka-4.4"
	Kafka39 Release = "kafka-3.9"
)

// Java returns a command that runs a class from the release's jars, with a JVM that is tuned to
// start quickly and stay small.
func (r Release) Java(classAndArgs ...string) *exec.Cmd {
	return exec.Command("java", slices.Concat(r.JavaFlags(), classAndArgs)...)
}

// JavaFlags returns the arguments that Java puts before the class.
func (r Release) JavaFlags() []string {
	return []string{"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-cp", filepath.Join(r.Dir(), "*")}
}

// Dir returns the folder of the release's jars.
func (r Release) Dir() string { return filepath.Join(ToolsDir(), string(r)) }

const (
	kafkaClusterID = "AAAAAAAAAAAAAAAAAAAAAQ"
	// The JVM reports SIGTERM in its status even after a clean shutdown.
	jvmTerminated = 128 + 15
	// With several brokers the controller is a node of its own, so that stopping brokers never
	// costs the quorum.
	controllerID = 0
)

// Kafka is a running Apache Kafka in KRaft mode. It implements Cluster.
type Kafka struct {
	brokerPorts
	options Options
	dir     string
	nodes   []*kafkaNode // The controller comes last.
}

type kafkaNode struct {
	id      int32
	dir     string
	process *process // Nil while stopped.
}

func (n *kafkaNode) propertiesPath() string { return filepath.Join(n.dir, "server.properties") }
func (n *kafkaNode) logPath() string        { return filepath.Join(n.dir, "server.log") }
func (n *kafkaNode) dataDir() string        { return filepath.Join(n.dir, "data") }

// StartKafka formats and starts Apache Kafka, and returns once it serves.
func StartKafka(options Options) (*Kafka, error) {
	if options.Release == "" {
		options.Release = Kafka44
	}
	if _, err := os.Stat(options.Release.Dir()); err != nil {
		return nil, fmt.Errorf("no Kafka jars, which make fetches: %w", err)
	}
	ports, err := reserveBrokerPorts(options.brokerCount())
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "kafka-")
	if err != nil {
		ports.ports.Release()
		return nil, err
	}
	k := &Kafka{brokerPorts: ports, options: options, dir: dir}
	for id := 1; id <= k.count; id++ {
		k.addNode(int32(id))
	}
	if k.count > 1 {
		k.addNode(controllerID)
	}
	if err = k.onAllNodes(k.format); err == nil {
		err = k.Start()
	}
	if err != nil {
		_ = k.Close() // The failure to start is the one to report.
		return nil, err
	}
	return k, nil
}

func (k *Kafka) addNode(id int32) {
	k.nodes = append(k.nodes, &kafkaNode{id: id, dir: filepath.Join(k.dir, fmt.Sprint(id))})
}

func (k *Kafka) onAllNodes(action func(*kafkaNode) error) error {
	failures := make([]error, len(k.nodes))
	var group sync.WaitGroup
	for i, node := range k.nodes {
		group.Go(func() { failures[i] = action(node) })
	}
	group.Wait()
	return errors.Join(failures...)
}

func (k *Kafka) properties(node *kafkaNode) []string {
	controller := k.ports.Addr(0)
	lines := []string{
		fmt.Sprint("node.id=", node.id),
		"log.dirs=" + node.dataDir(),
		"controller.listener.names=CONTROLLER",
		"listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
		"log.cleaner.dedupe.buffer.size=8388608", // The default alone is 128 MiB of heap.
	}
	switch {
	case k.count == 1:
		listeners := "PLAINTEXT://" + k.Addr(node.id) + ",CONTROLLER://" + controller
		if k.options.SASL {
			listeners += ",SASL_PLAINTEXT://" + k.SASLAddr()
		}
		lines = append(lines,
			"process.roles=broker,controller",
			"controller.quorum.bootstrap.servers="+controller,
			"listeners="+listeners,
			"advertised.listeners="+listeners,
			"offsets.topic.replication.factor=1",
			"transaction.state.log.replication.factor=1",
			"transaction.state.log.min.isr=1",
			"share.coordinator.state.topic.replication.factor=1",
			"share.coordinator.state.topic.min.isr=1")
	case node.id == controllerID:
		lines = append(lines,
			"process.roles=controller",
			fmt.Sprintf("controller.quorum.voters=%d@%s", controllerID, controller),
			"listeners=CONTROLLER://"+controller)
	default:
		lines = append(lines,
			"process.roles=broker",
			fmt.Sprintf("controller.quorum.voters=%d@%s", controllerID, controller),
			"listeners=PLAINTEXT://"+k.Addr(node.id),
			fmt.Sprint("broker.rack=rack-", node.id))
	}
	return append(lines, k.options.Settings...)
}

func (k *Kafka) format(node *kafkaNode) error {
	if err := os.Mkdir(node.dir, 0o755); err != nil {
		return err
	}
	properties := strings.Join(k.properties(node), "\n") + "\n"
	if err := os.WriteFile(node.propertiesPath(), []byte(properties), 0o644); err != nil {
		return err
	}
	args := []string{"kafka.tools.StorageTool", "format", "--cluster-id", kafkaClusterID,
		"--config", node.propertiesPath()}
	if k.count == 1 {
		args = append(args, "--standalone")
	}
	if output, err := k.options.Release.Java(args...).CombinedOutput(); err != nil {
		return fmt.Errorf("formatting Kafka's storage: %w\n%s", err, output)
	}
	return nil
}

func (k *Kafka) start(node *kafkaNode) error {
	if node.process != nil {
		return nil
	}
	cmd := k.options.Release.Java("-Dlog4j2.level=INFO", "kafka.Kafka", node.propertiesPath())
	process, err := startProcess(fmt.Sprint("Kafka node ", node.id), cmd, node.logPath())
	if err != nil {
		return err
	}
	node.process = process
	return process.await(func() bool { return process.hasPrinted("Kafka Server started") },
		100*time.Millisecond)
}

func (n *kafkaNode) stop() error {
	process := n.process
	if process == nil {
		return nil
	}
	n.process = nil
	return process.terminate(jvmTerminated)
}

func (k *Kafka) DataDir() string { return k.nodes[0].dataDir() }

func (k *Kafka) Log() string {
	var log strings.Builder
	for _, node := range k.nodes {
		log.WriteString(tail(node.logPath()))
	}
	return log.String()
}

func (k *Kafka) Start() error               { return k.onAllNodes(k.start) }
func (k *Kafka) StartBroker(id int32) error { return k.start(k.nodes[id-1]) }
func (k *Kafka) StopBroker(id int32) error  { return k.nodes[id-1].stop() }

// Stop ends the nodes in order, as a broker cannot shut down without its controller.
func (k *Kafka) Stop() error {
	var failure error
	for _, node := range k.nodes {
		failure = errors.Join(failure, node.stop())
	}
	return failure
}

func (k *Kafka) Kill() {
	for _, node := range k.nodes {
		if node.process != nil {
			node.process.kill()
			node.process = nil
		}
	}
}

// Close kills the nodes: Kafka's shutdown takes seconds and is not under test.
func (k *Kafka) Close() error {
	defer k.ports.Release()
	defer os.RemoveAll(k.dir)
	var failure error
	for _, node := range k.nodes {
		if node.process != nil {
			failure = errors.Join(failure, node.process.crash())
		}
	}
	k.Kill()
	return failure
}
