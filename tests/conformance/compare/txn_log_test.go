// What transactions do to a log: writes, markers, the last stable offset and aborted lists.

package compare

import (
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka verifies the writes that arrive together in one request, and words all its refusals for the
// version of one of them. So this runs alone.
func TestTxnWritesToAPartitionThatWasNotAdded(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(3, 13) {
			topic, p := s.createTopic(fmt.Sprint(version), 2), s.newTxn(fmt.Sprint(version))
			p.write(version, topic, 0, newBatch("before any"))
			p.add(3, topic, 0)
			p.write(version, topic, 0, newBatch("added"))
			p.write(version, topic, 1, newBatch("not added"))
			p.describe()
			p.end(oldEndTxn, commitTxn)
			p.write(version, topic, 0, newBatch("after the end"))
			p.describe()
		}
	}, alone)
}

func TestTxnWritesByTheWrongProducer(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{9, oldProduce, v2Produce} {
			topic, p := s.createTopic(fmt.Sprint(version), 2), s.newTxn(fmt.Sprint(version))
			p.claim(5, txnTimeoutMillis)
			p.add(3, topic, 0, 1)
			for _, partition := range []int32{0, 1} {
				if partition == 1 { // The coordinator is not asked again once a transaction has written.
					p.write(version, topic, partition, newBatch("right"))
				}
				p.named(s.name("unknown")).write(version, topic, partition, newBatch("misnamed"))
				p.withEpoch(-1).write(version, topic, partition, newBatch("older"))
				p.withEpoch(1).write(version, topic, partition, newBatch("newer"))
				p.withID(p.id+1_000_000).write(version, topic, partition, newBatch("stranger"))
			}
			s.as("nameless", func() {
				nameless := newBatch("a").from(newProducerID(s), 0, 0).with(flagTransactional)
				send(s.conn, version, produceRequest(topic, 0, nameless.encode()))
			})
			p.write(version, s.missingTopic(), 0, newBatch("nowhere"))
			p.write(version, topic, 2, newBatch("nowhere"))
			p.describe()
			s.observeLog(topic, 0)
			s.observeLog(topic, 1)
		}
	})
}

func TestTxnPlainBatchDuringATransaction(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), s.newTxn("x")
		p.add(3, topic, 0)
		p.write(oldProduce, topic, 0, newBatch("a"))
		s.produce(topic, 0, newBatch("plain").from(p.id, p.epoch, 1))
		p.end(oldEndTxn, commitTxn)
		s.produce(topic, 0, newBatch("plain").from(p.id, p.epoch, 1))
		s.observeLog(topic, 0)
	})
}

func TestTxnSequences(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{oldProduce, v2Produce} {
			topic, p := s.createTopic(fmt.Sprint(version), 1), s.newTxn(fmt.Sprint(version))
			writeAt := func(sequences ...int32) {
				p.add(3, topic, 0)
				for _, sequence := range sequences {
					p.sequences[txnStream{topic.at(0, 0), p.id, p.epoch}] = sequence
					p.write(version, topic, 0, newBatch("a"))
				}
			}
			s.fill(topic, 0, newBatch("first"))
			writeAt(5, 0, 0, 9)
			p.end(oldEndTxn, commitTxn)
			writeAt(9, 6, 1)
			p.end(v2EndTxn, commitTxn)
			writeAt(2, 7, 0)
			s.observeLog(topic, 0)
		}
	})
}

func TestTxnAfterAFirstBatchWithTooLowASequence(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), s.newTxn("x")
		p.add(3, topic, 0)
		p.write(oldProduce, topic, 0, newBatch("a", "b"))
		p.end(oldEndTxn, commitTxn)
		p.add(3, topic, 0)
		for _, sequence := range []int32{1, 2} {
			p.sequences[txnStream{topic.at(0, 0), p.id, p.epoch}] = sequence
			s.as(fmt.Sprint(sequence), func() { p.write(oldProduce, topic, 0, newBatch("c")) })
		}
	})
}

