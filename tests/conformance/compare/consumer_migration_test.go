// Groups that move between the classic protocol and the consumer protocol.

package compare

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestConsumerEmptyGroupChangesProtocol(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		newConsumer(s, "g", "").commit(9, -1, topic, 0)
		modern, classic := newConsumer(s, "g", "m"), newClassic(s, "g", topic)
		modern.describe()
		modern.beat(consumerEpoch(1))
		modern.join(consumerTopics(topic))
		classic.describe()
		modern.beat(consumerEpoch(consumerLeaves))
		classic.beat()
		classic.sync()

		classic.join()
		classic.join()
		modern.describe()
		modern.beat(consumerEpoch(consumerLeaves))
		send(s.conn, 2, &kmsg.LeaveGroupRequest{Group: classic.group, MemberID: classic.id})
		modern.join(consumerTopics(topic))
		modern.fetchOffsets(nil, -1)
	})
}

// The range assignor puts static members first, which makes the outcome independent of the
// classic member's random id.
func TestConsumerLiveUpgradeAndDowngrade(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		classic, modern := newClassic(s, "g", topic), newConsumer(s, "g", "m").static("i")
		classic.join()
		classic.join()
		classic.sync(classic.share(0, 1))

		modern.join(consumerTopics(topic), consumerAssignor("range"))
		modern.describe()
		classic.beat()
		classic.sync()
		classic.commit(8)
		classic.but(func(m *classicMember) { m.generation++ }).commit(9)
		s.as("cooperative", func() {
			classic.owned = []int32{0, 1}
			classic.join()
			classic.sync()
			classic.beat()
			modern.beat()
			classic.owned = []int32{1}
			classic.join()
			classic.sync()
			classic.beat()
		})
		modern.beat()
		modern.describe()

		modern.beat(consumerEpoch(consumerLeaves))
		modern.describe()
		classic.describe()
		classic.beat()
		classic.join()
		classic.sync(classic.share(0, 1))
		classic.describe()
	})
}

func TestConsumerClassicJoinsConsumerGroup(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		modern, classic := newConsumer(s, "g", "m").static("i"), newClassic(s, "g", topic)
		modern.join(consumerTopics(topic), consumerAssignor("range"))

		s.as("not a consumer", func() {
			request := classic.joinRequest()
			request.ProtocolType = "connect"
			send(classic.conn, 9, request)
		})
		classic.join()
		s.as("unreadable subscription", func() {
			request := classic.joinRequest()
			request.Protocols[0].Metadata = []byte{0}
			send(classic.conn, 9, request)
		})
		classic.join()
		classic.sync()
		classic.beat()
		consumerSettle(modern)
		classic.beat()
		classic.join()
		classic.sync()
		modern.describe()

		s.as("no protocol in common", func() {
			other := newClassic(s, "g", topic)
			other.protocols = []string{"sticky"}
			other.join()
		})
		for _, c := range []struct {
			name string
			edit func(*classicMember)
		}{
			{"wrong generation", func(m *classicMember) { m.generation-- }},
			{"unknown member", func(m *classicMember) { m.id = "stranger" }},
			{"member of the other protocol", func(m *classicMember) { m.id = modern.id }},
			{"another's instance", func(m *classicMember) { m.instance = modern.instance }},
			{"wrong protocol", func(m *classicMember) { m.chosen = "sticky" }},
		} {
			wrong := classic.but(c.edit)
			s.as(c.name, func() { wrong.beat(); wrong.sync() })
		}
		send(s.conn, 2, &kmsg.LeaveGroupRequest{Group: classic.group, MemberID: classic.id})
		modern.describe()
	})
}

func TestConsumerStaticMemberChangesProtocol(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		classic, modern := newClassic(s, "g", topic), newConsumer(s, "g", "m").static("i")
		classic.instance = modern.instance
		classic.join()
		classic.sync(classic.share(0))
		modern.join(consumerTopics(topic))
		modern.describe()
		classic.beat()

		modern.beat(consumerEpoch(consumerLeavesStatic))
		classic.id = ""
		classic.join()
		classic.sync()
		classic.beat()
		classic.describe()
	})
}

func TestConsumerRefusesOtherGroups(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, c := range []struct {
			name string
			edit func(*kmsg.JoinGroupRequest)
		}{
			{"connect", func(r *kmsg.JoinGroupRequest) { r.ProtocolType = "connect" }},
			{"unreadable", func(r *kmsg.JoinGroupRequest) { r.Protocols[0].Metadata = []byte{0} }},
		} {
			request := newClassic(s, c.name, topic).joinRequest()
			c.edit(request)
			send(s.conn, 3, request)
			newConsumer(s, c.name, "m").join(consumerTopics(topic))
		}

		s.as("an assignor with data of its own", func() {
			classic := newClassic(s, "custom", topic)
			classic.join()
			classic.join()
			assignment := kmsg.ConsumerMemberAssignment{UserData: []byte("mine")}
			send(s.conn, 3, &kmsg.SyncGroupRequest{Group: classic.group, MemberID: classic.id, Generation: 1,
				GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: classic.id, MemberAssignment: assignment.AppendTo(nil)}}})
			newConsumer(s, "custom", "m").join(consumerTopics(topic))
		})
	})
}

func TestConsumerUpgradeDuringARebalance(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		a, b := newClassic(s, "g", topic).static("a"), newClassic(s, "g", topic).static("b")
		formClassicGroup(a)
		joining := b.enter()
		a.awaitGroup("PreparingRebalance", 2)
		modern := newConsumer(s, "g", "m")
		modern.join(consumerTopics(topic), consumerAssignor("range"))
		joining.wait()
		for _, m := range []*classicMember{b, a} {
			m.beat()
			m.join()
			m.sync()
		}
		modern.describe()
	})
}

func TestConsumerDropsClassicMembersThatStall(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		modern, classic := newConsumer(s, "g", "m").static("i"), newClassic(s, "g", topic)
		modern.join(consumerTopics(topic), consumerAssignor("range"))
		classic.rebalanceMillis = 100
		classic.enter().wait()
		modern.awaitMembers(1)
		classic.sync()
		modern.describe()
	})
}
