// A transactional producer that sends one raw request at a time.

package compare

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	txnTimeoutMillis = 600_000

	commitTxn = true
	abortTxn  = false

	// The last versions of the old protocol, and the first of transactions v2.
	oldProduce, v2Produce = 11, 12
	oldEndTxn, v2EndTxn   = 4, 5
)

// txnProducer records every request that it sends. Its copies share their sequences.
type txnProducer struct {
	s         *scenario
	name      string
	id        int64
	epoch     int16
	sequences map[txnStream]int32
}

type txnStream struct {
	at    position
	id    int64
	epoch int16
}

// unclaimedTxn has no producer id yet.
func (s *scenario) unclaimedTxn(short string) *txnProducer {
	return &txnProducer{s: s, name: s.name(short), id: -1, epoch: -1, sequences: map[txnStream]int32{}}
}

func (s *scenario) newTxn(short string) *txnProducer {
	p := s.unclaimedTxn(short)
	p.claim(5, txnTimeoutMillis)
	return p
}

// withEpoch returns a copy whose epoch is off by delta.
func (p txnProducer) withEpoch(delta int16) *txnProducer {
	p.epoch += delta
	return &p
}

// withID returns a copy with another producer id.
func (p txnProducer) withID(id int64) *txnProducer {
	p.id = id
	return &p
}

// named returns a copy with another transactional id, taken as it is.
func (p txnProducer) named(name string) *txnProducer {
	p.name = name
	return &p
}

func (p *txnProducer) claimRequest(timeoutMillis int32) *kmsg.InitProducerIDRequest {
	return &kmsg.InitProducerIDRequest{TransactionalID: &p.name, TransactionTimeoutMillis: timeoutMillis,
		ProducerID: p.id, ProducerEpoch: p.epoch}
}

// claim sends InitProducerId, and takes on what it is given.
func (p *txnProducer) claim(version int16, timeoutMillis int32) {
	if reply := send(p.s.conn, version, p.claimRequest(timeoutMillis)); reply.ErrorCode == 0 {
		p.id, p.epoch = reply.ProducerID, reply.ProducerEpoch
	}
	p.settle()
}

func (p *txnProducer) add(version int16, t topic, partitions ...int32) {
	if version >= 4 {
		p.addAsBroker(version, false, t, partitions...)
		return
	}
	send(p.s.conn, version, &kmsg.AddPartitionsToTxnRequest{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch,
		Topics: []kmsg.AddPartitionsToTxnRequestTopic{{Topic: t.name, Partitions: partitions}}})
}

func (p *txnProducer) brokersEntry(verifyOnly bool, t topic, partitions ...int32) kmsg.AddPartitionsToTxnRequestTransaction {
	return kmsg.AddPartitionsToTxnRequestTransaction{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, VerifyOnly: verifyOnly,
		Topics: []kmsg.AddPartitionsToTxnRequestTransactionTopic{{Topic: t.name, Partitions: partitions}}}
}

func (p *txnProducer) addAsBroker(version int16, verifyOnly bool, t topic, partitions ...int32) {
	send(p.s.conn, version, &kmsg.AddPartitionsToTxnRequest{
		Transactions: []kmsg.AddPartitionsToTxnRequestTransaction{p.brokersEntry(verifyOnly, t, partitions...)}})
}

func (p *txnProducer) addOffsets(version int16, group string) {
	send(p.s.conn, version, &kmsg.AddOffsetsToTxnRequest{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Group: group})
}

// write produces a batch with the next sequence.
func (p *txnProducer) write(version int16, t topic, partition int32, b *batch) {
	stream := txnStream{t.at(partition, 0), p.id, p.epoch}
	request := produceRequest(t, partition, b.from(p.id, p.epoch, p.sequences[stream]).with(flagTransactional).encode())
	request.TransactionID = &p.name
	if send(p.s.conn, version, request).Topics[0].Partitions[0].ErrorCode == 0 {
		p.sequences[stream] += b.NumRecords
	}
}

// offsetsRequest commits from outside the group.
func (p *txnProducer) offsetsRequest(group string, positions ...position) *kmsg.TxnOffsetCommitRequest {
	request := &kmsg.TxnOffsetCommitRequest{TransactionalID: p.name, Group: group,
		ProducerID: p.id, ProducerEpoch: p.epoch, Generation: -1}
	for i, at := range positions {
		if i == 0 || at.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.TxnOffsetCommitRequestTopic{Topic: at.topic.name, TopicID: at.topic.id})
		}
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions, kmsg.TxnOffsetCommitRequestTopicPartition{
			Partition: at.partition, Offset: at.offset, LeaderEpoch: 3, Metadata: new("note")})
	}
	return request
}

// end sends EndTxn, takes on the epoch that it is given, and waits for the markers.
func (p *txnProducer) end(version int16, commit bool) {
	reply := send(p.s.conn, version, &kmsg.EndTxnRequest{
		TransactionalID: p.name, ProducerID: p.id, ProducerEpoch: p.epoch, Commit: commit})
	if reply.ErrorCode == 0 && version >= v2EndTxn {
		p.id, p.epoch = reply.ProducerID, reply.ProducerEpoch
	}
	p.settle()
}

func (p *txnProducer) describe() kmsg.DescribeTransactionsResponseTransactionState {
	return send(p.s.conn, 0, &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{p.name}}).TransactionStates[0]
}

// settle waits until no end is under way.
func (p *txnProducer) settle() {
	p.s.await("the markers of "+p.name, func() bool { return !strings.HasPrefix(p.describe().State, "Prepare") })
}

// committedOnly turns a fetch into one of read_committed.
func committedOnly(request *kmsg.FetchRequest) *kmsg.FetchRequest {
	request.IsolationLevel = 1
	return request
}

// observeStable records what a read_committed consumer gets from a position.
func (s *scenario) observeStable(from position) {
	send(s.conn, 12, committedOnly(fetchRequest(from)))
	request := listOffsetsRequest(from.topic.at(from.partition, latest))
	request.IsolationLevel = 1
	send(s.conn, 7, request)
}

func (s *scenario) describeProducers(t topic, partitions ...int32) {
	send(s.conn, 0, &kmsg.DescribeProducersRequest{
		Topics: []kmsg.DescribeProducersRequestTopic{{Topic: t.name, Partitions: partitions}}})
}
