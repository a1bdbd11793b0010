// FindCoordinator, JoinGroup, SyncGroup, Heartbeat and LeaveGroup.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestFindCoordinator(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 6) {
			for kind, name := range []string{"group", "transaction", "share", "unknown type"} {
				if kind > 0 && version == 0 {
					continue
				}
				s.as(name, func() {
					for _, key := range []string{s.name("k"), ""} {
						send(s.conn, version, &kmsg.FindCoordinatorRequest{CoordinatorType: int8(kind),
							CoordinatorKey: key, CoordinatorKeys: []string{key, s.name("k")}})
					}
				})
			}
		}
		send(s.conn, 4, &kmsg.FindCoordinatorRequest{})
	})
}

func TestClassicVersions(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 9) {
			m := newClassic(s, fmt.Sprint("g", version), s.missingTopic())
			m.joinVersion = version
			m.enter().wait()
			for _, sender := range []*classicMember{m, m.but(func(m *classicMember) { m.id = "stranger" })} {
				send(m.conn, min(version, 5), sender.syncRequest(m.share(0)))
				send(m.conn, min(version, 4), sender.beatRequest())
			}
			m.but(func(m *classicMember) { m.id = "stranger" }).join()
			send(m.conn, min(version, 6), &kmsg.DescribeGroupsRequest{
				Groups: []string{m.group, s.name("missing"), ""}, IncludeAuthorizedOperations: true})
			send(m.conn, min(version, 5), m.leaveRequest())
			send(m.conn, min(version, 5), m.leaveRequest())
			m.describe()
		}
	})
}

func TestClassicRefusedJoins(t *testing.T) {
	compare(t, func(s *scenario) {
		cases := []struct {
			name string
			edit func(*classicMember)
		}{
			{"no group", func(m *classicMember) { m.group = "" }},
			{"short session", func(m *classicMember) { m.sessionMillis = 499 }},
			{"long session", func(m *classicMember) { m.sessionMillis = 1800001 }},
			{"unknown member", func(m *classicMember) { m.id = "stranger" }},
			{"unknown instance", func(m *classicMember) { m.id, m.instance = "stranger", new("i") }},
			{"no protocol type", func(m *classicMember) { m.protocolType = "" }},
			{"no protocols", func(m *classicMember) { m.protocols = nil }},
		}
		m := newClassic(s, "g", s.missingTopic())
		for _, c := range cases {
			s.as(c.name, func() {
				m.but(c.edit).join()
				m.describe()
			})
		}
		formClassicGroup(m)
		newcomer := newClassic(s, "g", m.topic)
		for _, c := range cases {
			s.as(c.name, func() { newcomer.but(c.edit).join() })
		}
		s.as("another type", newcomer.but(func(m *classicMember) { m.protocolType = "connect" }).join)
		s.as("no protocol in common", newcomer.but(func(m *classicMember) { m.protocols = []string{"x"} }).join)
		s.as("the only member changes protocol", m.but(func(m *classicMember) { m.protocols = []string{"x"} }).join)
		m.describe()
	})
}

func TestClassicRefusedMembers(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		dynamic, static := newClassic(s, "g", topic), newClassic(s, "g", topic).static("i")
		formClassicGroup(dynamic, static)
		cases := []struct {
			name string
			edit func(*classicMember)
		}{
			{"no group", func(m *classicMember) { m.group = "" }},
			{"unknown group", func(m *classicMember) { m.group = s.name("missing") }},
			{"no member", func(m *classicMember) { m.id = "" }},
			{"unknown member", func(m *classicMember) { m.id = "stranger" }},
			{"unknown instance", func(m *classicMember) { m.instance = new("j") }},
			{"another's instance", func(m *classicMember) { m.instance = static.instance }},
		}
		for _, c := range cases {
			s.as(c.name, func() {
				wrong := dynamic.but(c.edit)
				wrong.sync()
				wrong.beat()
				wrong.commit(8)
				wrong.commit(9)
				wrong.leave()
			})
		}
		for _, generation := range []int32{-1, 0, 1, 3} {
			wrong := dynamic.but(func(m *classicMember) { m.generation = generation })
			wrong.sync()
			wrong.beat()
			wrong.commit(9)
		}
		s.as("wrong protocol", func() { dynamic.but(func(m *classicMember) { m.chosen = "x" }).sync() })
		s.as("wrong type", func() { dynamic.but(func(m *classicMember) { m.protocolType = "x" }).sync() })
		s.as("no protocol", func() {
			request := dynamic.syncRequest()
			request.Protocol = nil
			send(s.conn, 5, request)
		})
		send(s.conn, 5, &kmsg.LeaveGroupRequest{Group: dynamic.group})
		dynamic.describe()

		dynamic.leave()
		static.leave()
		s.as("empty group", func() {
			dynamic.sync()
			dynamic.beat()
			dynamic.commit(9)
			dynamic.join()
		})
	})
}

