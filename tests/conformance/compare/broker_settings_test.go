// Brokers with other settings, changes to those, and restarts.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/harness"
)

// unusual also serves the scenarios that change or restart a whole broker.
var unusual = newSetup(harness.Options{Settings: []string{
	"auto.create.topics.enable=false",
	"delete.topic.enable=false",
	"num.partitions=3",
	"broker.rack=attic",
	"message.max.bytes=5000",
	"fetch.max.bytes=1024",
	"log.retention.hours=100",
	"log.roll.ms=7200000",
	"producer.id.expiration.check.interval.ms=250",
}})

func TestBrokerSettingsHaveTheirEffect(t *testing.T) {
	compare(t, func(s *scenario) {
		request := metadataRequest(s.name("not-created"))
		request.AllowAutoTopicCreation = true
		send(s.conn, 12, request)
		send(s.conn, 2, kmsg.NewPtrDescribeClusterRequest())
		send(s.conn, 7, createTopicsRequest(sizedTopic(s.name("t"), -1, -1)))
		topic := s.awaitTopic(s.name("t"), 3)
		for _, version := range []int16{2, 3, 6} {
			send(s.conn, version, deleteTopicsRequest(topic.name, s.name("missing")))
		}
		send(s.conn, 12, metadataRequest(topic.name, s.name("not-created")))

		s.produce(topic, 0, batchOfSize(5001))
		s.fill(topic, 0, batchOfSize(500), batchOfSize(500), batchOfSize(500))
		s.fetch(topic.at(0, 0))
		describeInFull(s, topicResource(topic.name, "max.message.bytes", "retention.ms", "segment.ms"),
			brokerResource("1", "message.max.bytes", "log.retention.hours", "log.retention.ms", "log.roll.ms", "log.roll.hours"))
	}, on(unusual))
}

func TestBrokerConfigsChangeWhileRunning(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, own := s.createTopic("t", 1), s.createTopic("own", 1, "max.message.bytes=400")
		cluster, broker := brokerResource("", "message.max.bytes"), brokerResource("1", "message.max.bytes")
		observe := func() {
			s.awaitChanges()
			describeInFull(s, cluster, broker, topicResource(topic.name, "max.message.bytes"), topicResource(own.name, "max.message.bytes"))
			for _, size := range []int{200, 300, 400} {
				s.produce(topic, 0, batchOfSize(size))
			}
		}
		send(s.conn, 1, changeConfigsRequest(cluster, "set message.max.bytes=300"))
		observe()
		send(s.conn, 2, replaceConfigsRequest(broker, "message.max.bytes=200"))
		observe()
		send(s.conn, 1, changeConfigsRequest(cluster, "delete message.max.bytes"))
		observe()
		send(s.conn, 2, replaceConfigsRequest(broker))
		observe()
	}, on(unusual), alone)
}

func TestProducerStateExpiresByItsLastTimestamp(t *testing.T) {
	compare(t, func(s *scenario) {
		const twoDays = 48 * hourMillis
		topic, stale, recent := s.createTopic("t", 1, "retention.ms=-1"), newProducerID(s), newProducerID(s)
		s.fill(topic, 0, newBatch("a").from(recent, 0, 0), newBatch("a").from(stale, 0, 0).at(t0-twoDays))
		s.await("the stale producer to be forgotten", func() bool {
			return s.produce(topic, 0, newBatch("gap").from(stale, 0, 5)).Topics[0].Partitions[0].ErrorCode == 0
		})
		s.produce(topic, 0, newBatch("gap").from(recent, 0, 5))
		s.observeLog(topic, 0)
	}, on(unusual))
}

func survives(interrupt func(*scenario, topic)) func(*scenario) {
	return func(s *scenario) {
		topic, producer := s.createTopic("t", 2, twoBatchSegments), newProducerID(s)
		s.observe("Producer", struct{ ProducerID int64 }{producer})
		for i := range int32(5) {
			s.fill(topic, 0, newBatch("a", "b").from(producer, 0, 2*i).at(t0+int64(i), t0))
		}
		s.setConfigs(topic, "flush.ms=60000")
		session := openFetchSession(s.conn, 12, topic.at(1, 0))
		send(s.conn, 12, metadataRequest(topic.name))

		interrupt(s, topic)
		s.awaitTopic(topic.name, 2)
		send(s.conn, 12, metadataRequest(topic.name))
		describeInFull(s, topicResource(topic.name, "flush.ms"))
		session.conn = s.conn
		session.fetch()
		send(s.conn, 4, kmsg.NewPtrInitProducerIDRequest())
		s.produce(topic, 0, newBatch("a", "b").from(producer, 0, 8))
		s.produce(topic, 0, newBatch("gap").from(producer, 0, 11))
		s.listOffset(topic.at(0, t0+3))
		s.observeLog(topic, 0)
	}
}

func TestStateSurvivesARestart(t *testing.T) {
	compare(t, survives(func(s *scenario, topic topic) {
		// Kafka saves the log start only now and then, so this cannot be compared after a crash.
		send(s.conn, 2, deleteRecordsRequest(topic.at(0, 3)))
		s.restart()
	}), on(unusual), alone, slow)
}

func TestStateSurvivesACrash(t *testing.T) {
	compare(t, survives(func(s *scenario, _ topic) { s.crash() }), on(unusual), alone, slow)
}
