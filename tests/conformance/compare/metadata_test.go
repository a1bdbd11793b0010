// Metadata, with the creation of topics that it triggers.

package compare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestMetadataInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b := s.createTopic("a", 1), s.createTopic("b", 3)
		for version := range between(0, 13) {
			request := metadataRequest(b.name, a.name, "__consumer_offsets", "__transaction_state")
			request.IncludeClusterAuthorizedOperations = version%2 == 0
			request.IncludeTopicAuthorizedOperations = version%3 != 0
			send(s.conn, version, request)
		}
	})
}

func TestMetadataOfAllTopicsAndOfNone(t *testing.T) {
	compare(t, func(s *scenario) {
		s.createTopic("t", 2)
		for _, version := range []int16{0, 1, 4, 9, 13} {
			send(s.conn, version, metadataRequest())
			send(s.conn, version, &kmsg.MetadataRequest{AllowAutoTopicCreation: true, IncludeTopicAuthorizedOperations: true})
		}
	})
}

func badTopicNames(s *scenario) []string {
	return []string{"", ".", "..", s.name("a b"), s.name("a/b"), s.name("ü"), s.name("a\x00"), longName(s, 250)}
}

func longName(s *scenario, length int) string {
	return s.name(strings.Repeat("x", length-len(s.prefix)))
}

func TestMetadataOfMissingTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(4, 13) {
			request := metadataRequest(s.name("missing"), s.name("a b"))
			request.IncludeTopicAuthorizedOperations = version%2 == 0
			send(s.conn, version, request)
		}
		send(s.conn, 12, metadataRequest(badTopicNames(s)...))
		send(s.conn, 12, metadataRequest("__cluster_metadata"))
	})
}

func TestMetadataOfATopicNamedTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		send(s.conn, 12, metadataRequest(topic.name, topic.name, s.name("missing"), s.name("missing")))
	})
}

func TestMetadataByTopicID(t *testing.T) {
	compare(t, func(s *scenario) {
		a, b, missing := s.createTopic("a", 1), s.createTopic("b", 1), s.missingTopic()
		for version := range between(10, 13) {
			for _, topics := range [][]kmsg.MetadataRequestTopic{
				{{TopicID: a.id}},
				{{TopicID: a.id}, {TopicID: a.id}, {TopicID: missing.id}},
				{{TopicID: a.id, Topic: &b.name}},
				{{TopicID: a.id}, {Topic: &b.name}},
				{{TopicID: missing.id, Topic: &missing.name}},
			} {
				send(s.dial(), version, &kmsg.MetadataRequest{Topics: topics, IncludeTopicAuthorizedOperations: true})
			}
		}
	})
}

func TestMetadataWithNeitherNameNorID(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(10, 13) {
			send(s.dial(), version, &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{}}})
		}
	})
}

func TestMetadataCreatesTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{0, 3, 4, 13} {
			name := s.name(fmt.Sprint("v", version))
			request := metadataRequest(name)
			request.AllowAutoTopicCreation = true
			send(s.conn, version, request)
			s.awaitTopic(name, 1)
			send(s.conn, version, request)
		}
	})
}

func TestMetadataCreatesNoTopicWithABadName(t *testing.T) {
	compare(t, func(s *scenario) {
		s.createTopic("a.b", 1)
		request := metadataRequest(append(badTopicNames(s), s.name("a_b"), "__cluster_metadata", s.name("good"))...)
		request.AllowAutoTopicCreation = true
		send(s.conn, 12, request)
		s.awaitTopic(s.name("good"), 1)
		send(s.conn, 12, &kmsg.MetadataRequest{})
	})
}

func TestOnlyMetadataCreatesTopics(t *testing.T) {
	compare(t, func(s *scenario) {
		missing := s.missingTopic()
		s.produce(missing, 0, newBatch("a"))
		s.fetch(missing.at(0, 0))
		s.listOffset(missing.at(0, latest))
		s.createTopic("later", 1)
		send(s.conn, 12, metadataRequest(missing.name))
	})
}
