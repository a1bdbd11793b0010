// Package compare sends the same raw requests to Apache Kafka and to klamm, and fails where the
// outcomes differ.
//
// A scenario is a function that runs once against each broker. Every request that it sends adds a
// step to a transcript: the reply, silence, or a closed connection. The two transcripts must agree
// in everything but ids, addresses, times and the wording of messages (see flatten.go). The only
// other differences allowed are those in differences.txt.
//
//	func TestFetchAtTheEnd(t *testing.T) {
//		compare(t, func(s *scenario) {
//			topic := s.createTopic("t", 1)
//			waiting := start(s.dial(), 12, longPoll(fetchRequest(topic.at(0, 0))))
//			waiting.expectSilence()
//			s.produce(topic, 0, newBatch("a"))
//			waiting.wait()
//		})
//	}
//
// Scenarios share their brokers and run in parallel, so each takes the names of its topics, groups
// and transactions from scenario.name, and sees only its own in listings. The files without _test
// are the machinery; the others hold the scenarios, by area.
//
// Flags, after -args:
//
//	-full        also run the slow scenarios
//	-print       print what Kafka answers, and leave klamm out
//	-self        compare Kafka with itself, to show that a scenario is deterministic
//	-kafka ADDR  use a running Kafka for the standard setup; the default is $COMPARE_KAFKA
//	-serve       only start such a Kafka, print its address and wait for a signal
package compare
