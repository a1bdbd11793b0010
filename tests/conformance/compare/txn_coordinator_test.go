// The transaction coordinator: claiming an id, adding partitions, and ending.

package compare

import (
	"fmt"
	"math"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestTxnClaimsRaiseTheEpoch(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 5) {
			p := s.unclaimedTxn("x")
			p.claim(version, 1000*int32(version+1))
			p.describe()
		}
	})
}

func TestTxnClaimsThatAreRefused(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, timeout := range []int32{-1, 0, 1, 900_000, 900_001, math.MaxInt32} {
			p := s.unclaimedTxn(fmt.Sprint(timeout))
			p.claim(4, timeout)
			p.describe()
		}
		p := s.newTxn("x")
		p.named("").claim(4, txnTimeoutMillis)
		p.named("").claim(4, 0)
		p.withID(-1).claim(4, txnTimeoutMillis)
		p.withEpoch(-1).claim(4, txnTimeoutMillis)
		for version := range between(3, 5) {
			p.withID(p.id+1_000_000).claim(version, txnTimeoutMillis)
			p.withEpoch(1).claim(version, txnTimeoutMillis)
		}
		p.describe()
	})
}

func TestTxnClaimsWithAnEpoch(t *testing.T) {
	compare(t, func(s *scenario) {
		p := s.newTxn("x")
		p.claim(4, txnTimeoutMillis)
		p.claim(4, txnTimeoutMillis)
		for range 2 {
			p.withEpoch(-1).claim(4, 5000)
			p.describe()
		}
		p.withEpoch(-2).claim(4, txnTimeoutMillis)
		s.newTxn("x")
		p.claim(4, txnTimeoutMillis)
		p.named(s.name("forgotten")).claim(4, txnTimeoutMillis)
	})
}

// txnProtocols runs a case for each protocol. begin opens a transaction with one record.
func txnProtocols(s *scenario, body func(name string, begin func(*txnProducer, topic), endVersion int16)) {
	s.as("old", func() {
		body("old", func(p *txnProducer, t topic) {
			p.add(3, t, 0)
			p.write(oldProduce, t, 0, newBatch("a"))
		}, oldEndTxn)
	})
	s.as("v2", func() {
		body("v2", func(p *txnProducer, t topic) { p.write(v2Produce, t, 0, newBatch("a")) }, v2EndTxn)
	})
}

func TestTxnAClaimAbortsTheOpenTransaction(t *testing.T) {
	compare(t, func(s *scenario) {
		txnProtocols(s, func(name string, begin func(*txnProducer, topic), endVersion int16) {
			topic, old := s.createTopic(name, 1), s.newTxn(name)
			begin(old, topic)
			heir := s.newTxn(name)
			heir.describe()
			old.write(oldProduce, topic, 0, newBatch("late"))
			old.withEpoch(0).end(endVersion, commitTxn)
			old.withEpoch(0).end(endVersion, abortTxn)
			heir.claim(5, txnTimeoutMillis)
			old.withEpoch(0).claim(5, txnTimeoutMillis)
			begin(old, topic)
			old.end(endVersion, commitTxn)
			begin(heir, topic)
			heir.end(endVersion, commitTxn)
			s.observeStable(topic.at(0, 0))
		})
	})
}

func TestTxnAProducerRecoversByClaimingAgain(t *testing.T) {
	compare(t, func(s *scenario) {
		txnProtocols(s, func(name string, begin func(*txnProducer, topic), endVersion int16) {
			topic, p := s.createTopic(name, 1), s.newTxn(name)
			begin(p, topic)
			for range 3 {
				p.claim(5, txnTimeoutMillis)
				p.describe()
			}
			begin(p, topic)
			p.end(endVersion, commitTxn)
			p.withEpoch(-1).claim(5, txnTimeoutMillis)
			p.describe()
			s.observeStable(topic.at(0, 0))
		})
	})
}

func TestTxnAStaleClaimDuringATransaction(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, stale := s.createTopic("t", 1), s.newTxn("x")
		s.newTxn("x")
		p := s.newTxn("x")
		p.add(3, topic, 0)
		stale.withID(p.id+1_000_000).claim(5, txnTimeoutMillis)
		p.describe()
		stale.claim(5, txnTimeoutMillis)
		p.describe()
	})
}

func TestTxnAddPartitions(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		for version := range between(0, 5) {
			p := s.newTxn(fmt.Sprint(version))
			p.claim(5, txnTimeoutMillis)
			p.named(s.name("unknown")).add(version, topic, 0)
			p.named("").add(version, topic, 0)
			p.withID(p.id+1_000_000).add(version, topic, 0)
			p.withEpoch(-1).add(version, topic, 0, 1)
			p.withEpoch(1).add(version, topic, 0)
			p.add(version, topic, 0, 3, -1)
			p.add(version, s.missingTopic(), 0)
			p.describe()
			p.add(version, topic, 2, 0, 2)
			p.add(version, topic, 0)
			p.describe()
			p.end(oldEndTxn, abortTxn)
		}
	})
}

func TestTxnAddOddPartitions(t *testing.T) {
	compare(t, func(s *scenario) {
		empty := s.createTopic("t", 1)
		for _, version := range []int16{3, 4} {
			p := s.newTxn(fmt.Sprint(version))
			p.add(version, empty)
			p.describe()
			p.add(version, topic{name: "__consumer_offsets"}, 0)
			p.describe()
			p.end(oldEndTxn, commitTxn)
			p.describe()
		}
	})
}

