// ConsumerGroupHeartbeat and ConsumerGroupDescribe: joining, reconciling and leaving.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestConsumerVersions(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for version := range between(0, 1) {
			m := newConsumer(s, string('a'+rune(version)), []string{"", "m"}[version])
			m.version = version
			m.join(consumerTopics(topic), func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.RackID = new("r1") })
			m.beat()
			m.ack()
			m.ack(consumerTopics(topic), consumerTimeout(consumerRebalanceTime))
			send(s.conn, version, &kmsg.ConsumerGroupDescribeRequest{
				Groups: []string{m.group, s.name("missing"), ""}, IncludeAuthorizedOperations: true})
			send(s.conn, 5, &kmsg.ListGroupsRequest{TypesFilter: []string{"consumer"}})
			m.beat(consumerEpoch(consumerLeaves))
			m.describe()
		}
	})
}

func TestConsumerInvalidHeartbeats(t *testing.T) {
	compare(t, func(s *scenario) {
		type request = kmsg.ConsumerGroupHeartbeatRequest
		topic := s.createTopic("t", 1)
		for _, c := range []struct {
			name string
			edit consumerEdit
		}{
			{"no group", func(r *request) { r.Group = "" }},
			{"blank group", func(r *request) { r.Group = " " }},
			{"no member id", func(r *request) { r.MemberID = "" }},
			{"empty instance id", func(r *request) { r.InstanceID = new("") }},
			{"empty rack", func(r *request) { r.RackID = new("") }},
			{"no timeout", consumerTimeout(-1)},
			{"no owned list", func(r *request) { r.Topics = nil }},
			{"owns something", consumerOwns(topic, 0)},
			{"no subscription", func(r *request) { r.SubscribedTopicNames = nil }},
			{"unknown assignor", consumerAssignor("sticky")},
			{"bad regex", consumerRegex("(")},
			{"look-ahead", consumerRegex("(?!a).*")},
			{"back-reference", consumerRegex(`(a)\1`)},
			{"epoch -3", consumerEpoch(-3)},
			{"static leave without an instance", consumerEpoch(consumerLeavesStatic)},
			{"leave an unknown group", consumerEpoch(consumerLeaves)},
			{"beat in an unknown group", consumerEpoch(1)},
		} {
			s.as(c.name, func() { newConsumer(s, "g", "m").join(consumerTopics(topic), c.edit) })
		}
		m := newConsumer(s, "g", "m")
		m.describe()
		m.join(consumerTopics())
		m.describe()
		newConsumer(s, "g", "stranger").beat(consumerEpoch(1))
		newConsumer(s, "g", "stranger").beat(consumerEpoch(consumerLeaves))
		m.beat(consumerEpoch(9))
		m.version = 0
		m.beat(func(r *request) { r.MemberID = "" })
	})
}

func TestConsumerReconciliation(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 4)
		a, b := newConsumer(s, "g", "a"), newConsumer(s, "g", "b")
		a.join(consumerTopics(topic), consumerAssignor("range"))
		b.join(consumerTopics(topic))
		a.describe()
		a.beat()
		a.describe()
		s.as("still owns all", func() { a.beat(consumerOwns(topic, 0, 1, 2, 3)) })
		b.beat()
		before := a.epoch
		a.ack()
		s.as("lost reply", func() { a.ack(consumerEpoch(before)) })
		s.as("lost reply, owns too much", func() { a.beat(consumerEpoch(before), consumerOwns(topic, 0, 3)) })
		s.as("lost reply, silent on what it owns", func() { a.beat(consumerEpoch(before)) })
		b.beat()
		a.describe()
		s.as("joins again", func() { a.join(consumerTopics(topic), consumerAssignor("range")) })
		b.beat(consumerEpoch(consumerLeaves))
		a.describe()
		a.beat()
		a.describe()
		s.as("drops its assignor", func() { a.beat(consumerAssignor("uniform")) })
		s.as("unsubscribes", func() { a.beat(consumerTopics()) })
		a.describe()
		a.ack()
		a.describe()
	})
}

func TestConsumerRangeAssignor(t *testing.T) {
	compare(t, func(s *scenario) {
		x, y := s.createTopic("x", 5), s.createTopic("y", 2)
		a, b, c := newConsumer(s, "g", "a"), newConsumer(s, "g", "b"), newConsumer(s, "g", "c")
		c.join(consumerTopics(x, y), consumerAssignor("range"))
		a.join(consumerTopics(x, y), consumerAssignor("range"))
		b.join(consumerTopics(x, y), consumerAssignor("uniform"))
		consumerSettle(a, b, c)
		a.describe()
		a.beat(consumerTopics(x))
		consumerSettle(a, b, c)
		a.describe()
		d := newConsumer(s, "g", "d").static("z")
		d.join(consumerTopics(x))
		consumerSettle(a, b, c, d)
		a.describe()
	})
}

