// When a fetch waits, and what ends the wait.

package compare

import "testing"

func TestFetchWakesOnAppend(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		waiting := start(s.dial(), 12, longPoll(fetchRequest(topic.at(0, 0))))
		waiting.expectSilence()
		s.produce(topic, 0, newBatch("a", "k=b").with(codecGzip))
		waiting.wait()
		s.observeLog(topic, 0)
	})
}