func TestTxnVerifyPartitions(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 3)
		for version := range between(4, 5) {
			p, other := s.newTxn(fmt.Sprint("p", version)), s.newTxn(fmt.Sprint("other", version))
			p.addAsBroker(version, true, topic, 0)
			p.add(3, topic, 1)
			p.addAsBroker(version, true, topic, 0, 1)
			p.addAsBroker(version, true, topic, 1, 7)
			p.withEpoch(1).addAsBroker(version, true, topic, 1)
			p.withID(other.id).addAsBroker(version, true, topic, 1)
			p.named(s.name("unknown")).addAsBroker(version, true, topic, 1)
			send(s.conn, version, &kmsg.AddPartitionsToTxnRequest{Transactions: []kmsg.AddPartitionsToTxnRequestTransaction{
				p.brokersEntry(true, topic, 1), other.brokersEntry(false, topic, 2)}})
			other.describe()
			p.end(oldEndTxn, commitTxn)
			p.addAsBroker(version, true, topic, 1)
		}
	})
}

// Every request meets every state in which a transaction rests.
func TestTxnEndInEveryState(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, version := range []int16{oldEndTxn, v2EndTxn} {
			for _, state := range []string{"empty", "ongoing", "committed", "aborted"} {
				for _, delta := range []int16{0, -1, -2, 1} {
					for _, commit := range []bool{commitTxn, abortTxn} {
						name := fmt.Sprintf("v%d-%s%+d-%t", version, state, delta, commit)
						s.as(name, func() {
							p := txnInState(s, name, topic, state, version)
							p.withEpoch(delta).end(version, commit)
							p.describe()
						})
					}
				}
			}
		}
	})
}

func txnInState(s *scenario, name string, t topic, state string, endVersion int16) (p *txnProducer) {
	s.quietly(func() {
		for range 3 {
			p = s.newTxn(name)
		}
		if state != "empty" {
			p.add(endVersion-1, t, 0)
		}
		if state == "committed" || state == "aborted" {
			p.end(endVersion, state == "committed")
		}
	})
	return p
}

func TestTxnEndInEveryVersion(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 5) {
			topic, p := s.createTopic(fmt.Sprint(version), 2), s.newTxn(fmt.Sprint(version))
			for _, commit := range []bool{commitTxn, abortTxn} {
				p.add(3, topic, 0, 1)
				p.write(oldProduce, topic, 0, newBatch("a", "b"))
				p.named(s.name("unknown")).end(version, commit)
				p.named("").end(version, commit)
				p.withID(p.id+1_000_000).end(version, commit)
				p.withEpoch(1).end(version, commit)
				p.end(version, commit)
				p.describe()
			}
			s.observeStable(topic.at(0, 0))
			s.observeStable(topic.at(1, 0))
		}
	})
}

func TestTxnTimesOut(t *testing.T) {
	compare(t, func(s *scenario) {
		txnProtocols(s, func(name string, begin func(*txnProducer, topic), endVersion int16) {
			topic, p := s.createTopic(name, 1), s.unclaimedTxn(name)
			p.claim(5, 1)
			p.add(endVersion-1, topic, 0)
			s.await("the timeout", func() bool { return p.describe().State == "CompleteAbort" })
			p.describe()
			begin(p, topic)
			p.withEpoch(0).end(endVersion, commitTxn)
			p.withEpoch(0).end(endVersion, abortTxn)
			p.claim(5, txnTimeoutMillis)
			begin(p, topic)
			p.end(endVersion, commitTxn)
			s.observeStable(topic.at(0, 0))
		})
	})
}

// txnAtLastEpoch claims an id 32,767 times.
func txnAtLastEpoch(s *scenario, short string) (p *txnProducer) {
	s.quietly(func() {
		request := s.unclaimedTxn(short).claimRequest(txnTimeoutMillis)
		for range math.MaxInt16 - 1 {
			send(s.conn, 5, request)
		}
	})
	return s.newTxn(short)
}

func TestTxnEpochsRunOutOnAClaim(t *testing.T) {
	compare(t, func(s *scenario) {
		p := txnAtLastEpoch(s, "x")
		before := *p
		p.claim(5, txnTimeoutMillis)
		before.withEpoch(0).claim(5, txnTimeoutMillis)
		before.withEpoch(-1).claim(5, txnTimeoutMillis)
		p.describe()
	}, slow)
}

func TestTxnEpochsRunOutOnAnEnd(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), txnAtLastEpoch(s, "x")
		before := *p
		p.write(v2Produce, topic, 0, newBatch("a"))
		p.end(v2EndTxn, commitTxn)
		p.describe()
		before.withEpoch(0).end(v2EndTxn, commitTxn)
		before.withEpoch(0).end(v2EndTxn, abortTxn)
		before.write(v2Produce, topic, 0, newBatch("late"))
		p.write(v2Produce, topic, 0, newBatch("b"))
		p.end(v2EndTxn, abortTxn)
		s.observeStable(topic.at(0, 0))
	}, slow)
}

func TestTxnEpochsRunOutOnFencing(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), txnAtLastEpoch(s, "x")
		p.write(v2Produce, topic, 0, newBatch("a"))
		heir := s.newTxn("x")
		heir.describe()
		heir.claim(5, txnTimeoutMillis)
		p.end(v2EndTxn, commitTxn)
		s.observeStable(topic.at(0, 0))
	}, slow)
}