func TestTxnTheOldestOpenOneHoldsBackTheRest(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, older, newer := s.createTopic("t", 1), s.newTxn("older"), s.newTxn("newer")
		s.fill(topic, 0, newBatch("before").at(t0))
		older.write(v2Produce, topic, 0, newBatch("older").at(t0+10))
		s.fill(topic, 0, newBatch("between").at(t0+20))
		newer.write(v2Produce, topic, 0, newBatch("newer").at(t0+30))
		for offset := range int64(6) {
			s.observeStable(topic.at(0, offset))
		}
		for _, timestamp := range []int64{t0, t0 + 10, t0 + 20, -3, earliest} {
			request := listOffsetsRequest(topic.at(0, timestamp))
			request.IsolationLevel = 1
			send(s.conn, 7, request)
		}
		s.fetch(topic.at(0, 0))
		older.end(v2EndTxn, abortTxn)
		s.observeStable(topic.at(0, 0))
		newer.end(v2EndTxn, commitTxn)
		for version := range between(4, 18) {
			send(s.conn, version, committedOnly(fetchRequest(topic.at(0, 1))))
		}
	})
}

func TestTxnAbortedLists(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, segmented := range []bool{false, true} {
			name := fmt.Sprint(segmented)
			topic := newUncleaned(s, name)
			long, short := s.newTxn("long"+name), s.newTxn("short"+name)
			for i := range int64(3) {
				if segmented {
					s.fill(topic, 0, roller(i))
				}
				long.write(v2Produce, topic, 0, newBatch("long"))
				short.write(v2Produce, topic, 0, newBatch("short", "short"))
				short.end(v2EndTxn, i == 1)
			}
			long.end(v2EndTxn, abortTxn)
			for offset := range s.listOffset(topic.at(0, latest)) {
				s.observe("Aborted", txnAbortedAround(s, topic.at(0, offset)))
				if !segmented {
					s.observeStable(topic.at(0, offset))
				}
			}
		}
	})
}

// txnAbortedAround fetches one batch, and returns the aborted transactions that had begun by its
// end. A broker may list later ones too, and Kafka does, as far as its sparse index takes it.
func txnAbortedAround(s *scenario, at position) (aborted []kmsg.FetchResponseTopicPartitionAbortedTransaction) {
	s.quietly(func() {
		got := send(s.conn, 12, committedOnly(limited(1, 1, fetchRequest(at)))).Topics[0].Partitions[0]
		for _, entry := range got.AbortedTransactions {
			if entry.FirstOffset <= readBatches(got.RecordBatches)[0].LastOffset {
				aborted = append(aborted, entry)
			}
		}
	})
	return aborted
}

func TestTxnEndWakesFetches(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, commit := range []bool{commitTxn, abortTxn} {
			topic, p := s.createTopic(fmt.Sprint(commit), 1), s.newTxn(fmt.Sprint(commit))
			waiting := start(s.dial(), 12, committedOnly(longPoll(fetchRequest(topic.at(0, 0)))))
			p.write(v2Produce, topic, 0, newBatch("a"))
			waiting.expectSilence()
			p.end(v2EndTxn, commit)
			waiting.wait()
		}
	})
}

func TestTxnMarkersFollowTheTopicsName(t *testing.T) {
	compare(t, func(s *scenario) {
		deleted, replaced, kept := s.createTopic("deleted", 1), s.createTopic("replaced", 1), s.createTopic("kept", 1)
		p := s.newTxn("x")
		for _, topic := range []topic{deleted, replaced, kept} {
			p.write(v2Produce, topic, 0, newBatch("a"))
		}
		s.deleteTopic(deleted)
		s.deleteTopic(replaced)
		replaced = s.createTopic("replaced", 1)
		p.describe()
		p.end(v2EndTxn, commitTxn)
		p.describe()
		s.observeStable(replaced.at(0, 0))
		s.observeStable(kept.at(0, 0))
	})
}

func TestTxnDeleteRecordsInsideAnOpenOne(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), s.newTxn("x")
		for range 3 {
			p.write(v2Produce, topic, 0, newBatch("a"))
		}
		send(s.conn, 2, deleteRecordsRequest(topic.at(0, 2)))
		s.observeStable(topic.at(0, 2))
		s.describeProducers(topic, 0)
		p.end(v2EndTxn, abortTxn)
		s.observeStable(topic.at(0, 2))
	})
}

func TestTxnRetentionDoesNotSpareAnOpenOne(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := newUncleaned(s, "t"), s.newTxn("x")
		p.write(v2Produce, topic, 0, newBatch("old"))
		p.write(v2Produce, topic, 0, roller(55))
		s.setConfigs(topic, "retention.ms=3600000")
		s.await("retention", func() bool { return s.listOffset(topic.at(0, earliest)) == 1 })
		s.observeStable(topic.at(0, 1))
		p.end(v2EndTxn, abortTxn)
		s.observeStable(topic.at(0, 1))
	})
}

