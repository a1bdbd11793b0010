// Package harness starts and stops Apache Kafka and klamm for tests.
//
// Every server listens on loopback, keeps its files in a temporary folder, and dies with the test
// process. The variable KLAMM names the binary, and TOOLS the folder that holds kafka-4.4/ and
// kafka-3.9/; both default to where make puts them.
package harness

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Options describe a cluster. The zero value is one broker with its stock settings.
type Options struct {
	// Brokers is the number of brokers, with ids from 1 up. Zero means one.
	Brokers int
	// Settings are broker settings as "key=value". A later one overrides an earlier one.
	Settings []string

	// SASL gives a single broker a second listener, SASL_PLAINTEXT, at SASLAddr.
	SASL bool

	// Release is the release of Apache Kafka; empty means Kafka44. klamm ignores it.
	Release Release

	// Profile is klamm's profile; empty means its default. Kafka ignores it.
	Profile string
	// HTTP turns klamm's HTTP server on, which StopBroker and StartBroker need. Several brokers
	// imply it.
	HTTP bool
	// Args are more arguments for "klamm serve".
	Args []string
}

func (o Options) brokerCount() int { return max(o.Brokers, 1) }

// Cluster is a running Apache Kafka or klamm. Its addresses stay the same across restarts.
type Cluster interface {
	// Bootstrap returns the addresses of all brokers, separated by commas.
	Bootstrap() string
	// Addr returns the address of one broker.
	Addr(id int32) string
	// SASLAddr returns the address of the listener that Options.SASL asks for.
	SASLAddr() string
	// DataDir returns the folder that holds the partitions of broker 1.
	DataDir() string
	// Log returns the end of what the servers have printed.
	Log() string

	// Stop shuts down cleanly, and fails if a server had died or does not exit as it should.
	Stop() error
	// Kill ends every server with SIGKILL.
	Kill()
	// Start brings a stopped or killed cluster back, and returns once it serves.
	Start() error

	// StopBroker shuts one broker down cleanly.
	StopBroker(id int32) error
	// StartBroker brings a stopped broker back.
	StartBroker(id int32) error

	// Close ends the servers and removes their files. It fails if one of them had crashed.
	Close() error
}

// KlammFor starts klamm for the length of one test, and prints its log if the test fails.
func KlammFor(t testing.TB, options Options) *Klamm {
	t.Helper()
	klamm, err := StartKlamm(options)
	closeWithTest(t, klamm, err)
	return klamm
}

// KafkaFor starts Apache Kafka for the length of one test, and prints its log if the test fails.
func KafkaFor(t testing.TB, options Options) *Kafka {
	t.Helper()
	kafka, err := StartKafka(options)
	closeWithTest(t, kafka, err)
	return kafka
}

func closeWithTest(t testing.TB, cluster Cluster, startErr error) {
	t.Helper()
	if startErr != nil {
		t.Fatal(startErr)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the broker's log ends:\n%s", cluster.Log())
		}
		if err := cluster.Close(); err != nil {
			t.Error(err)
		}
	})
}

// KlammBinary returns the path of the klamm under test.
func KlammBinary() string { return pathFrom("KLAMM", "klamm") }

// ToolsDir returns the folder of downloaded tools.
func ToolsDir() string { return pathFrom("TOOLS", "tools") }

func pathFrom(variable, inBuild string) string {
	if path := os.Getenv(variable); path != "" {
		return path
	}
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "..", "..", "..", "build", inBuild)
}
