// Members of classic groups, for the scenarios to play with.

package compare

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// longTimeoutMillis is a session or rebalance timeout that no scenario reaches.
const longTimeoutMillis = 120000

// classicMember remembers what the broker last told it, and acts only when asked to. It has a
// connection of its own, as its joins and syncs may be parked.
type classicMember struct {
	conn         *conn
	group        string
	id           string
	instance     *string
	generation   int32
	protocolType string
	protocols    []string
	chosen       string
	topic        topic
	owned        []int32

	joinVersion                    int16
	sessionMillis, rebalanceMillis int32
}

func newClassic(s *scenario, group string, subscribed topic) *classicMember {
	return &classicMember{conn: s.dial(), group: s.name(group), protocolType: "consumer",
		protocols: []string{"range"}, topic: subscribed, joinVersion: 9,
		sessionMillis: longTimeoutMillis, rebalanceMillis: longTimeoutMillis}
}

func (m *classicMember) static(instance string) *classicMember {
	m.instance = &instance
	return m
}

// hasty makes a member that joins in one request, as old clients do. Between the two requests of
// a newer one, a broker that sweeps often may delete the group.
func (m *classicMember) hasty() *classicMember {
	m.joinVersion = 3
	return m
}

// but returns a copy that differs by edit, and shares the connection.
func (m *classicMember) but(edit func(*classicMember)) *classicMember {
	other := *m
	edit(&other)
	return &other
}

func (m *classicMember) joinRequest() *kmsg.JoinGroupRequest {
	metadata := kmsg.ConsumerMemberMetadata{Version: 3, Topics: []string{m.topic.name}, Generation: -1}
	if len(m.owned) > 0 {
		metadata.OwnedPartitions = []kmsg.ConsumerMemberMetadataOwnedPartition{{Topic: m.topic.name, Partitions: m.owned}}
	}
	request := &kmsg.JoinGroupRequest{Group: m.group, MemberID: m.id, InstanceID: m.instance, ProtocolType: m.protocolType,
		SessionTimeoutMillis: m.sessionMillis, RebalanceTimeoutMillis: m.rebalanceMillis}
	for _, name := range m.protocols {
		request.Protocols = append(request.Protocols, kmsg.JoinGroupRequestProtocol{Name: name, Metadata: metadata.AppendTo(nil)})
	}
	return request
}

type pendingJoin struct {
	*pending[*kmsg.JoinGroupResponse]
	member *classicMember
}

func (m *classicMember) startJoin() pendingJoin {
	return pendingJoin{start(m.conn, m.joinVersion, m.joinRequest()), m}
}

func (p pendingJoin) wait() {
	reply := p.pending.wait()
	if reply.MemberID != "" {
		p.member.id = reply.MemberID
	}
	if reply.ErrorCode == 0 {
		p.member.generation, p.member.chosen = reply.Generation, *reply.Protocol
	}
}

func (m *classicMember) join() { m.startJoin().wait() }

// enter starts the join that makes m a member, after fetching an id if it needs one first.
func (m *classicMember) enter() pendingJoin {
	if m.instance == nil && m.joinVersion >= 4 {
		m.join()
	}
	return m.startJoin()
}

// share is what a leader assigns to a member.
func (m *classicMember) share(partitions ...int32) kmsg.SyncGroupRequestGroupAssignment {
	assignment := kmsg.ConsumerMemberAssignment{Version: 3,
		Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: m.topic.name, Partitions: partitions}}}
	return kmsg.SyncGroupRequestGroupAssignment{MemberID: m.id, MemberAssignment: assignment.AppendTo(nil)}
}

func (m *classicMember) syncRequest(shares ...kmsg.SyncGroupRequestGroupAssignment) *kmsg.SyncGroupRequest {
	return &kmsg.SyncGroupRequest{Group: m.group, MemberID: m.id, InstanceID: m.instance, Generation: m.generation,
		ProtocolType: &m.protocolType, Protocol: &m.chosen, GroupAssignment: shares}
}

func (m *classicMember) sync(shares ...kmsg.SyncGroupRequestGroupAssignment) {
	send(m.conn, 5, m.syncRequest(shares...))
}

func (m *classicMember) beatRequest() *kmsg.HeartbeatRequest {
	return &kmsg.HeartbeatRequest{Group: m.group, MemberID: m.id, InstanceID: m.instance, Generation: m.generation}
}

func (m *classicMember) beat() { send(m.conn, 4, m.beatRequest()) }

func (m *classicMember) leaveRequest() *kmsg.LeaveGroupRequest {
	return &kmsg.LeaveGroupRequest{Group: m.group, MemberID: m.id,
		Members: []kmsg.LeaveGroupRequestMember{{MemberID: m.id, InstanceID: m.instance}}}
}

func (m *classicMember) leave() { send(m.conn.scenario.conn, 5, m.leaveRequest()) }

func (m *classicMember) describe() kmsg.DescribeGroupsResponseGroup {
	return send(m.conn.scenario.conn, 6, &kmsg.DescribeGroupsRequest{Groups: []string{m.group}}).Groups[0]
}

// awaitGroup orders what different connections send.
func (m *classicMember) awaitGroup(state string, members int) {
	m.conn.scenario.await("the group to be "+state, func() bool {
		group := m.describe()
		return group.State == state && len(group.Members) == members
	})
}

func (m *classicMember) commit(version int16) {
	request := groupCommitRequest(m.group, m.topic.at(0, 5))
	request.MemberID, request.InstanceID, request.Generation = m.id, m.instance, m.generation
	send(m.conn.scenario.conn, version, request)
}

// formClassicGroup makes a stable group that the first member leads, and gives member i
// partition i. It records nothing but the result.
func formClassicGroup(members ...*classicMember) {
	leader := members[0]
	leader.conn.scenario.quietly(func() {
		leader.enter().wait()
		var joins []pendingJoin
		for i, m := range members[1:] {
			joins = append(joins, m.enter())
			leader.awaitGroup("PreparingRebalance", i+2)
		}
		leader.join()
		for _, join := range joins {
			join.wait()
		}
		var shares []kmsg.SyncGroupRequestGroupAssignment
		for i, m := range members {
			shares = append(shares, m.share(int32(i)))
		}
		for _, m := range members {
			m.sync(shares...)
		}
	})
	for _, m := range members {
		m.conn.scenario.labels.of("member", m.id)
	}
	leader.describe()
}
