// DeleteTopics, and what a topic leaves behind.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// deleteTopicsRequest deletes by name in any version.
func deleteTopicsRequest(names ...string) *kmsg.DeleteTopicsRequest {
	request := &kmsg.DeleteTopicsRequest{TopicNames: names, TimeoutMillis: requestTimeoutMillis}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &name})
	}
	return request
}

func TestDeleteTopicsInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(1, 6) {
			topic := s.createTopic(fmt.Sprint("v", version), 2)
			send(s.conn, version, deleteTopicsRequest(topic.name, s.name("missing"), s.name("a b"), ""))
			send(s.conn, version, deleteTopicsRequest(topic.name))
			s.awaitTopicGone(topic)
			send(s.conn, 12, metadataRequest(topic.name))
		}
		send(s.conn, 6, deleteTopicsRequest())
	})
}

func TestDeleteTopicsByID(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, missing := s.createTopic("t", 1), s.missingTopic()
		for _, topics := range [][]kmsg.DeleteTopicsRequestTopic{
			{{}},
			{{TopicID: missing.id}},
			{{TopicID: topic.id, Topic: &topic.name}},
			{{TopicID: topic.id}, {TopicID: topic.id}},
			{{Topic: &topic.name}, {Topic: &topic.name}},
			{{TopicID: topic.id}, {Topic: &topic.name}},
			{{TopicID: topic.id}},
			{{TopicID: topic.id}},
		} {
			send(s.conn, 6, &kmsg.DeleteTopicsRequest{Topics: topics, TimeoutMillis: requestTimeoutMillis})
		}
	})
}

func TestDeleteTopicsRefusesANameGivenTwice(t *testing.T) {
	compare(t, func(s *scenario) {
		twice, once := s.createTopic("twice", 1), s.createTopic("once", 1)
		send(s.conn, 5, deleteTopicsRequest(twice.name, once.name, twice.name))
		s.awaitTopicGone(once)
		send(s.conn, 12, metadataRequest(twice.name, once.name))
	})
}

func TestARecreatedTopicStartsAfresh(t *testing.T) {
	compare(t, func(s *scenario) {
		old := s.createTopic("t", 2, "max.message.bytes=500")
		producer := newProducerID(s)
		s.fill(old, 0, newBatch("a", "b").from(producer, 3, 0))
		s.deleteTopic(old)
		s.produce(old, 0, newBatch("c"))
		s.fetch(old.at(0, 0))

		topic := s.createTopic("t", 1)
		send(s.conn, 12, metadataRequest(topic.name))
		send(s.conn, 4, describeConfigsRequest(topicResource(topic.name, "max.message.bytes")))
		send(s.conn, 13, produceRequest(old, 0, newBatch("d").encode()))
		send(s.conn, 13, fetchRequest(old.at(0, 0)))
		s.produce(topic, 0, newBatch("e", "f").from(producer, 0, 0))
		s.observeLog(topic, 0)
	})
}