// Which member gets which partition is the assignor's choice, so only the counts are compared.
func TestConsumerUniformAssignor(t *testing.T) {
	compare(t, func(s *scenario) {
		x, y := s.createTopic("x", 9), s.createTopic("y", 3)
		a, b, c := newConsumer(s, "g", "a"), newConsumer(s, "g", "b"), newConsumer(s, "g", "c")
		observe := func() {
			consumerSettle(a, b, c)
			s.observe("counts", []int{a.partitionCount(), b.partitionCount(), c.partitionCount()})
			s.observe("epochs", []int32{a.epoch, b.epoch, c.epoch})
		}
		s.quietly(func() {
			for _, m := range []*consumerMember{a, b, c} {
				m.join(consumerTopics(x, y))
			}
		})
		observe()
		s.quietly(func() { c.beat(consumerTopics(y)) })
		s.quietly(func() { b.beat(consumerTopics(y)) })
		s.quietly(func() { b.beat(consumerTopics()) })
		observe()
	})
}

func TestConsumerStaticMembers(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		first := newConsumer(s, "g", "first").static("i")
		second := newConsumer(s, "g", "second").static("i")
		first.join(consumerTopics(topic))
		s.as("instance in use", func() { second.join(consumerTopics(topic)) })
		s.as("same member joins again", func() { first.join(consumerTopics(topic)) })
		s.as("another member id", func() { second.beat(consumerEpoch(first.epoch)) })
		s.as("another member id leaves", func() { second.beat(consumerEpoch(consumerLeavesStatic)) })
		s.as("unknown instance", func() { newConsumer(s, "g", "first").static("j").beat(consumerEpoch(first.epoch)) })
		epoch := first.epoch
		first.beat(consumerEpoch(consumerLeavesStatic))
		first.describe()
		s.as("beats while away", func() { first.beat(consumerEpoch(epoch)) })
		second.join(consumerTopics(topic))
		second.describe()
		s.as("replaced", func() { first.beat(consumerEpoch(epoch)) })
		second.commit(9, epoch-1, topic, 0)
		second.beat(consumerEpoch(consumerLeavesStatic))
		s.as("returns with its own id", func() { second.join(consumerTopics(topic)) })
		second.beat(consumerEpoch(consumerLeaves))
		second.describe()

		first.join(consumerTopics(topic))
		send(s.conn, 5, &kmsg.LeaveGroupRequest{Group: first.group, Members: []kmsg.LeaveGroupRequestMember{
			{InstanceID: new("j")}, {MemberID: "second", InstanceID: new("i")}, {InstanceID: new("i")}}})
		first.describe()
		dynamic := newConsumer(s, "g", "dynamic")
		dynamic.join(consumerTopics(topic))
		send(s.conn, 5, &kmsg.LeaveGroupRequest{Group: first.group,
			Members: []kmsg.LeaveGroupRequestMember{{MemberID: "dynamic"}}})
		first.describe()
	})
}

func TestConsumerTopicsComeAndGo(t *testing.T) {
	compare(t, func(s *scenario) {
		m := newConsumer(s, "g", "m")
		m.join(consumerTopics(topic{name: s.name("t")}))
		created := s.createTopic("t", 1)
		m.awaitPartitions(1)
		m.describe()
		send(s.conn, 3, &kmsg.CreatePartitionsRequest{TimeoutMillis: requestTimeoutMillis,
			Topics: []kmsg.CreatePartitionsRequestTopic{{Topic: created.name, Count: 3}}})
		m.awaitPartitions(3)
		m.describe()
		s.deleteTopic(created)
		s.awaitChanges()
		m.describe()
		m.awaitPartitions(0)
		m.describe()
	})
}

// Kafka matches in the background and counts epochs for that, so epochs are not compared.
func TestConsumerRegularExpressions(t *testing.T) {
	compare(t, func(s *scenario) {
		s.createTopic("in-1", 1)
		s.createTopic("in-1x", 8)
		named := s.createTopic("named", 4)
		m := newConsumer(s, "g", "m")
		observe := func(count int) {
			m.awaitPartitions(count)
			s.quietly(func() {
				member := m.describe().Members[0]
				member.MemberEpoch = 0
				s.quiet = false
				s.observe("member", member)
			})
		}
		s.quietly(func() { m.join(consumerRegex(s.name(`in-\d`))) })
		observe(1)
		s.quietly(func() { m.beat(consumerTopics(named)) })
		observe(5)
		s.quietly(func() { m.beat(consumerRegex("")) })
		observe(4)
	})
}

func TestConsumerTimeouts(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		slow, other := newConsumer(s, "g", "a"), newConsumer(s, "g", "b")
		slow.join(consumerTopics(topic), consumerAssignor("range"), consumerTimeout(1))
		other.join(consumerTopics(topic))
		slow.beat()
		slow.awaitMembers(1)
		slow.describe()
		slow.ack()
		other.beat()

		consumerConfigure(s, "g", "set consumer.session.timeout.ms=500", "set consumer.heartbeat.interval.ms=100")
		other.beat()
		other.awaitMembers(0)
		other.describe()
		other.beat()
	})
}

