// Offsets that are committed as part of a transaction.

package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// txnObserveOffsets fetches a group's offsets with and without require_stable, by name and all.
func txnObserveOffsets(s *scenario, group string, t topic) {
	for _, stable := range []bool{false, true} {
		for _, topics := range [][]kmsg.OffsetFetchRequestTopic{{{Topic: t.name, Partitions: []int32{0, 1}}}, nil} {
			send(s.conn, 7, &kmsg.OffsetFetchRequest{Group: group, Topics: topics, RequireStable: stable})
		}
	}
}

func txnPlainCommit(s *scenario, group string, at position) {
	send(s.conn, 8, &kmsg.OffsetCommitRequest{Group: group, Generation: -1,
		Topics: []kmsg.OffsetCommitRequestTopic{{Topic: at.topic.name,
			Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: at.partition, Offset: at.offset}}}}})
}

func TestTxnAddOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 4) {
			p := s.newTxn(fmt.Sprint(version))
			p.named(s.name("unknown")).addOffsets(version, "g")
			p.named("").addOffsets(version, "g")
			p.withID(p.id+1_000_000).addOffsets(version, "g")
			p.withEpoch(1).addOffsets(version, "g")
			// Nothing is stored under these names. They are fixed so that their partitions are.
			for _, group := range []string{"g", "g", "", "grüße😀"} {
				p.addOffsets(version, group)
				p.describe()
			}
			p.end(oldEndTxn, commitTxn)
		}
	})
}

func TestTxnOffsetsCountOnceCommitted(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for version := range between(0, 6) {
			p, group := s.newTxn(fmt.Sprint(version)), s.name(fmt.Sprint("g", version))
			for i, commit := range []bool{commitTxn, abortTxn} {
				endVersion := int16(v2EndTxn)
				if version < 5 {
					endVersion = oldEndTxn
					p.addOffsets(3, group)
				}
				send(s.conn, version, p.offsetsRequest(group, topic.at(0, int64(10+i))))
				txnObserveOffsets(s, group, topic)
				p.end(endVersion, commit)
				txnObserveOffsets(s, group, topic)
			}
		}
	})
}

func TestTxnOffsetsThatAreRefused(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for version := range between(0, 6) {
			p, group := s.newTxn(fmt.Sprint(version)), s.name(fmt.Sprint("g", version))
			p.claim(5, txnTimeoutMillis)
			try := func(name string, request *kmsg.TxnOffsetCommitRequest) {
				s.as(name, func() { send(s.conn, version, request) })
			}
			try("older", p.withEpoch(-1).offsetsRequest(group, topic.at(0, 1)))
			try("newer", p.withEpoch(1).offsetsRequest(group, topic.at(0, 1)))
			try("stranger", p.withID(p.id+1_000_000).offsetsRequest(group, topic.at(0, 1)))
			try("misnamed", p.named(s.name("unknown")).offsetsRequest(group, topic.at(0, 1)))
			try("nothing", p.offsetsRequest(group))
			try("not added", p.offsetsRequest(group, topic.at(0, 2)))
			p.addOffsets(3, group)
			try("no group", p.offsetsRequest("", topic.at(0, 3)))
			try("missing", p.offsetsRequest(group, topic.at(0, 4), topic.at(2, 4), s.missingTopic().at(0, 4)))
			wordy := p.offsetsRequest(group, topic.at(0, 5), topic.at(1, 5))
			wordy.Topics[0].Partitions[0].Metadata = new(strings.Repeat("x", 4097))
			wordy.Topics[0].Partitions[1].Metadata = nil
			try("metadata", wordy)
			p.end(oldEndTxn, commitTxn)
			txnObserveOffsets(s, group, topic)
		}
	}, alone) // As TestTxnWritesToAPartitionThatWasNotAdded is.
}

func TestTxnOffsetsOfAGroupMember(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for version := range between(3, 6) {
			p, group, instance := s.newTxn(fmt.Sprint(version)), s.name(fmt.Sprint("g", version)), new("i")
			p.addOffsets(3, group)
			try := func(generation int32, member string, instance *string) {
				request := p.offsetsRequest(group, topic.at(0, int64(generation)+10))
				request.Generation, request.MemberID, request.InstanceID = generation, member, instance
				send(s.conn, version, request)
			}
			try(1, "nobody", nil)
			joined := send(s.conn, 5, &kmsg.JoinGroupRequest{Group: group, InstanceID: instance,
				SessionTimeoutMillis: 300_000, RebalanceTimeoutMillis: 300_000, ProtocolType: "plain",
				Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "p"}}})
			try(joined.Generation, joined.MemberID, instance)
			send(s.conn, 3, &kmsg.SyncGroupRequest{Group: group, Generation: joined.Generation,
				MemberID: joined.MemberID, InstanceID: instance})
			try(-1, "", nil)
			try(-1, joined.MemberID, nil)
			try(joined.Generation+1, joined.MemberID, nil)
			try(joined.Generation, "nobody", nil)
			try(joined.Generation, "nobody", instance)
			try(joined.Generation, joined.MemberID, new("other"))
			try(joined.Generation, joined.MemberID, nil)
			p.end(oldEndTxn, commitTxn)
			txnObserveOffsets(s, group, topic)
		}
	})
}

func TestTxnTheOffsetThatWasWrittenLastWins(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, group := s.createTopic("t", 2), s.name("g")
		first, second := s.newTxn("first"), s.newTxn("second")
		send(s.conn, 5, first.offsetsRequest(group, topic.at(0, 1), topic.at(1, 1)))
		send(s.conn, 5, second.offsetsRequest(group, topic.at(0, 2), topic.at(1, 2)))
		txnPlainCommit(s, group, topic.at(1, 3))
		second.end(v2EndTxn, commitTxn)
		txnObserveOffsets(s, group, topic)
		first.end(v2EndTxn, commitTxn)
		txnObserveOffsets(s, group, topic)
	})
}

func TestTxnPendingOffsetsCanBeDeleted(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 2), s.newTxn("x")
		trimmed, deleted := s.name("trimmed"), s.name("deleted")
		for _, group := range []string{trimmed, deleted} {
			send(s.conn, 5, p.offsetsRequest(group, topic.at(0, 1), topic.at(1, 1)))
		}
		send(s.conn, 0, &kmsg.OffsetDeleteRequest{Group: trimmed, Topics: []kmsg.OffsetDeleteRequestTopic{
			{Topic: topic.name, Partitions: []kmsg.OffsetDeleteRequestTopicPartition{{Partition: 0}}}}})
		send(s.conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{deleted}})
		p.end(v2EndTxn, commitTxn)
		txnObserveOffsets(s, trimmed, topic)
		txnObserveOffsets(s, deleted, topic)
	})
}
