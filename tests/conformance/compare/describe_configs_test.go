// DescribeConfigs and ListConfigResources.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func describeInFull(s *scenario, resources ...kmsg.DescribeConfigsRequestResource) {
	send(s.conn, 4, &kmsg.DescribeConfigsRequest{Resources: resources, IncludeSynonyms: true})
}

func TestDescribeConfigsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "retention.ms=1000000000", "cleanup.policy=delete")
		for version := range between(1, 4) {
			request := describeConfigsRequest(
				topicResource(topic.name, "retention.ms", "cleanup.policy", "segment.bytes"), topicResource(s.name("missing")))
			send(s.conn, version, request)
			request.IncludeSynonyms, request.IncludeDocumentation = true, true
			send(s.conn, version, request)
		}
	})
}

func TestDescribeConfigsOfAWholeTopic(t *testing.T) {
	compare(t, func(s *scenario) {
		send(s.conn, 4, &kmsg.DescribeConfigsRequest{IncludeSynonyms: true, IncludeDocumentation: true,
			Resources: []kmsg.DescribeConfigsRequestResource{topicResource(s.createTopic("t", 1).name)}})
	})
}

func TestDescribeConfigsOfTheInternalTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		send(s.conn, 4, describeConfigsRequest(topicResource("__consumer_offsets"), topicResource("__transaction_state")))
	})
}

func TestDescribeConfigsSelectsKeys(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		send(s.conn, 4, describeConfigsRequest(topicResource(topic.name, []string{}...)))
		send(s.conn, 4, describeConfigsRequest(topicResource(topic.name, "no.such.key", "internal.segment.bytes")))
		send(s.conn, 4, describeConfigsRequest(topicResource(topic.name, "flush.ms", "flush.ms"),
			topicResource(topic.name, "preallocate")))
		small := s.createTopic("small", 1, "internal.segment.bytes=1000")
		describeInFull(s, topicResource(small.name, "internal.segment.bytes", "segment.bytes"))
	})
}

func TestDescribeConfigsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, resource := range []kmsg.DescribeConfigsRequestResource{
			topicResource(""), topicResource(s.name("a b")), brokerResource("2"), brokerResource("one"),
			resourceOf(kmsg.ConfigResourceTypeBrokerLogger, ""), resourceOf(kmsg.ConfigResourceTypeBrokerLogger, "2"),
			resourceOf(kmsg.ConfigResourceTypeClientMetrics, ""), resourceOf(kmsg.ConfigResourceTypeGroupConfig, ""),
			resourceOf(0, "x"), resourceOf(3, "x"),
		} {
			send(s.dial(), 4, describeConfigsRequest(resource, topicResource(s.name("missing"))))
		}
		send(s.conn, 4, describeConfigsRequest())
	})
}

func TestDescribeConfigsOfTheBroker(t *testing.T) {
	compare(t, func(s *scenario) {
		describeInFull(s, brokerResource("1",
			"auto.create.topics.enable", "auto.leader.rebalance.enable", "broker.rack", "compression.type",
			"connections.max.idle.ms", "default.replication.factor", "delete.topic.enable", "fetch.max.bytes",
			"group.initial.rebalance.delay.ms", "group.max.session.timeout.ms", "log.cleaner.delete.retention.ms",
			"log.cleaner.min.cleanable.ratio", "log.cleanup.policy", "log.flush.interval.messages",
			"log.index.interval.bytes", "log.message.timestamp.type", "log.retention.bytes", "log.retention.hours",
			"log.retention.minutes", "log.retention.ms", "log.roll.hours", "log.roll.ms", "log.segment.bytes",
			"message.max.bytes", "min.insync.replicas", "node.id", "num.partitions", "offsets.retention.minutes",
			"offsets.topic.replication.factor", "replica.lag.time.max.ms", "socket.request.max.bytes",
			"transaction.max.timeout.ms", "unclean.leader.election.enable", "no.such.key"))
		describeInFull(s, brokerResource(""))
	})
}

func TestListConfigResources(t *testing.T) {
	compare(t, func(s *scenario) {
		const topics, brokers, loggers, clientMetrics, groups = 2, 4, 8, 16, 32
		s.createTopic("t", 1)
		send(s.conn, 0, &kmsg.ListConfigResourcesRequest{})
		for _, kinds := range [][]int8{{}, {topics}, {brokers}, {loggers}, {clientMetrics}, {groups},
			{brokers, topics, brokers}, {0}, {topics, 3}} {
			send(s.conn, 1, &kmsg.ListConfigResourcesRequest{ResourceTypes: kinds})
		}
	})
}
