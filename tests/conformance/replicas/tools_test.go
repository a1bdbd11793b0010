// Kafka's own tools, on simulated brokers.

package replicas

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

func (c cluster) tool(class string, args ...string) string {
	c.t.Helper()
	return kit.Run(c.t, harness.Kafka44.Java(
		append([]string{"org.apache.kafka.tools." + class, "--bootstrap-server", c.Addr(1)}, args...)...))
}

func (c cluster) expectLeader(topic string, leader int32) {
	c.t.Helper()
	metadata, err := kadm.NewClient(c.Client(c.t)).Metadata(kit.Context(c.t), topic)
	kit.Check(c.t, err)
	if got := metadata.Topics[topic].Partitions[0].Leader; got != leader {
		c.t.Errorf("broker %d leads %s, and not %d", got, topic, leader)
	}
}

func TestTheTopicsToolShowsAilingPartitions(t *testing.T) {
	t.Parallel()
	c := startThree(t, "dev")
	c.place("healthy", []int32{1, 2})
	c.place("short", []int32{1, 2, 3}, "min.insync.replicas=2")
	c.place("too-short", []int32{1, 3}, "min.insync.replicas=2")
	c.place("offline", []int32{3})
	c.steer("stop", 3)

	for flag, want := range map[string][]string{
		"--under-replicated-partitions": {"short", "too-short"},
		"--under-min-isr-partitions":    {"offline", "too-short"},
		"--unavailable-partitions":      {"offline"},
	} {
		var got []string
		for _, line := range kit.Split(c.tool("TopicCommand", "--describe", flag)) {
			var topic string
			if _, err := fmt.Sscanf(line, " Topic: %s", &topic); err == nil {
				got = append(got, topic)
			}
		}
		if err := kit.SameLines(got, want); err != nil {
			t.Errorf("%s shows %v: %v", flag, got, err)
		}
	}
}

func TestTheToolsMovePartitionsAndLeaders(t *testing.T) {
	t.Parallel()
	c := startThree(t, "dev")
	c.place("t", []int32{1})
	plan := kit.WriteFile(t, `{"version": 1, "partitions": [{"topic": "t", "partition": 0, "replicas": [3, 2]}]}`)
	reassign := func(args ...string) string {
		return c.tool("reassign.ReassignPartitionsCommand", append(args, "--reassignment-json-file", plan)...)
	}

	kit.Check(t, kit.Match(reassign("--execute", "--throttle", "1000000"), "Successfully started"))
	kit.Check(t, kit.Match(reassign("--verify"), "t-0 is completed", "Clearing broker-level throttles"))
	c.expectLeader("t", 3)

	c.steer("stop", 3)
	c.steer("start", 3)
	c.expectLeader("t", 2)
	c.tool("LeaderElectionCommand", "--election-type", "preferred", "--all-topic-partitions")
	c.expectLeader("t", 3)
}
