// OffsetCommit, OffsetFetch and OffsetDelete.

package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestOffsetVersions(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, missing := s.createTopic("t", 3), s.missingTopic()
		for version := range between(1, 10) {
			group := s.name(fmt.Sprint("g", version))
			asked := []position{topic.at(0, 7), topic.at(1, -1), topic.at(3, 1), topic.at(-1, 1), missing.at(0, 1)}
			send(s.conn, version, groupOffsetsRequest(group, asked...))

			commit := groupCommitRequest(group, asked...)
			commit.Topics[0].Partitions[0].Metadata, commit.Topics[0].Partitions[0].LeaderEpoch = new("note"), 4
			send(s.conn, max(version, 2), commit)
			send(s.conn, version, groupOffsetsRequest(group, append(asked, topic.at(2, 0))...))
			if version >= 2 {
				send(s.conn, version, groupOffsetsRequest(group))
			}

			commit.Group, commit.Generation = s.name("unknown"), 1
			send(s.conn, max(version, 2), commit)
		}
		send(s.conn, 6, &kmsg.DescribeGroupsRequest{Groups: []string{s.name("g9"), s.name("unknown")}})
	})
}

func TestOffsetCommitEdges(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, group := s.createTopic("t", 4), s.name("g")
		send(s.conn, 9, groupCommitRequest(group))
		send(s.conn, 9, groupCommitRequest(group, s.missingTopic().at(0, 1)))
		send(s.conn, 6, &kmsg.DescribeGroupsRequest{Groups: []string{group}})

		s.as("metadata", func() {
			commit := groupCommitRequest(group, topic.at(0, 1), topic.at(1, 1), topic.at(2, 1), topic.at(3, 1))
			for i, text := range []string{strings.Repeat("m", 4096), strings.Repeat("m", 4097),
				strings.Repeat("é", 4096), strings.Repeat("😀", 2049)} {
				commit.Topics[0].Partitions[i].Metadata = &text
			}
			send(s.conn, 9, commit)
			s.groupOffsets(group)
		})
		s.as("twice in one request", func() {
			send(s.conn, 9, groupCommitRequest(group, topic.at(0, 9), topic.at(0, 3)))
			send(s.conn, 9, groupOffsetsRequest(group, topic.at(0, 0), topic.at(0, 0)))
		})
		s.as("a member of an empty group", func() {
			commit := groupCommitRequest(group, topic.at(0, 2))
			commit.MemberID = "stranger"
			send(s.conn, 9, commit)
			commit.Generation = 0
			send(s.conn, 9, commit)
		})
		s.as("an outsider in a live group", func() {
			formClassicGroup(newClassic(s, "g", topic))
			send(s.conn, 9, groupCommitRequest(group, topic.at(0, 2)))
		})
	})
}

func TestOffsetFetchOfSeveralGroups(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		a, b := s.name("a"), s.name("b")
		send(s.conn, 9, groupCommitRequest(a, topic.at(0, 1), topic.at(1, 2)))
		send(s.conn, 9, groupCommitRequest(b, topic.at(1, 3)))
		for version := range between(8, 10) {
			send(s.conn, version, &kmsg.OffsetFetchRequest{RequireStable: true, Groups: []kmsg.OffsetFetchRequestGroup{
				{Group: a, MemberID: new("anyone"), MemberEpoch: 5},
				{Group: b, MemberEpoch: -1, Topics: []kmsg.OffsetFetchRequestGroupTopic{}},
				{Group: s.name("missing"), MemberEpoch: -1},
				groupOffsetsRequest(b, topic.at(1, 0)).Groups[0]}})
		}
		send(s.conn, 8, &kmsg.OffsetFetchRequest{})
	})
}

func TestOffsetsGoWithTheirTopic(t *testing.T) {
	compare(t, func(s *scenario) {
		doomed, kept, group := s.createTopic("doomed", 1), s.createTopic("kept", 1), s.name("g")
		send(s.conn, 9, groupCommitRequest(group, doomed.at(0, 1), kept.at(0, 2)))
		s.deleteTopic(doomed)
		s.await("the offsets to go", func() bool { return s.groupOffsets(group) == 1 })
		reborn := s.createTopic("doomed", 1)
		s.groupOffsets(group)
		send(s.conn, 10, groupCommitRequest(group, doomed.at(0, 3)))
		send(s.conn, 10, groupOffsetsRequest(group, doomed.at(0, 0), reborn.at(0, 0)))
	})
}

func TestOffsetDelete(t *testing.T) {
	compare(t, func(s *scenario) {
		used, unused, group := s.createTopic("used", 1), s.createTopic("unused", 2), s.name("g")
		all := []position{used.at(0, 1), unused.at(0, 2), unused.at(1, 0), unused.at(2, 0), s.missingTopic().at(0, 0)}
		send(s.conn, 0, deleteGroupOffsetsRequest(group, all...))
		send(s.conn, 0, deleteGroupOffsetsRequest("", all...))
		send(s.conn, 9, groupCommitRequest(group, all[:2]...))
		send(s.conn, 0, deleteGroupOffsetsRequest(group))

		m := newClassic(s, "g", used)
		formClassicGroup(m)
		send(s.conn, 0, deleteGroupOffsetsRequest(group, all...))
		s.groupOffsets(group)
		m.leave()
		send(s.conn, 0, deleteGroupOffsetsRequest(group, all...))
		s.groupOffsets(group)

		s.as("not consumers", func() {
			worker := newClassic(s, "workers", used)
			worker.protocolType = "connect"
			formClassicGroup(worker)
			send(s.conn, 0, deleteGroupOffsetsRequest(worker.group, all...))
		})
		s.as("unreadable subscription", func() {
			request := newClassic(s, "odd", used).joinRequest()
			request.Protocols[0].Metadata = []byte{0}
			send(s.conn, 3, request)
			send(s.conn, 0, deleteGroupOffsetsRequest(request.Group, all...))
		})
	})
}