func TestTxnCompaction(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p, open := s.createTopic("t", 1, "segment.ms=1"), s.newTxn("x"), s.newTxn("open")
		// Markers bear the broker's time, so only a batch from the future starts a segment after one.
		roll := func(minutes int64) { s.fill(topic, 0, newBatch(fmt.Sprint(minutes, "=x")).at(t0+(120+minutes)*60_000)) }
		p.write(v2Produce, topic, 0, newBatch("a=committed", "b=committed"))
		p.end(v2EndTxn, commitTxn)
		p.write(v2Produce, topic, 0, newBatch("a=aborted"))
		p.end(v2EndTxn, abortTxn)
		s.fill(topic, 0, newBatch("b=plain"))
		roll(30)
		open.write(v2Produce, topic, 0, newBatch("a=open"))
		s.fill(topic, 0, newBatch("b=behind the open one"))
		roll(40)
		compactEagerly(s, topic)
		awaitRemoval(s, topic, 3)
		awaitCleaner(s)
		s.observe("Survivors", txnSurvivors(s, topic))

		open.end(v2EndTxn, commitTxn)
		roll(50)
		awaitRemoval(s, topic, 5)
		s.observe("Survivors", txnSurvivors(s, topic))
	})
}

// txnSurvivors lists the offsets of a log's records and markers.
func txnSurvivors(s *scenario, t topic) (offsets []int64) {
	for _, b := range s.readLog(t, 0) {
		for _, record := range b.records {
			offsets = append(offsets, record.offset)
		}
	}
	return offsets
}

func txnMarkers(p *txnProducer, commit bool, coordinatorEpoch int32, t topic, partitions ...int32) *kmsg.WriteTxnMarkersRequest {
	return &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{{
		ProducerID: p.id, ProducerEpoch: p.epoch, Committed: commit, CoordinatorEpoch: coordinatorEpoch,
		Topics: []kmsg.WriteTxnMarkersRequestMarkerTopic{{Topic: t.name, Partitions: partitions}}}}}
}

func TestTxnMarkersFromATool(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(1, 2) {
			topic, p := s.createTopic(fmt.Sprint(version), 2), s.newTxn(fmt.Sprint(version))
			p.claim(5, txnTimeoutMillis)
			p.write(v2Produce, topic, 0, newBatch("a"))
			send(s.conn, version, txnMarkers(p.withEpoch(-1), abortTxn, 5, topic, 0))
			send(s.conn, version, txnMarkers(p, abortTxn, 5, topic, 0, 1, 2))
			send(s.conn, version, txnMarkers(p, abortTxn, 4, topic, 0))
			send(s.conn, version, txnMarkers(p, commitTxn, 5, topic, 0))
			send(s.conn, version, txnMarkers(p, commitTxn, 5, s.missingTopic(), 0))
			send(s.conn, version, &kmsg.WriteTxnMarkersRequest{})
			s.describeProducers(topic, 0, 1)
			s.observeStable(topic.at(0, 0))
			s.observeStable(topic.at(1, 0))
		}
	})
}

func TestTxnMarkersOfV2MustRaiseTheEpoch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), s.newTxn("x")
		p.write(v2Produce, topic, 0, newBatch("a"))
		for _, delta := range []int16{0, 1, 1} {
			request := txnMarkers(p.withEpoch(delta), commitTxn, 0, topic, 0)
			request.Markers[0].TransactionVersion = 2
			send(s.conn, 2, request)
		}
		s.observeStable(topic.at(0, 0))
	})
}

func TestTxnMarkersInTheVersionThatKafka4Dropped(t *testing.T) {
	compareWithKafka3(t, func(s *scenario) {
		topic, p := s.createTopic("t", 1), s.newTxn("x")
		p.add(3, topic, 0)
		p.write(oldProduce, topic, 0, newBatch("a"))
		send(s.conn, 0, txnMarkers(p, abortTxn, 5, topic, 0, 1))
		send(s.conn, 0, txnMarkers(p, abortTxn, 4, topic, 0))
		s.observeStable(topic.at(0, 0))
	})
}
