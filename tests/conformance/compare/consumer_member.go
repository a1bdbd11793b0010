// Members of groups of the consumer protocol, for the scenarios to play with.

package compare

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	consumerJoins         = 0
	consumerLeaves        = -1
	consumerLeavesStatic  = -2
	consumerRebalanceTime = 60000
)

// consumerMember remembers what the broker last told it, and acts only when asked to.
type consumerMember struct {
	s        *scenario
	version  int16
	group    string
	id       string
	instance *string
	epoch    int32
	assigned []kmsg.ConsumerGroupHeartbeatRequestTopic
}

type consumerEdit func(*kmsg.ConsumerGroupHeartbeatRequest)

func newConsumer(s *scenario, group, id string) *consumerMember {
	return &consumerMember{s: s, version: 1, group: s.name(group), id: id}
}

func (m *consumerMember) static(instance string) *consumerMember {
	m.instance = &instance
	return m
}

func consumerTopics(topics ...topic) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) {
		r.SubscribedTopicNames = []string{}
		for _, t := range topics {
			r.SubscribedTopicNames = append(r.SubscribedTopicNames, t.name)
		}
	}
}

func consumerRegex(regex string) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.SubscribedTopicRegex = &regex }
}

func consumerAssignor(name string) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.ServerAssignor = &name }
}

func consumerEpoch(epoch int32) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.MemberEpoch = epoch }
}

func consumerTimeout(millis int32) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.RebalanceTimeoutMillis = millis }
}

func consumerOwns(t topic, partitions ...int32) consumerEdit {
	return func(r *kmsg.ConsumerGroupHeartbeatRequest) {
		r.Topics = []kmsg.ConsumerGroupHeartbeatRequestTopic{{TopicID: t.id, Partitions: partitions}}
	}
}

// beat sends a heartbeat that says nothing has changed, apart from the edits.
func (m *consumerMember) beat(edits ...consumerEdit) *kmsg.ConsumerGroupHeartbeatResponse {
	request := kmsg.NewPtrConsumerGroupHeartbeatRequest()
	request.Group, request.MemberID, request.MemberEpoch = m.group, m.id, m.epoch
	request.InstanceID = m.instance
	for _, edit := range edits {
		edit(request)
	}
	reply := send(m.s.conn, m.version, request)
	if reply.ErrorCode == 0 {
		m.id, m.epoch = *reply.MemberID, reply.MemberEpoch
	}
	if reply.Assignment != nil {
		m.assigned = nil
		for _, t := range reply.Assignment.Topics {
			m.assigned = append(m.assigned,
				kmsg.ConsumerGroupHeartbeatRequestTopic{TopicID: t.TopicID, Partitions: t.Partitions})
		}
	}
	return reply
}

func (m *consumerMember) join(edits ...consumerEdit) *kmsg.ConsumerGroupHeartbeatResponse {
	m.assigned = nil
	return m.ack(append([]consumerEdit{consumerEpoch(consumerJoins), consumerTimeout(consumerRebalanceTime)}, edits...)...)
}

// ack is a heartbeat that reports the last assignment as owned.
func (m *consumerMember) ack(edits ...consumerEdit) *kmsg.ConsumerGroupHeartbeatResponse {
	owned := func(r *kmsg.ConsumerGroupHeartbeatRequest) {
		r.Topics = append([]kmsg.ConsumerGroupHeartbeatRequestTopic{}, m.assigned...)
	}
	return m.beat(append([]consumerEdit{owned}, edits...)...)
}

func (m *consumerMember) partitionCount() (count int) {
	for _, t := range m.assigned {
		count += len(t.Partitions)
	}
	return count
}

// awaitPartitions is for changes that Kafka learns of in the background.
func (m *consumerMember) awaitPartitions(count int) {
	m.s.await("an assignment", func() bool { return m.ack().ErrorCode == 0 && m.partitionCount() == count })
	m.s.quietly(func() { m.ack() })
}

func (m *consumerMember) describe() kmsg.ConsumerGroupDescribeResponseGroup {
	return send(m.s.conn, 1, &kmsg.ConsumerGroupDescribeRequest{Groups: []string{m.group}}).Groups[0]
}

func (m *consumerMember) awaitMembers(count int) {
	m.s.await("members to go", func() bool { return len(m.describe().Members) == count })
}

func (m *consumerMember) commit(version int16, epoch int32, t topic, partitions ...int32) {
	var positions []position
	for _, partition := range partitions {
		positions = append(positions, t.at(partition, 5))
	}
	request := groupCommitRequest(m.group, positions...)
	request.MemberID, request.Generation = m.id, epoch
	send(m.s.conn, version, request)
}

func (m *consumerMember) fetchOffsets(id *string, epoch int32) {
	send(m.s.conn, 9, &kmsg.OffsetFetchRequest{
		Groups: []kmsg.OffsetFetchRequestGroup{{Group: m.group, MemberID: id, MemberEpoch: epoch}}})
}

// consumerSettle lets members take turns, without recording, until no rebalance can be left.
func consumerSettle(members ...*consumerMember) {
	members[0].s.quietly(func() {
		for range 4 {
			for _, m := range members {
				m.ack()
			}
		}
	})
}

func consumerConfigure(s *scenario, group string, changes ...string) {
	send(s.conn, 1, changeConfigsRequest(resourceOf(kmsg.ConfigResourceTypeGroupConfig, s.name(group)), changes...))
	s.awaitChanges()
}