func TestClassicRebalance(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		a, b := newClassic(s, "g", topic), newClassic(s, "g", topic)
		formClassicGroup(a)

		joining := b.enter()
		a.awaitGroup("PreparingRebalance", 2)
		s.as("collecting joins", func() {
			joining.expectSilence()
			a.describe()
			a.beat()
			a.commit(8)
			a.sync()
		})
		a.join()
		joining.wait()

		s.as("awaiting the assignment", func() {
			a.describe()
			b.beat()
			b.commit(8)
			b.join()
			a.join()
		})
		syncing := start(b.conn, 5, b.syncRequest(b.share(1)))
		syncing.expectSilence()
		s.as("a member is left out", func() {
			a.sync(a.share(0, 1), kmsg.SyncGroupRequestGroupAssignment{MemberID: "stranger"})
			syncing.wait()
		})

		s.as("stable", func() {
			a.sync(a.share(0))
			b.join()
			b.commit(8)
			a.describe()
		})
		s.as("the leader joins again", func() {
			joining = a.startJoin()
			a.awaitGroup("PreparingRebalance", 2)
			b.join()
			joining.wait()
		})
		s.as("a rebalance ends a parked sync", func() {
			syncing = start(b.conn, 5, b.syncRequest())
			syncing.expectSilence()
			a.leave()
			syncing.wait()
			b.join()
			b.sync(b.share(0, 1))
		})
		b.leave()
		b.describe()
		a.id = ""
		a.enter().wait()
	})
}

func TestClassicChangedSubscription(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := newClassic(s, "g", s.missingTopic()), newClassic(s, "g", s.missingTopic())
		formClassicGroup(a, b)
		b.owned = []int32{1}
		joining := b.startJoin()
		a.awaitGroup("PreparingRebalance", 2)
		a.join()
		joining.wait()

		s.as("leaves while its join is parked", func() {
			b.owned = nil
			joining = b.startJoin()
			a.awaitGroup("PreparingRebalance", 2)
			b.leave()
			joining.wait()
		})
		a.join()
	})
}

func TestClassicProtocolVote(t *testing.T) {
	compare(t, func(s *scenario) {
		var members []*classicMember
		for _, protocols := range [][]string{{"x", "y", "z"}, {"own", "y", "x"}, {"z", "y", "x"}} {
			m := newClassic(s, "g", s.missingTopic())
			m.protocolType, m.protocols = "custom", protocols
			members = append(members, m)
		}
		formClassicGroup(members...)
	})
}

func TestClassicInvitations(t *testing.T) {
	compare(t, func(s *scenario) {
		a, invited := newClassic(s, "g", s.missingTopic()), newClassic(s, "g", s.missingTopic())
		formClassicGroup(a)
		invited.join()
		a.describe()
		invited.beat()
		joining := a.startJoin()
		joining.expectSilence()
		invited.leave()
		joining.wait()
		invited.join()

		s.as("runs out", func() {
			a.sync()
			invited.id, invited.sessionMillis = "", 500
			invited.join()
			a.join()
			invited.join()
		})
	})
}

func TestClassicStaticMembers(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		leader, follower := newClassic(s, "g", topic).static("l"), newClassic(s, "g", topic).static("f")
		formClassicGroup(leader, follower)
		comeBack := func(m *classicMember, version int16) {
			previous := *m
			m.id, m.joinVersion = "", version
			m.join()
			m.sync()
			previous.beat()
			previous.sync()
			previous.commit(8)
			previous.join()
			previous.leave()
		}
		comeBack(follower, 9)
		comeBack(leader, 9)
		comeBack(leader, 8)
		comeBack(follower, 5)
		leader.describe()

		s.as("comes back during a rebalance", func() {
			follower.owned = []int32{1}
			fenced := follower.startJoin()
			leader.awaitGroup("PreparingRebalance", 2)
			successor := newClassic(s, "g", topic).static("f")
			joining := successor.startJoin()
			fenced.wait()
			leader.join()
			joining.wait()
		})
		send(s.conn, 3, &kmsg.LeaveGroupRequest{Group: leader.group, Members: []kmsg.LeaveGroupRequestMember{
			{InstanceID: new("f")}, {InstanceID: new("f")}, {InstanceID: new("unknown")}}})
		leader.describe()
	})
}

func TestClassicRebalanceTimeout(t *testing.T) {
	compare(t, func(s *scenario) {
		none := s.missingTopic()
		a, dynamic, static := newClassic(s, "g", none), newClassic(s, "g", none), newClassic(s, "g", none).static("i")
		for _, m := range []*classicMember{a, dynamic, static} {
			m.rebalanceMillis = 3000
		}
		formClassicGroup(a, dynamic, static)
		a.join()
		dynamic.beat()
		s.as("a member does not sync", func() {
			a.sync()
			a.awaitGroup("PreparingRebalance", 1)
			static.beat()
			a.join()
		})
	})
}

func TestClassicSessionTimeout(t *testing.T) {
	compare(t, func(s *scenario) {
		a, silent := newClassic(s, "g", s.missingTopic()), newClassic(s, "g", s.missingTopic()).static("i")
		silent.sessionMillis = 3000
		formClassicGroup(a, silent)
		a.awaitGroup("PreparingRebalance", 1)
		silent.beat()
		a.beat()
		a.join()
	})
}
