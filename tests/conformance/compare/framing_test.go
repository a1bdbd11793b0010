// Frames, headers and the order of replies on a connection.

package compare

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// framed gives a frame whose body has been changed its right size again.
func framed(frame []byte) []byte {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	return frame
}

// sendDamaged sends a Metadata request on a new connection, after damage has had its frame.
func sendDamaged(s *scenario, version int16, damage func(frame []byte) []byte) {
	c := s.dial()
	c.clientID = nil
	p, frame := prepare(c, version, metadataRequest(s.name("t")))
	c.write(damage(frame))
	p.wait()
}

// Positions in a frame whose client id is null.
const (
	keyAt      = 4
	clientIDAt = 12
	bodyAt     = 14
)

func TestUnknownKeysAndVersionsCloseTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		const leaderAndISR, vote = 4, 52 // One was removed; the other is for controllers.
		for _, key := range []int16{-1, leaderAndISR, vote, 1000} {
			sendDamaged(s, 0, func(frame []byte) []byte {
				binary.BigEndian.PutUint16(frame[keyAt:], uint16(key))
				return frame
			})
		}
		send(s.dial(), 14, metadataRequest())
		send(s.dial(), -1, metadataRequest())
		send(s.conn, 12, metadataRequest())
	})
}

func TestVersionsThatKafka4DroppedCloseTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for version := range between(0, 2) {
			send(s.dial(), version, produceRequest(topic, 0, newBatch("a").encode()))
		}
		for version := range between(0, 3) {
			send(s.dial(), version, fetchRequest(topic.at(0, 0)))
		}
		for version := range between(0, 1) {
			send(s.dial(), version, createTopicsRequest(newTopic(s.name("new"), 1)))
			send(s.dial(), version, epochRequest(topic, 0, -1, 0))
		}
		send(s.dial(), 0, listOffsetsRequest(topic.at(0, latest)))
		send(s.dial(), 0, deleteTopicsRequest(topic.name))
		send(s.dial(), 0, describeConfigsRequest(topicResource(topic.name)))
		send(s.dial(), 0, kmsg.NewPtrDescribeLogDirsRequest())
		s.observeLog(topic, 0)
	})
}

func TestBadFrameSizesCloseTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		const socketRequestMaxBytes = 100 << 20
		for _, size := range []int32{0, 1, 7, -1, math.MinInt32, socketRequestMaxBytes + 1, math.MaxInt32} {
			sendDamaged(s, 12, func(frame []byte) []byte {
				binary.BigEndian.PutUint32(frame, uint32(size))
				return frame
			})
		}
		sendDamaged(s, 12, func([]byte) []byte { return []byte("GET / HTTP/1.1\r\n\r\n") })
		send(s.conn, 12, metadataRequest())
	})
}

func TestTruncatedBodiesCloseTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{4, 12} {
			for _, keep := range []int{clientIDAt, bodyAt, bodyAt + 2, bodyAt + 8} {
				sendDamaged(s, version, func(frame []byte) []byte { return framed(frame[:keep]) })
			}
			sendDamaged(s, version, func(frame []byte) []byte { return framed(frame[:len(frame)-1]) })
		}
	})
}

func TestImpossibleLengthsCloseTheConnection(t *testing.T) {
	compare(t, func(s *scenario) {
		overwrite := func(at int, data ...byte) func([]byte) []byte {
			return func(frame []byte) []byte {
				copy(frame[at:], data)
				return frame
			}
		}
		sendDamaged(s, 4, overwrite(clientIDAt, 0x7f, 0xff))
		sendDamaged(s, 4, overwrite(bodyAt, 0x7f, 0xff, 0xff, 0xff))    // The count of topics.
		sendDamaged(s, 0, overwrite(bodyAt, 0xff, 0xff, 0xff, 0xff))    // No null list in v0.
		sendDamaged(s, 4, overwrite(bodyAt+4, 0x7f, 0xff))              // The length of a name.
		sendDamaged(s, 4, overwrite(bodyAt+4, 0xff, 0xff))              // A null name.
		sendDamaged(s, 12, overwrite(bodyAt+1, 0xff, 0xff, 0xff, 0x7f)) // The count of topics.
		sendDamaged(s, 12, overwrite(bodyAt+1, bytes.Repeat([]byte{0x80}, 6)...))
	})
}

func TestBytesAfterTheBodyAreIgnored(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, version := range []int16{4, 12} {
			sendDamaged(s, version, func(frame []byte) []byte { return framed(append(frame, "extra"...)) })
		}
	})
}

func TestUnknownTagsAreIgnored(t *testing.T) {
	compare(t, func(s *scenario) {
		request := metadataRequest(s.name("t"))
		request.UnknownTags.Set(5, []byte("body"))
		request.UnknownTags.Set(300, nil)
		request.Topics[0].UnknownTags.Set(0, []byte("element"))
		send(s.conn, 12, request)
		sendDamaged(s, 12, func(frame []byte) []byte {
			return framed(slices.Replace(frame, bodyAt, bodyAt+1, 1, 7, 2, 'h', 'i'))
		})
	})
}

func TestAnyClientIDIsAccepted(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, id := range []*string{nil, new(""), new("ü \n\x00\xff"), new(strings.Repeat("x", math.MaxInt16))} {
			s.conn.clientID = id
			send(s.conn, 4, metadataRequest())
			send(s.conn, 12, metadataRequest())
		}
	})
}

func TestAFrameMayArriveInPieces(t *testing.T) {
	compare(t, func(s *scenario) {
		p, frame := prepare(s.conn, 12, metadataRequest(s.name("t")))
		s.conn.write(frame[:2])
		p.expectSilence()
		for i := 2; i < len(frame)-1; i++ {
			s.conn.write(frame[i : i+1])
		}
		p.expectSilence()
		s.conn.write(frame[len(frame)-1:])
		p.wait()
	})
}

func TestPipelinedRequestsActInOrder(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		var frames []byte
		var waits []func()
		for round := range int32(4) {
			for i := range int32(3) {
				p, frame := prepare(s.conn, 9, produceRequest(topic, (round+i)%3, newBatch("a", "b").encode()))
				frames, waits = append(frames, frame...), append(waits, func() { p.wait() })
			}
			p, frame := prepare(s.conn, 7, listOffsetsRequest(topic.at(0, latest), topic.at(1, latest)))
			frames, waits = append(frames, frame...), append(waits, func() { p.wait() })
		}
		s.conn.write(frames)
		for _, wait := range waits {
			wait()
		}
	})
}

func TestAWaitingRequestHoldsBackThoseAfterIt(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		c := s.dial()
		fetch := start(c, 12, longPoll(fetchRequest(topic.at(0, 0))))
		produce := start(c, 9, produceRequest(topic, 1, newBatch("behind").encode()))
		produce.expectSilence()
		s.listOffset(topic.at(1, latest))
		s.produce(topic, 0, newBatch("wake"))
		fetch.wait()
		produce.wait()
	})
}

func TestRequestsBeforeABadFrameAreAnswered(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		c := s.dial()
		good, goodFrame := prepare(c, 9, produceRequest(topic, 0, newBatch("kept").encode()))
		bad, badFrame := prepare(c, 14, metadataRequest())
		c.write(slices.Concat(goodFrame, badFrame))
		good.wait()
		bad.wait()
		s.observeLog(topic, 0)
	})
}