func TestConsumerAssignmentInterval(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		consumerConfigure(s, "g", "set consumer.assignment.interval.ms=15000")
		a, b := newConsumer(s, "g", "a"), newConsumer(s, "g", "b")
		a.join(consumerTopics(topic), consumerAssignor("range"))
		b.join(consumerTopics(topic))
		a.beat()
		a.describe()
		s.as("unsubscribes meanwhile", func() { a.beat(consumerTopics()) })
		a.ack()
		a.describe()
		consumerConfigure(s, "g", "delete consumer.assignment.interval.ms")
		b.beat()
		a.describe()
	}, slow)
}

func TestConsumerOffsets(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, other := s.createTopic("t", 2), s.createTopic("other", 1)
		a, b := newConsumer(s, "g", "a"), newConsumer(s, "g", "b")
		b.join(consumerTopics(topic), consumerAssignor("range"))
		first := b.epoch
		a.join(consumerTopics(topic))
		b.beat()
		s.as("while revoking", func() { b.commit(9, first, topic, 0, 1) })
		consumerSettle(a, b)
		s.as("current epoch", func() { b.commit(9, b.epoch, topic, 0, 1) })
		s.as("not subscribed", func() { b.commit(10, b.epoch, other, 0) })
		s.as("old version", func() { b.commit(8, b.epoch, topic, 1) })
		s.as("later epoch", func() { b.commit(9, b.epoch+1, topic, 1) })
		s.as("earlier epoch, held since", func() { b.commit(9, first, topic, 1) })
		s.as("earlier epoch, partly lost", func() { b.commit(9, first, topic, 0, 1) })
		s.as("earlier epoch, got since", func() { a.commit(9, first, topic, 0) })
		s.as("outsider", func() { newConsumer(s, "g", "").commit(9, -1, topic, 0) })
		s.as("stranger", func() { newConsumer(s, "g", "c").commit(9, b.epoch, topic, 0) })
		b.fetchOffsets(&b.id, b.epoch)
		b.fetchOffsets(&b.id, first)
		b.fetchOffsets(new("c"), b.epoch)
		s.as("an epoch without a member", func() { b.fetchOffsets(nil, b.epoch) })
		b.fetchOffsets(nil, -1)

		one := []kmsg.OffsetDeleteRequestTopicPartition{{}}
		send(s.conn, 0, &kmsg.OffsetDeleteRequest{Group: a.group, Topics: []kmsg.OffsetDeleteRequestTopic{
			{Topic: topic.name, Partitions: one}, {Topic: other.name, Partitions: one}}})
		send(s.conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{a.group}})
		a.beat(consumerEpoch(consumerLeaves))
		b.beat(consumerEpoch(consumerLeaves))
		s.as("outsider in an empty group", func() { newConsumer(s, "g", "").commit(8, -1, topic, 0) })
		send(s.conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{a.group}})
		a.describe()
		a.fetchOffsets(nil, -1)
	})
}

func TestConsumerAssignorVote(t *testing.T) {
	compare(t, func(s *scenario) {
		none := consumerTopics()
		a, b, c := newConsumer(s, "g", "a"), newConsumer(s, "g", "b"), newConsumer(s, "g", "c")
		a.join(none, consumerAssignor("uniform"))
		a.beat(consumerAssignor("range"))
		b.join(none, consumerAssignor("range"))
		c.join(none, consumerAssignor("uniform"))
		a.describe()
		a.beat(consumerAssignor("uniform"))
		a.describe()
		s.as("other details", func() {
			a.beat(consumerTimeout(1000), func(r *kmsg.ConsumerGroupHeartbeatRequest) { r.RackID = new("r2") })
		})
		a.describe()
	})
}

func TestConsumerLimitsAndPolicy(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		a, b := newConsumer(s, "g", "a"), newConsumer(s, "g", "b").static("i")
		a.join(consumerTopics(topic), consumerAssignor("uniform"))
		a.join(consumerTopics(topic))
		s.as("a classic member", newClassic(s, "g", topic).join)
		b.join(consumerTopics(topic))
		s.as("full", func() {
			newConsumer(s, "g", "c").join(consumerTopics(topic))
			newClassic(s, "g", topic).join()
			b.beat(consumerEpoch(consumerLeavesStatic))
			newConsumer(s, "g", "successor").static("i").join(consumerTopics(topic))
		})
		s.as("no upgrade", func() {
			classic := newClassic(s, "classic", topic).hasty()
			formClassicGroup(classic)
			newConsumer(s, "classic", "m").join(consumerTopics(topic))
			classic.leave()
			newConsumer(s, "classic", "m").join(consumerTopics(topic))
		})
	}, on(tightGroups), slow)
}

func TestConsumerGroupsSurviveRestarts(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 4)
		a, b := newConsumer(s, "g", "a"), newConsumer(s, "g", "b").static("i")
		a.join(consumerTopics(topic))
		b.join(consumerTopics(topic))
		a.beat()
		s.crash()
		s.awaitTopic(topic.name, 4)
		a.describe()
		b.ack()
		a.ack()
		b.ack()
		b.beat(consumerEpoch(consumerLeavesStatic))
		s.restart()
		s.awaitTopic(topic.name, 4)
		a.describe()
		a.commit(9, a.epoch-1, topic, 3)
		b.join(consumerTopics(topic))
	}, on(tightGroups), slow, alone)
}
