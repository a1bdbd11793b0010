// When a fetch waits, and what ends the wait.

package compare

import (
	"testing"
	"time"
)

func TestFetchWakesOnAppend(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		waiting := start(s.dial(), 12, longPoll(fetchRequest(topic.at(0, 0), topic.at(1, 0))))
		another := start(s.dial(), 17, longPoll(fetchRequest(topic.at(1, 0))))
		s.produce(topic, 2, newBatch("elsewhere"))
		waiting.expectSilence()
		s.produce(topic, 1, newBatch("a", "k=b").with(codecGzip))
		waiting.wait()
		another.wait()
	})
}

func TestFetchWaitsForMinBytes(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, batchOfSize(100))
		request := longPoll(fetchRequest(topic.at(0, 0), topic.at(1, 0)))
		request.MinBytes = 300
		waiting := start(s.dial(), 12, request)
		s.fill(topic, 1, batchOfSize(100))
		waiting.expectSilence()
		s.fill(topic, 0, batchOfSize(100))
		waiting.wait()
		send(s.conn, 12, request)
	})
}

func TestFetchReturnsWhatThereIsAfterMaxWait(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 0, newBatch("a"))
		request := fetchRequest(topic.at(0, 0), topic.at(1, 0))
		request.MinBytes, request.MaxWaitMillis = 1000, 200
		before := time.Now()
		send(s.conn, 12, request)
		s.observe("Waited", time.Since(before) > 150*time.Millisecond)
	})
}

func TestFetchDoesNotWaitInVain(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		for _, failing := range []position{topic.at(1, 5), topic.at(2, 0), s.missingTopic().at(0, 0)} {
			send(s.conn, 12, longPoll(fetchRequest(failing)))
		}
		send(s.conn, 12, longPoll(fetchRequest(topic.at(0, 0), topic.at(1, 5))))
		request := longPoll(fetchRequest(topic.at(0, 0)))
		request.MinBytes = 0
		send(s.conn, 12, request)
	})
}

func TestFetchWakesWhenItsTopicIsDeleted(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		waiting := start(s.dial(), 12, longPoll(fetchRequest(topic.at(0, 0))))
		waiting.expectSilence()
		s.deleteTopic(topic)
		waiting.wait()
	})
}

func TestAWaitingFetchOutlivesItsConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, c := s.createTopic("t", 1), s.dial()
		start(c, 12, longPoll(fetchRequest(topic.at(0, 0)))).expectSilence()
		c.close()
		s.produce(topic, 0, newBatch("a"))
		s.observeLog(topic, 0)
	})
}
