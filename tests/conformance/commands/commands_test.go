// Package commands checks that klamm's daily commands also work against Apache Kafka.
package commands

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/harness"
)

func TestAgainstKafka(t *testing.T) {
	kafka := harness.KafkaFor(t, harness.Options{
		Settings: []string{"group.initial.rebalance.delay.ms=0", "offsets.topic.num.partitions=2",
			"transaction.state.log.num.partitions=2"},
	})
	t.Run("daily", func(t *testing.T) {
		// The same tests that `make test` runs against klamm.
		tests := exec.Command(os.Getenv("CLI_TESTS"), "--filter", "daily_*/*")
		tests.Env = append(os.Environ(), "DAILY_BOOTSTRAP="+kafka.Bootstrap())
		output, err := tests.CombinedOutput()
		if err != nil || !regexp.MustCompile(`Passing: [1-9]`).Match(output) {
			t.Fatalf("%v\n%s", err, output)
		}
	})
	sharesGroups(t, kafka)
}

func TestAgainstKlamm(t *testing.T) {
	sharesGroups(t, harness.KlammFor(t, harness.Options{}))
}

func klamm(cluster harness.Cluster, words ...string) (string, error) {
	output, err := exec.Command(harness.KlammBinary(), append(words, "-b", cluster.Bootstrap())...).CombinedOutput()
	return strings.Join(strings.Fields(string(output)), " "), err
}

func awaitDescription(t *testing.T, cluster harness.Cluster, group, pattern string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		output, _ := klamm(cluster, "group", "describe", group)
		if regexp.MustCompile(pattern).MatchString(output) {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("no %q in: %s", pattern, output)
		}
	}
}

// join starts a franz-go member of a group that reads a new topic of the group's name.
func join(t *testing.T, cluster harness.Cluster, group string, options ...kgo.Opt) {
	if output, err := klamm(cluster, "topic", "create", group, "--partitions", "2"); err != nil {
		t.Fatal(output)
	}
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(cluster.Bootstrap()), kgo.ClientID("other"),
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(group), kgo.HeartbeatInterval(100*time.Millisecond))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
}

func sharesGroups(t *testing.T, cluster harness.Cluster) {
	t.Run("a group of the consumer protocol is described", func(t *testing.T) {
		join(t, cluster, "modern", kgo.ServerSideBalancer())
		awaitDescription(t, cluster, "modern", `modern consumer Stable 1 .* other \S+ 2$`)
		if output, err := klamm(cluster, "group", "delete", "modern"); err == nil || !strings.Contains(output, "1 live member") {
			t.Fatal(output)
		}
	})
	t.Run("consume shares a group with another client", func(t *testing.T) {
		join(t, cluster, "mixed", kgo.Balancers(kgo.RangeBalancer()))
		awaitDescription(t, cluster, "mixed", `mixed classic Stable 1 `)
		consume := exec.Command(harness.KlammBinary(), "consume", "mixed", "-g", "mixed", "-b", cluster.Bootstrap())
		if err := consume.Start(); err != nil {
			t.Fatal(err)
		}
		defer func() {
			_ = consume.Process.Signal(os.Interrupt)
			if err := consume.Wait(); err != nil {
				t.Error(err)
			}
		}()
		awaitDescription(t, cluster, "mixed", `Stable 2 .* klamm \S+ 1( |$)`)
		awaitDescription(t, cluster, "mixed", `Stable 2 .* other \S+ 1( |$)`)
	})
}
