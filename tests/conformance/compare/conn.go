// Raw connections, and the outcome of each request sent on one.

package compare

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// silence is how long nothing must arrive for expectSilence to record that nothing did.
	silence       = 300 * time.Millisecond
	maxReplyBytes = 256 << 20
	maxUnread     = 1024

	outcomeField  = "outcome"
	outcomeReply  = "reply"
	outcomeSilent = "silence"
	outcomeClosed = "closed"
)

// conn is a connection with no client logic at all: no negotiation, no retries.
type conn struct {
	// clientID goes into the header of each request. Nil sends null.
	clientID *string

	scenario *scenario
	socket   net.Conn
	frames   chan []byte // Closed when the connection is.
	lastSent int32
	lastRead int32
	replies  map[int32][]byte // By correlation id, which is cut off.
}

// dial opens another connection to broker 1.
func (s *scenario) dial() *conn { return s.dialBroker(1) }

func (s *scenario) dialBroker(id int32) *conn { return s.dialAddr(s.cluster.Addr(id)) }

func (s *scenario) dialAddr(addr string) *conn {
	socket, err := net.DialTimeout("tcp", addr, patience)
	s.must(err)
	c := &conn{clientID: new("compare"), scenario: s, socket: socket,
		frames: make(chan []byte, maxUnread), replies: map[int32][]byte{}}
	s.conns = append(s.conns, c)
	go c.readFrames()
	return c
}

func (c *conn) close() { c.socket.Close() }

func (c *conn) readFrames() {
	defer close(c.frames)
	for {
		var size uint32
		if binary.Read(c.socket, binary.BigEndian, &size) != nil || size > maxReplyBytes {
			return
		}
		frame := make([]byte, size)
		if _, err := io.ReadFull(c.socket, frame); err != nil {
			return
		}
		c.frames <- frame
	}
}

// write sends bytes as they are. A failure shows as a closed connection when a reply is awaited.
func (c *conn) write(data []byte) {
	_ = c.socket.SetWriteDeadline(time.Now().Add(patience))
	_, _ = c.socket.Write(data)
}

// receive returns the reply to one request. A reply to a later one means that there is none.
func (c *conn) receive(correlationID int32, limit time.Duration) (reply []byte, outcome string) {
	timeout := time.After(limit)
	for c.lastRead < correlationID {
		select {
		case frame, open := <-c.frames:
			if !open {
				return nil, outcomeClosed
			}
			id := int32(binary.BigEndian.Uint32(frame))
			if id <= c.lastRead || id > c.lastSent {
				c.scenario.abort("reply %d came after reply %d, of %d requests", id, c.lastRead, c.lastSent)
			}
			c.lastRead, c.replies[id] = id, frame[4:]
		case <-timeout:
			return nil, outcomeSilent
		}
	}
	if reply, found := c.replies[correlationID]; found {
		return reply, outcomeReply
	}
	return nil, outcomeSilent
}

// typedRequest lets the compiler infer the type of a reply from that of its request.
type typedRequest[Reply kmsg.Response] interface {
	kmsg.Request
	RequestWith(context.Context, kmsg.Requestor) (Reply, error)
}

// pending is a request in flight.
type pending[Reply kmsg.Response] struct {
	conn          *conn
	correlationID int32
	step          step
	newReply      func() kmsg.Response
}

// send sends a request and records its outcome. It returns nil if there was no reply.
func send[Reply kmsg.Response](c *conn, version int16, request typedRequest[Reply]) Reply {
	return start(c, version, request).wait()
}

// start sends a request and returns at once. Nothing is recorded until wait or expectSilence, so
// the order of steps is the scenario's and not the broker's. The request may be reused meanwhile.
func start[Reply kmsg.Response](c *conn, version int16, request typedRequest[Reply]) *pending[Reply] {
	p, frame := prepare(c, version, request)
	c.write(frame)
	return p
}

// prepare is start, but leaves it to the caller to write the frame, or to damage it first.
func prepare[Reply kmsg.Response](c *conn, version int16, request typedRequest[Reply]) (*pending[Reply], []byte) {
	request.SetVersion(version)
	c.lastSent++
	var options []kmsg.RequestFormatterOpt
	if c.clientID != nil {
		options = append(options, kmsg.FormatterClientID(*c.clientID))
	}
	key := request.Key()
	p := &pending[Reply]{
		conn:          c,
		correlationID: c.lastSent,
		step: step{api: kmsg.NameForKey(key), key: key, version: version,
			request: c.scenario.labels.summarize(request)},
		newReply: func() kmsg.Response {
			reply := kmsg.ResponseForKey(key)
			reply.SetVersion(version)
			return reply
		},
	}
	return p, kmsg.NewRequestFormatter(options...).AppendRequest(nil, request, c.lastSent)
}

// wait records the outcome of a request that should end in a reply or a closed connection.
func (p *pending[Reply]) wait() Reply { return p.settle(patience) }

// expectSilence records the outcome of a request that should have no reply yet. It may be followed
// by wait.
func (p *pending[Reply]) expectSilence() { p.settle(silence) }

// waitBriefly is wait for a request that only one of the brokers answers.
func (p *pending[Reply]) waitBriefly() Reply { return p.settle(10 * silence) }

// arrived reports, without recording or waiting long, whether wait would return at once.
func (p *pending[Reply]) arrived() bool {
	_, outcome := p.conn.receive(p.correlationID, time.Millisecond)
	return outcome != outcomeSilent
}

func (p *pending[Reply]) settle(limit time.Duration) (reply Reply) {
	frame, outcome := p.conn.receive(p.correlationID, limit)
	decoded := p.newReply()
	if outcome == outcomeReply {
		if err := decodeReply(decoded, frame); err != nil {
			outcome = fmt.Sprintf("malformed reply (%v)", err)
		} else {
			reply = decoded.(Reply)
		}
	}
	s, step := p.conn.scenario, p.step
	s.record(&step, func() []field {
		fields := []field{{path: outcomeField, value: outcome}}
		if outcome == outcomeReply {
			fields = append(fields, s.labels.flatten(decoded)...)
		}
		return fields
	})
	return reply
}

// decodeReply also demands that the reply encodes to the same bytes again, which shows up trailing
// bytes, a null where none is allowed, and tags that hold their default.
func decodeReply(reply kmsg.Response, frame []byte) error {
	if reply.Key() == kmsg.ApiVersions.Int16() {
		if bytes.HasPrefix(frame, kbin.AppendInt16(nil, kerr.UnsupportedVersion.Code)) {
			reply.SetVersion(0)
		}
	} else if reply.IsFlexible() {
		var noTags bool
		if frame, noTags = bytes.CutPrefix(frame, []byte{0}); !noTags {
			return fmt.Errorf("the header has tags")
		}
	}
	if err := reply.ReadFrom(frame); err != nil {
		return err
	}
	if again := reply.AppendTo(nil); !bytes.Equal(again, frame) {
		return fmt.Errorf("%.64x encodes again as %.64x", frame, again)
	}
	return nil
}
