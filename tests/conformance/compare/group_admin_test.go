// ListGroups and DeleteGroups, and groups across restarts and over time.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/harness"
)

func TestListGroups(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		send(s.conn, 9, groupCommitRequest(s.name("offsets only"), topic.at(0, 1)))
		formClassicGroup(newClassic(s, "stable", topic))
		completing, invited := newClassic(s, "completing", topic), newClassic(s, "invited", topic)
		completing.enter().wait()
		invited.join()
		// Kafka answers a join before it has stored the new group, and lists only stored ones.
		completing.awaitGroup("CompletingRebalance", 1)
		invited.awaitGroup("Empty", 0)
		for version := range between(0, 5) {
			send(s.conn, version, &kmsg.ListGroupsRequest{})
		}
		for _, states := range [][]string{{"Stable"}, {"EMPTY", " completingrebalance "}, {"unknown"}, {""}} {
			send(s.conn, 4, &kmsg.ListGroupsRequest{StatesFilter: states})
		}
		for _, types := range [][]string{{"Classic"}, {"consumer"}, {"unknown"}, {" classic"}} {
			send(s.conn, 5, &kmsg.ListGroupsRequest{StatesFilter: []string{"stable"}, TypesFilter: types})
		}
	})
}

func TestDeleteGroups(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		live := newClassic(s, "live", topic)
		formClassicGroup(live)
		for version := range between(0, 3) {
			m := newClassic(s, fmt.Sprint("g", version), topic)
			formClassicGroup(m)
			m.commit(9)
			m.leave()
			send(s.conn, version, &kmsg.DeleteGroupsRequest{Groups: []string{m.group, live.group, s.name("missing"), m.group}})
			m.describe()
			s.groupOffsets(m.group)
			m.id = ""
			m.enter().wait()
		}
		send(s.conn, 2, &kmsg.DeleteGroupsRequest{})
	})
}

// tightGroups has small limits and short retention, and may be restarted.
var tightGroups = newSetup(harness.Options{Settings: []string{
	"group.max.size=2",
	"group.consumer.max.size=2",
	"group.consumer.migration.policy=disabled",
	"group.consumer.assignors=range",
	"group.initial.rebalance.delay.ms=3000",
	"offsets.retention.minutes=1",
	"offsets.retention.check.interval.ms=200",
}})

func TestClassicInitialDelayAndSize(t *testing.T) {
	compare(t, func(s *scenario) {
		none := s.missingTopic()
		a, b := newClassic(s, "g", none).hasty(), newClassic(s, "g", none).static("b")
		first := a.enter()
		a.awaitGroup("PreparingRebalance", 1)
		second := b.enter()
		a.awaitGroup("PreparingRebalance", 2)
		newClassic(s, "g", none).join()
		a.describe()
		// Either may lead.
		s.quietly(func() { first.wait(); second.wait() })
		s.observe("generations", []int32{a.generation, b.generation})
		newClassic(s, "g", none).static("i").join()
		s.as("a static member comes back", newClassic(s, "g", none).static("b").join)
	}, on(tightGroups), slow)
}

func TestClassicGroupsSurviveRestarts(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		a, b := newClassic(s, "g", topic).hasty(), newClassic(s, "g", topic).static("i")
		gone := newClassic(s, "empty", topic)
		lasting := groupCommitRequest(gone.group, topic.at(0, 1))
		lasting.RetentionTimeMillis = 3600000
		send(s.conn, 2, lasting)
		formClassicGroup(a, b)
		formClassicGroup(gone)
		gone.leave()
		for _, restart := range []func(){s.crash, s.restart} {
			a.commit(9)
			restart()
			s.awaitTopic(topic.name, 2)
			a.conn, b.conn = s.dial(), s.dial()
			a.describe()
			gone.describe()
			a.beat()
			b.id = ""
			b.join()
			b.sync()
			s.groupOffsets(a.group)
		}
	}, on(tightGroups), slow, alone)
}

func TestOffsetsExpire(t *testing.T) {
	compare(t, func(s *scenario) {
		used, unused := s.createTopic("used", 1), s.createTopic("unused", 1)
		live, gone, outsider := newClassic(s, "live", used), newClassic(s, "gone", used), s.name("outsider")
		for _, m := range []*classicMember{live, gone} {
			send(s.conn, 9, groupCommitRequest(m.group, used.at(0, 1), unused.at(0, 2)))
			formClassicGroup(m)
		}
		gone.leave()
		send(s.conn, 9, groupCommitRequest(outsider, used.at(0, 1)))
		// The retention of a minute is more than one wait may take.
		for range 2 {
			clock := groupCommitRequest(s.name("clock"), used.at(0, 1))
			clock.RetentionTimeMillis = 15000
			send(s.conn, 2, clock)
			s.await("a commit's own retention", func() bool { return s.groupOffsets(clock.Group) == 0 })
		}
		s.groupOffsets(gone.group)
		s.await("the offsets to expire", func() bool {
			return s.groupOffsets(outsider) == 0 && s.groupOffsets(live.group) == 1 && gone.describe().State == "Dead"
		})
		s.groupOffsets(live.group)
	}, on(tightGroups), slow)
}

// No prefix keeps this group apart from other scenarios.
func TestTheEmptyGroupID(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		send(s.conn, 9, groupCommitRequest("", topic.at(0, 2)))
		send(s.conn, 7, groupOffsetsRequest("", topic.at(0, 0)))
		send(s.conn, 9, groupOffsetsRequest("", topic.at(0, 0)))
		send(s.conn, 6, &kmsg.DescribeGroupsRequest{Groups: []string{""}})
		send(s.conn, 2, &kmsg.DeleteGroupsRequest{Groups: []string{""}})
	}, alone)
}
