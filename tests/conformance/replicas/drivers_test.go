// Package replicas takes real clients through what simulated brokers can do to them.
//
// Each client has a driver with two commands:
//
//	relay BOOTSTRAP TOPIC PARTITIONS
//		Produces 0, 1, 2... to the partitions in turn, idempotently, until its input ends. Meanwhile
//		it consumes them in a group named after the topic, and prints each. Once it has all of them
//		it commits and prints "sent COUNT".
//	write [BOOTSTRAP TOPIC TIMEOUT_MS]...
//		Produces one record to each topic with acks=all and no retry, and prints the error code.
//		franz-go lacks this one: it retries a write of unknown fate whatever it is told.
package replicas

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/harness"
)

var drivers = map[string]func(args ...string) *exec.Cmd{
	"java": func(args ...string) *exec.Cmd {
		return harness.Kafka44.Java(append([]string{"-Dlog4j2.level=OFF", "Drive.java"}, args...)...)
	},
	"librdkafka": func(args ...string) *exec.Cmd {
		python := filepath.Join(harness.ToolsDir(), "python-clients", "bin", "python")
		return exec.Command(python, append([]string{"drive.py"}, args...)...)
	},
	"franz-go": func(args ...string) *exec.Cmd { return exec.Command(os.Args[0], args...) },
}

func withDrivers(t *testing.T, names []string, test func(*testing.T, func(...string) *exec.Cmd)) {
	t.Parallel()
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, drivers[name])
		})
	}
}

// TestMain lets the test binary be franz-go's driver.
func TestMain(m *testing.M) {
	if slices.Index(os.Args, "relay") != 1 {
		os.Exit(m.Run())
	}
	relay(os.Args[2], os.Args[3], must(strconv.Atoi(os.Args[4])))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(bootstrap string, options ...kgo.Opt) *kgo.Client {
	return must(kgo.NewClient(append(options, kgo.SeedBrokers(strings.Split(bootstrap, ",")...),
		kgo.MetadataMinAge(100*time.Millisecond))...))
}

func relay(bootstrap, topic string, partitions int) {
	var told atomic.Bool
	go func() {
		must(io.ReadAll(os.Stdin))
		told.Store(true)
	}()
	client := connect(bootstrap, kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ConsumerGroup(topic),
		kgo.ConsumeTopics(topic), kgo.AutoCommitInterval(100*time.Millisecond), kgo.FetchMaxWait(500*time.Millisecond))
	defer client.Close()

	sent := 0
	for received := 0; !told.Load() || received < sent; time.Sleep(5 * time.Millisecond) {
		for i := 0; i < partitions && !told.Load(); i++ {
			record := &kgo.Record{Topic: topic, Partition: int32(i), Value: fmt.Append(nil, sent)}
			client.Produce(context.Background(), record, func(r *kgo.Record, err error) { must(r, err) })
			sent++
		}
		fetches := client.PollFetches(nil) // With no context it does not wait.
		for _, record := range must(fetches.Records(), fetches.Err()) {
			fmt.Println(string(record.Value))
			received++
		}
	}
	must(0, client.CommitUncommittedOffsets(context.Background()))
	fmt.Println("sent", sent)
}
