// Configs of groups, and what the other kinds of resource answer.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func groupResource(name string, keys ...string) kmsg.DescribeConfigsRequestResource {
	return resourceOf(kmsg.ConfigResourceTypeGroupConfig, name, keys...)
}

func TestConfigsOfAWholeGroup(t *testing.T) {
	compare(t, func(s *scenario) {
		describeInFull(s, groupResource(s.name("g")))
	})
}

func TestConfigsOfAGroupChange(t *testing.T) {
	compare(t, func(s *scenario) {
		group := groupResource(s.name("g"), "consumer.session.timeout.ms", "consumer.heartbeat.interval.ms")
		observe := func() {
			s.awaitChanges()
			describeInFull(s, group)
			send(s.conn, 1, &kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{int8(group.ResourceType)}})
		}
		send(s.conn, 1, changeConfigsRequest(group, "set consumer.session.timeout.ms=50000"))
		observe()
		for _, change := range []string{"set consumer.session.timeout.ms=1", "set consumer.session.timeout.ms=soon",
			"set no.such.key=1", "append consumer.session.timeout.ms=1", "set share.isolation.level=sometimes"} {
			send(s.conn, 1, changeConfigsRequest(group, change))
		}
		send(s.conn, 1, changeConfigsRequest(groupResource(""), "set consumer.session.timeout.ms=50000"))
		send(s.conn, 2, replaceConfigsRequest(group, "consumer.heartbeat.interval.ms=6000"))
		observe()
		send(s.conn, 1, changeConfigsRequest(group, "delete consumer.heartbeat.interval.ms"))
		observe()
	})
}

func TestAlterConfigsOfTheBrokerRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, id := range []string{"1", ""} {
			for _, configs := range [][]string{
				{"node.id=2"}, {"log.retention.ms=soon"}, {"log.retention.ms"}, {"log.retention.ms=1000"},
				{"log.retention.ms=1000", "min.insync.replicas=1"}, {"log.retention.ms=1", "log.retention.ms=2"},
			} {
				request := replaceConfigsRequest(brokerResource(id), configs...)
				request.ValidateOnly = true
				send(s.conn, 2, request)
			}
			for _, change := range []string{"append log.cleanup.policy=compact", "append log.retention.ms=1",
				"append no.such.key=1", "delete node.id", "set log.retention.ms", "unknown log.retention.ms=1"} {
				request := changeConfigsRequest(brokerResource(id), change)
				request.ValidateOnly = true
				send(s.conn, 1, request)
			}
		}
	})
}
