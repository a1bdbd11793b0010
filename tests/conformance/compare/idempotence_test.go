// Producer ids without transactions, and the detection of duplicates.

package compare

import (
	"math"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func newProducerID(s *scenario) (id int64) {
	s.await("a producer id", func() bool {
		reply := send(s.conn, 4, kmsg.NewPtrInitProducerIDRequest())
		id = reply.ProducerID
		return reply.ErrorCode == 0
	})
	return id
}

func TestInitProducerIDWithoutATransactionalID(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 5) {
			request := kmsg.NewPtrInitProducerIDRequest()
			request.TransactionTimeoutMillis = -5
			request.ProducerID, request.ProducerEpoch = send(s.conn, version, request).ProducerID, 0
			send(s.conn, version, request)
		}
		send(s.conn, 4, &kmsg.InitProducerIDRequest{ProducerID: -1, ProducerEpoch: 0})
		send(s.conn, 4, &kmsg.InitProducerIDRequest{ProducerID: 5, ProducerEpoch: -1})
	})
}

func TestTheLastFiveBatchesAreRemembered(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer := s.createTopic("t", 1), newProducerID(s)
		for range 2 {
			for i := range int32(7) {
				s.produce(topic, 0, newBatch("a", "b").from(producer, 0, 2*i).at(t0+int64(i), t0))
			}
		}
		s.produce(topic, 0, newBatch("other", "records").from(producer, 0, 12))
		s.observeLog(topic, 0)
	})
}

func TestSequencesMustFollowOn(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer, other := s.createTopic("t", 2), newProducerID(s), newProducerID(s)
		s.produce(topic, 0, newBatch("a", "b").from(producer, 0, 0))
		s.produce(topic, 0, newBatch("gap").from(producer, 0, 3))
		s.produce(topic, 0, newBatch("part").from(producer, 0, 0))
		s.produce(topic, 0, newBatch("over", "lap").from(producer, 0, 1))
		s.produce(topic, 0, newBatch("plain"))
		s.produce(topic, 0, newBatch("another producer").from(other, 0, 0))
		s.produce(topic, 1, newBatch("another partition").from(producer, 0, 0))
		s.produce(topic, 0, newBatch("c").from(producer, 0, 2))
		s.observeLog(topic, 0)
	})
}

func TestProducerEpochs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer := s.createTopic("t", 1), newProducerID(s)
		s.produce(topic, 0, newBatch("a").from(producer, 1, 0))
		s.produce(topic, 0, newBatch("lower").from(producer, 0, 1))
		s.produce(topic, 0, newBatch("negative").from(producer, -1, 1))
		s.produce(topic, 0, newBatch("higher, not from 0").from(producer, 3, 1))
		s.produce(topic, 0, newBatch("b").from(producer, 3, 0))
		s.produce(topic, 0, newBatch("a").from(producer, 1, 0))
		s.produce(topic, 0, newBatch("c").from(producer, math.MaxInt16, 0))
		s.observeLog(topic, 0)
	})
}

func TestAnUnknownProducerMayStartAnywhere(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, version := range []int16{3, 9, 12, 13} {
			send(s.conn, version, produceRequest(topic, 0, newBatch("a").from(newProducerID(s), 2, 17).encode()))
		}
		s.produce(topic, 0, newBatch("never handed out").from(1<<40, 0, 5))
		s.observeLog(topic, 0)
	})
}

func TestSequencesWrapAround(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, exact, straddling := s.createTopic("t", 1), newProducerID(s), newProducerID(s)
		s.fill(topic, 0, newBatch("first"))
		s.produce(topic, 0, newBatch("a", "b").from(exact, 0, math.MaxInt32-1))
		s.produce(topic, 0, newBatch("c").from(exact, 0, 0))
		for range 2 {
			s.produce(topic, 0, newBatch("a", "b", "c").from(straddling, 0, math.MaxInt32))
		}
		s.produce(topic, 0, newBatch("d").from(straddling, 0, 2))
		s.observeLog(topic, 0)
	})
}

func TestPipelinedBatchesAfterARefusedOne(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer := s.createTopic("t", 1, "max.message.bytes=200"), newProducerID(s)
		var frames []byte
		var sent []*pending[*kmsg.ProduceResponse]
		for _, b := range []*batch{
			newBatch("a").from(producer, 0, 0), newBatch("a").from(producer, 0, 0),
			batchOfSize(300).from(producer, 0, 1), newBatch("c").from(producer, 0, 2), newBatch("b").from(producer, 0, 1),
		} {
			p, frame := prepare(s.conn, 9, produceRequest(topic, 0, b.encode()))
			frames, sent = append(frames, frame...), append(sent, p)
		}
		s.conn.write(frames)
		for _, p := range sent {
			p.wait()
		}
		s.observeLog(topic, 0)
	})
}

func TestADuplicateUnderLogAppendTime(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "message.timestamp.type=LogAppendTime")
		b := newBatch("a").from(newProducerID(s), 0, 0)
		first := s.produce(topic, 0, b).Topics[0].Partitions[0].LogAppendTime
		s.await("the clock to move", func() bool { return time.Now().UnixMilli() > first })
		s.observe("SameTime", s.produce(topic, 0, b).Topics[0].Partitions[0].LogAppendTime == first)
	})
}

func TestProducerStateAfterDeleteRecords(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, producer := s.createTopic("t", 1), newProducerID(s)
		s.fill(topic, 0, newBatch("a").from(producer, 0, 0), newBatch("b").from(producer, 0, 1))
		send(s.conn, 2, deleteRecordsRequest(topic.at(0, -1)))
		s.produce(topic, 0, newBatch("b").from(producer, 0, 1))
		s.produce(topic, 0, newBatch("gap").from(producer, 0, 5))
		s.produce(topic, 0, newBatch("c").from(producer, 0, 2))
	})
}
