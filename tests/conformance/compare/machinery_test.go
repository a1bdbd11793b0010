// Tests of the comparison itself: that it sees what it must, and overlooks only what it may.

package compare

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const testPrefix = "s00000001-"

// recorded makes the transcript of a run that got these replies.
func recorded(replies ...kmsg.Response) (steps transcript) {
	labels := newLabels(testPrefix)
	for _, reply := range replies {
		steps = append(steps, &step{api: kmsg.NameForKey(reply.Key()), key: reply.Key(), fields: labels.flatten(reply)})
	}
	return steps
}

func expectDifferences(t *testing.T, kafka, klamm transcript, expected ...string) {
	t.Helper()
	var found []string
	for _, d := range diff(kafka, klamm) {
		found = append(found, fmt.Sprint(d.path, " | ", d.kafka, " | ", d.klamm))
	}
	if !slices.Equal(found, expected) {
		t.Errorf("found %q, expected %q", found, expected)
	}
}

func topicsReply(topics ...kmsg.DeleteTopicsResponseTopic) kmsg.Response {
	return &kmsg.DeleteTopicsResponse{Topics: topics}
}

func TestMachineryFindsAChangedField(t *testing.T) {
	name := testPrefix + "t"
	expectDifferences(t, recorded(topicsReply(kmsg.DeleteTopicsResponseTopic{Topic: &name})),
		recorded(topicsReply(kmsg.DeleteTopicsResponseTopic{Topic: &name, ErrorCode: 3})),
		"Topics[~t].ErrorCode | NONE | UNKNOWN_TOPIC_OR_PARTITION")
}

func TestMachineryIgnoresOrderAndOtherScenarios(t *testing.T) {
	a, b := kmsg.DeleteTopicsResponseTopic{Topic: new("a")}, kmsg.DeleteTopicsResponseTopic{Topic: new("b")}
	foreign := kmsg.DeleteTopicsResponseTopic{Topic: new("s00000002-t")}
	expectDifferences(t, recorded(topicsReply(a, b, foreign)), recorded(topicsReply(b, a)))
	expectDifferences(t, recorded(topicsReply(a, b)), recorded(topicsReply(a, a)),
		"Topics[b] | present | absent", "Topics[a #2] | absent | present")
}

func TestMachineryKeepsTheOrderOfReplicas(t *testing.T) {
	reply := func(replicas ...int32) transcript {
		return recorded(&kmsg.MetadataResponse{Topics: []kmsg.MetadataResponseTopic{{Topic: new("t"),
			Partitions: []kmsg.MetadataResponseTopicPartition{{Replicas: replicas, ISR: replicas}}}}})
	}
	expectDifferences(t, reply(1, 2), reply(2, 1), "Topics[t].Partitions[0].Replicas | [1 2] | [2 1]")
}

func TestMachineryComparesWhetherIDsAreEqual(t *testing.T) {
	producers := func(ids ...int64) transcript {
		var replies []kmsg.Response
		for _, id := range ids {
			replies = append(replies, &kmsg.InitProducerIDResponse{ProducerID: id})
		}
		return recorded(replies...)
	}
	expectDifferences(t, producers(0, 1, 0), producers(70, 5, 70))
	expectDifferences(t, producers(0, 1), producers(7, 7), "ProducerID | <producer 2> | <producer 1>")
	expectDifferences(t, producers(0), producers(-1), "ProducerID | <producer 1> | -1")
}

func TestMachineryComparesWhetherThereIsAMessage(t *testing.T) {
	reply := func(message *string) transcript {
		return recorded(&kmsg.DescribeClusterResponse{ErrorMessage: message})
	}
	expectDifferences(t, reply(new("one wording")), reply(new("another")))
	expectDifferences(t, reply(new("text")), reply(new("")), `ErrorMessage | <text> | ""`)
	expectDifferences(t, reply(nil), reply(new("")), `ErrorMessage | null | ""`)
}

func TestMachineryBlursOnlyThePresent(t *testing.T) {
	labels, now := newLabels(testPrefix), time.Now().UnixMilli()
	found := []string{labels.time(now), labels.time(t0 + 5), labels.time(-1)}
	if !slices.Equal(found, []string{"<now>", "t0+5", "-1"}) {
		t.Error(found)
	}
}

func TestMachineryComparesRecords(t *testing.T) {
	reply := func(b *batch) transcript {
		return recorded(&kmsg.FetchResponse{Topics: []kmsg.FetchResponseTopic{{Topic: "t",
			Partitions: []kmsg.FetchResponseTopicPartition{{RecordBatches: b.encode()}}}}})
	}
	const path = "Topics[t].Partitions[0].RecordBatches[0-0]"
	expectDifferences(t, reply(newBatch("k=a").with(codecZstd)), reply(newBatch("k=").with(codecLz4)),
		path+".Attributes | 4 | 3", path+`.0 | (0 t0+0 "k"="a") | (0 t0+0 "k"=null)`)
}

func TestMachineryRefusesAReplyWithExtraBytes(t *testing.T) {
	frame := (&kmsg.InitProducerIDResponse{}).AppendTo(nil)
	if err := decodeReply(&kmsg.InitProducerIDResponse{}, frame); err != nil {
		t.Error(err)
	}
	if decodeReply(&kmsg.InitProducerIDResponse{}, append(frame, 0)) == nil {
		t.Error("an extra byte went unnoticed")
	}
}

func TestMachineryAllowsOnlyListedDifferences(t *testing.T) {
	list := mustParseDifferences("A reason.\n  TestA/case | Fetch.Topics[*].X | 1 | 2\n  TestSlow | * | * | *\n  * | Y | 1 | 2")
	listed := difference{&step{api: "Fetch", caseName: "case"}, "Topics[t].X", "1", "2"}
	otherValue, otherCase := listed, listed
	otherValue.klamm, otherCase.step = "3", &step{api: "Fetch"}
	if unlisted := list.filter("TestA", []difference{listed, otherValue, otherCase}); !slices.Equal(unlisted, []difference{otherValue, otherCase}) {
		t.Error("unlisted:", unlisted)
	}
	list.noteSkipped("TestSlow")
	if stale := list.stale(); !slices.Equal(stale, []string{"differences.txt:4 is stale: the brokers agree"}) {
		t.Error("stale:", stale)
	}
	if _, err := parseDifferences("\n  TestA | X | 1 | 2"); err == nil {
		t.Error("an entry without a reason was accepted")
	}
}

func TestMachineryFindsAVersionThatIsNotSent(t *testing.T) {
	var sent coverage
	sent.add(transcript{{key: 1, version: 4}, {key: 1, version: 6}, {key: 2, version: 5}})
	gaps := sent.gaps([]kmsg.ApiVersionsResponseApiKey{{ApiKey: 1, MinVersion: 4, MaxVersion: 6}})
	if !slices.Equal(gaps, []string{"no scenario sends versions [5] of Fetch"}) {
		t.Error(gaps)
	}
}
