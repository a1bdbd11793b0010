// What Kafka's transactions tool asks: lists and descriptions of transactions and producers.

package compare

import (
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestTxnListing(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		var ids []int64
		for _, state := range []string{"empty", "ongoing", "committed", "aborted"} {
			ids = append(ids, txnInState(s, state, topic, state, v2EndTxn).id)
		}
		made := time.Now()
		s.await("the transactions to have an age", func() bool { return time.Since(made) > 5*time.Millisecond })
		list := func(version int16, edit func(*kmsg.ListTransactionsRequest)) {
			request := kmsg.NewPtrListTransactionsRequest()
			edit(request)
			send(s.conn, version, request)
		}
		for version := range between(0, 2) {
			for _, states := range [][]string{nil, {"Ongoing", "CompleteAbort"}, {"ongoing", "Odd", "Odd"},
				{"Empty", "Odd"}, {"Dead", "PrepareEpochFence", "PrepareCommit", "PrepareAbort"}} {
				list(version, func(r *kmsg.ListTransactionsRequest) { r.StateFilters = states })
			}
			list(version, func(r *kmsg.ListTransactionsRequest) { r.ProducerIDFilters = []int64{ids[0], ids[2], -5} })
		}
		for _, duration := range []int64{-7, 0, 3_600_000} {
			list(1, func(r *kmsg.ListTransactionsRequest) { r.DurationFilterMillis = duration })
		}
		for _, pattern := range []string{"", "ongoing", ".*ongoing", ".*(?i)TED", ".*empty|.*aborted", "(", "*"} {
			list(2, func(r *kmsg.ListTransactionsRequest) { r.TransactionalIDPattern = &pattern })
		}
	})
}

func TestTxnDescribingSeveral(t *testing.T) {
	compare(t, func(s *scenario) {
		one, two, p := s.createTopic("one", 3), s.createTopic("two", 1), s.newTxn("x")
		p.add(3, one, 2, 0)
		p.add(3, two, 0)
		send(s.conn, 0, &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{p.name, s.name("unknown"), "", p.name}})
		send(s.conn, 0, &kmsg.DescribeTransactionsRequest{})
	})
}

func TestTxnDescribeProducers(t *testing.T) {
	compare(t, func(s *scenario) {
		known, open, ended := s.createTopic("t", 2), s.newTxn("open"), s.newTxn("ended")
		s.produce(known, 0, newBatch("plain"))
		s.produce(known, 0, newBatch("a", "b").from(newProducerID(s), 3, 0))
		open.write(v2Produce, known, 0, newBatch("a", "b", "c"))
		ended.add(3, known, 0, 1)
		ended.write(oldProduce, known, 0, newBatch("a"))
		s.describeProducers(known, 0, 1, 2, -1)
		ended.end(oldEndTxn, commitTxn)
		open.end(v2EndTxn, abortTxn)
		s.describeProducers(known, 0, 1)
		s.describeProducers(known)
		s.describeProducers(s.missingTopic(), 0)
		s.describeProducers(topic{name: "not a name"}, 0)
	})
}
