// Topics and records for scenarios to work with.

package compare

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// requestTimeoutMillis is for the timeout fields of requests that should succeed.
	requestTimeoutMillis = 30000
	// plentyOfBytes is a fetch limit that is never reached.
	plentyOfBytes = 16 << 20

	latest   = -1
	earliest = -2
)

// topic has both a name and an id, so that one request serves every version.
type topic struct {
	name string
	id   [16]byte
}

// missingTopic does not exist under its name or its id.
func (s *scenario) missingTopic() topic { return topic{s.name("missing"), [16]byte{0: 7, 15: 7}} }

// newTopic describes a topic for CreateTopics. A config is "key=value", or "key" for a null value.
func newTopic(name string, partitions int32, configs ...string) kmsg.CreateTopicsRequestTopic {
	described := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: partitions, ReplicationFactor: 1}
	for _, config := range configs {
		key, value := splitConfig(config)
		described.Configs = append(described.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: value})
	}
	return described
}

func splitConfig(config string) (string, *string) {
	if key, value, found := strings.Cut(config, "="); found {
		return key, &value
	}
	return config, nil
}

func createTopicsRequest(topics ...kmsg.CreateTopicsRequestTopic) *kmsg.CreateTopicsRequest {
	return &kmsg.CreateTopicsRequest{Topics: topics, TimeoutMillis: requestTimeoutMillis}
}

// createTopic creates s.name(short) and waits until it serves. It records nothing.
func (s *scenario) createTopic(short string, partitions int32, configs ...string) topic {
	return s.createTopicAs(newTopic(s.name(short), partitions, configs...))
}

func (s *scenario) createTopicAs(described kmsg.CreateTopicsRequestTopic) topic {
	s.quietly(func() {
		created := send(s.conn, 4, createTopicsRequest(described)).Topics[0]
		if created.ErrorCode != 0 {
			s.abort("creating %s: %s", described.Topic, errorName(created.ErrorCode))
		}
	})
	return s.awaitTopic(described.Topic, max(described.NumPartitions, int32(len(described.ReplicaAssignment))))
}

// metadataRequest asks for topics by name, and creates none.
func metadataRequest(names ...string) *kmsg.MetadataRequest {
	request := &kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{}}
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	return request
}

// awaitTopic waits until a topic has at least so many partitions, and their leaders serve them.
func (s *scenario) awaitTopic(name string, partitions int32) topic {
	var found kmsg.MetadataResponseTopic
	s.await("topic "+name, func() bool {
		found = send(s.conn, 12, metadataRequest(name)).Topics[0]
		return found.ErrorCode == 0 && len(found.Partitions) >= int(partitions)
	})
	ready := topic{name, found.TopicID}
	s.labels.addTopic(name, ready.id)
	for _, partition := range found.Partitions {
		leader := s.conn
		if s.brokers > 1 {
			leader = s.dialBroker(partition.Leader)
		}
		s.await("the leader of "+name, func() bool {
			reply := send(leader, 7, listOffsetsRequest(ready.at(partition.Partition, latest)))
			return reply.Topics[0].Partitions[0].ErrorCode == 0
		})
	}
	return ready
}

// deleteTopic deletes a topic and waits until it is gone. It records nothing.
func (s *scenario) deleteTopic(t topic) {
	s.quietly(func() {
		send(s.conn, 5, &kmsg.DeleteTopicsRequest{TopicNames: []string{t.name}, TimeoutMillis: requestTimeoutMillis})
	})
	s.awaitTopicGone(t)
}

func (s *scenario) awaitTopicGone(t topic) {
	s.await("the end of topic "+t.name, func() bool {
		return send(s.conn, 12, metadataRequest(t.name)).Topics[0].ErrorCode != 0 &&
			send(s.conn, 7, listOffsetsRequest(t.at(0, latest))).Topics[0].Partitions[0].ErrorCode != 0
	})
}

// position is an offset in a partition, or for ListOffsets a timestamp.
type position struct {
	topic     topic
	partition int32
	offset    int64
}

func (t topic) at(partition int32, offset int64) position { return position{t, partition, offset} }

// produceRequest sends one partition's records with acks=all.
func produceRequest(t topic, partition int32, records []byte) *kmsg.ProduceRequest {
	return &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: requestTimeoutMillis,
		Topics: []kmsg.ProduceRequestTopic{{Topic: t.name, TopicID: t.id,
			Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: partition, Records: records}}}}}
}

// produce sends a batch outside any transaction and records the reply.
func (s *scenario) produce(t topic, partition int32, b *batch) *kmsg.ProduceResponse {
	return send(s.conn, s.produceVersion, produceRequest(t, partition, b.encode()))
}

// fill appends batches without recording, and fails if one is refused.
func (s *scenario) fill(t topic, partition int32, batches ...*batch) {
	s.quietly(func() {
		for _, b := range batches {
			if code := s.produce(t, partition, b).Topics[0].Partitions[0].ErrorCode; code != 0 {
				s.abort("filling %s: %s", t.name, errorName(code))
			}
		}
	})
}

// fetchRequest reads without a session and without waiting.
func fetchRequest(positions ...position) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID, request.SessionEpoch, request.MaxBytes = -1, -1, plentyOfBytes
	for i, p := range positions {
		if i == 0 || p.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: p.topic.name, TopicID: p.topic.id})
		}
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = p.partition, p.offset, plentyOfBytes
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions, partition)
	}
	return request
}

// longPoll makes a fetch wait for data for longer than a scenario waits for a reply.
func longPoll(request *kmsg.FetchRequest) *kmsg.FetchRequest {
	request.MinBytes, request.MaxWaitMillis = 1, int32(2*patience.Milliseconds())
	return request
}

// fetch reads from one position and records the reply.
func (s *scenario) fetch(from position) *kmsg.FetchResponse {
	return send(s.conn, 12, fetchRequest(from))
}

func listOffsetsRequest(positions ...position) *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.TimeoutMillis = -1, requestTimeoutMillis
	for i, p := range positions {
		if i == 0 || p.topic != positions[i-1].topic {
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.topic.name})
		}
		partition := kmsg.NewListOffsetsRequestTopicPartition()
		partition.Partition, partition.Timestamp = p.partition, p.offset
		last := &request.Topics[len(request.Topics)-1]
		last.Partitions = append(last.Partitions, partition)
	}
	return request
}

// listOffset looks up one timestamp, earliest or latest, and records the reply.
func (s *scenario) listOffset(at position) int64 {
	return send(s.conn, 7, listOffsetsRequest(at)).Topics[0].Partitions[0].Offset
}

// readLog returns the batches from a partition's start to its high watermark, without recording.
// It reads on because a fetch may stop at the end of a segment.
func (s *scenario) readLog(t topic, partition int32) (batches []fetchedBatch) {
	s.quietly(func() {
		next := s.listOffset(t.at(partition, earliest))
		for {
			more := readBatches(s.fetch(t.at(partition, next)).Topics[0].Partitions[0].RecordBatches)
			if len(more) == 0 {
				return
			}
			batches = append(batches, more...)
			next = more[len(more)-1].LastOffset + 1
		}
	})
	return batches
}

// observeLog records all that readLog returns, with the log's start and end.
func (s *scenario) observeLog(t topic, partition int32) {
	s.listOffset(t.at(partition, earliest))
	s.listOffset(t.at(partition, latest))
	batches := s.readLog(t, partition)
	s.record(&step{api: "Log", version: noVersion}, func() []field {
		f := flattener{labels: s.labels}
		f.addBatches("Batches", batches)
		return f.fields
	})
}
