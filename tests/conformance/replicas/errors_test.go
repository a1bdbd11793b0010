// The errors of replication, as clients report them.

package replicas

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/clients/kit"
)

func TestProducersAreToldOfMissingReplicas(t *testing.T) {
	withDrivers(t, []string{"java", "librdkafka"}, func(t *testing.T, driver func(...string) *exec.Cmd) {
		hasty, patient := startThree(t, "dev", "replica.lag.time.max.ms=200"), startThree(t, "dev", "replica.lag.time.max.ms=600000")
		hasty.place("enough", []int32{1, 2}, "min.insync.replicas=1")
		hasty.place("too-few", []int32{1, 3}, "min.insync.replicas=2")
		hasty.place("shrinking", []int32{1, 2}, "min.insync.replicas=2")
		patient.place("waiting", []int32{1, 2})
		hasty.steer("pause", 2)
		hasty.steer("stop", 3)
		patient.steer("pause", 2)

		got := kit.Split(kit.Run(t, driver("write", hasty.Addr(1), "enough", "60000", hasty.Addr(1), "too-few", "60000",
			hasty.Addr(1), "shrinking", "60000", patient.Addr(1), "waiting", "2000")))
		want := fmt.Sprint([]int16{0, kerr.NotEnoughReplicas.Code, kerr.NotEnoughReplicasAfterAppend.Code,
			kerr.RequestTimedOut.Code})
		if fmt.Sprint(got) != want {
			t.Errorf("the error codes are %v, and not %v", got, want)
		}

		patient.steer("resume", 2)
		stored := []int64{hasty.EndOffsets(t, "too-few")[0], hasty.EndOffsets(t, "shrinking")[0],
			patient.EndOffsets(t, "waiting")[0]}
		if !slices.Equal(stored, []int64{0, 1, 1}) {
			t.Errorf("after the three errors the logs hold %v records", stored)
		}
	})
}

func expect(t *testing.T, code int16, want *kerr.Error) {
	t.Helper()
	if code != want.Code {
		t.Errorf("got %v, and not %v", kerr.ErrorForCode(code), want)
	}
}

func TestTheWrongBrokerSaysSo(t *testing.T) {
	t.Parallel()
	c, ctx := startThree(t, "dev"), kit.Context(t)
	c.place("t", []int32{2, 1})
	client := c.Client(t)

	list := kmsg.NewPtrListOffsetsRequest()
	list.ReplicaID, list.Topics = -1, []kmsg.ListOffsetsRequestTopic{{Topic: "t",
		Partitions: []kmsg.ListOffsetsRequestTopicPartition{kmsg.NewListOffsetsRequestTopicPartition()}}}
	listed, err := list.RequestWith(ctx, client.Broker(1))
	kit.Check(t, err)
	expect(t, listed.Topics[0].Partitions[0].ErrorCode, kerr.NotLeaderForPartition)

	coordinator := c.Admin.FindGroupCoordinators(ctx, "g")["g"]
	kit.Check(t, coordinator.Err)
	beat, err := (&kmsg.HeartbeatRequest{Group: "g"}).RequestWith(ctx, client.Broker(int(coordinator.NodeID%3+1)))
	kit.Check(t, err)
	expect(t, beat.ErrorCode, kerr.NotCoordinator)
}

func TestAnOffsetsTopicThatCannotFitLeavesNoCoordinator(t *testing.T) {
	t.Parallel()
	c := startThree(t, "kafka", "offsets.topic.replication.factor=4")
	found := kadm.NewClient(c.Client(t, kgo.RequestRetries(0))).FindGroupCoordinators(kit.Context(t), "g")["g"]
	if !errors.Is(found.Err, kerr.CoordinatorNotAvailable) {
		t.Errorf("got %v", found.Err)
	}
	kit.Check(t, kit.Match(c.Log(), "lower offsets.topic.replication.factor"))
}

func TestAConsumerNoticesAnUncleanElection(t *testing.T) {
	t.Parallel()
	c := startThree(t, "dev")
	c.place("t", []int32{2, 3}, "unclean.leader.election.enable=true")
	consumer := c.Client(t, kgo.ConsumeTopics("t"))
	c.Produce(t, kit.Numbered("t", 0, 2))
	c.steer("stop", 3)
	c.Produce(t, kit.Numbered("t", 2, 5))
	kit.Poll(t, consumer, 5)

	c.steer("stop", 2)
	c.steer("start", 3)
	err := consumer.PollFetches(kit.Context(t)).Err()
	if loss, isLoss := errors.AsType[*kgo.ErrDataLoss](err); !isLoss || loss.ConsumedTo != 5 || loss.ResetTo != 2 {
		t.Fatalf("got %v", err)
	}
	c.Produce(t, kit.Numbered("t", 7, 8))
	if next := kit.Poll(t, consumer, 1)[0]; next.Offset != 2 || string(next.Key) != "key-7" {
		t.Errorf("the consumer went on with %s at offset %d", next.Key, next.Offset)
	}
}

// sources notes the brokers that records come from.
type sources chan int32

func (s sources) OnFetchBatchRead(broker kgo.BrokerMetadata, _ string, _ int32, _ kgo.FetchBatchMetrics) {
	s <- broker.NodeID
}

func TestAConsumerReadsFromItsRack(t *testing.T) {
	t.Parallel()
	c, seen := startThree(t, "dev"), make(sources, 10)
	c.place("t", []int32{1, 2, 3})
	c.Produce(t, kit.Numbered("t", 0, 1))
	kit.Poll(t, c.Client(t, kgo.ConsumeTopics("t"), kgo.Rack("rack-3"), kgo.WithHooks(seen)), 1)
	if source := <-seen; source != 3 {
		t.Errorf("the record came from broker %d", source)
	}
}
