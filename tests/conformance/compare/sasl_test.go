// SaslHandshake and SaslAuthenticate, and the users of SCRAM.

package compare

import (
	"context"
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

const annsPassword = "\x00ann\x00secret"

// probe shows whether the connection is served: its reply is the same on both brokers.
func (c *conn) probe() { send(c, 4, &kmsg.HeartbeatRequest{Group: "nobody's"}) }

func TestSaslOnAPlaintextListener(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 1) {
			s.conn.handshake(version, "PLAIN")
		}
		for version := range between(0, 2) {
			s.conn.authenticate(version, annsPassword)
		}
	})
}

func TestSaslPlain(t *testing.T) {
	compare(t, func(s *scenario) {
		for version := range between(0, 2) {
			c := s.dialSASL()
			c.handshake(1, "PLAIN")
			c.authenticate(version, annsPassword)
			c.probe()
		}
		for _, message := range []string{"ann" + annsPassword, "bob" + annsPassword, "\x00ann\x00other",
			"\x00cid\x00secret", "\x00\x00secret", "\x00ann\x00", "ann", annsPassword + "\x00", ""} {
			s.as(fmt.Sprintf("%q", message), func() {
				c := s.dialSASL()
				c.handshake(1, "PLAIN")
				c.authenticate(2, message)
				c.probe()
			})
		}
	}, on(secured))
}

func TestSaslWithBareMessages(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, message := range []string{annsPassword, "\x00ann\x00other"} {
			c := s.dialSASL()
			c.handshake(0, "PLAIN")
			c.write(append(binary.BigEndian.AppendUint32(nil, uint32(len(message))), message...))
			reply, isOpen := <-c.frames
			s.observe("BareReply", fmt.Sprint(reply, isOpen))
			c.probe()
		}
	}, on(secured))
}

func TestSaslOutOfOrder(t *testing.T) {
	compare(t, func(s *scenario) {
		versions := func(c *conn) {
			var reply *kmsg.ApiVersionsResponse
			s.quietly(func() { reply = send(c, 0, kmsg.NewPtrApiVersionsRequest()) })
			s.observe("IsAnswered", reply != nil)
		}
		for _, each := range []struct {
			name  string
			steps func(*conn)
		}{
			{"no handshake", func(*conn) {}},
			{"only versions", versions},
			{"versions twice", func(c *conn) { versions(c); versions(c) }},
			{"message first", func(c *conn) { c.authenticate(2, annsPassword) }},
			{"unknown mechanism", func(c *conn) { c.handshake(1, "SCRAM-SHA-512") }},
			{"mechanism in lower case", func(c *conn) { c.handshake(0, "plain") }},
			{"no message", func(c *conn) { c.handshake(1, "PLAIN"); c.probe() }},
			{"two handshakes", func(c *conn) { c.handshake(1, "PLAIN"); c.handshake(1, "PLAIN") }},
			{"large frame", func(c *conn) {
				c.handshake(1, "PLAIN")
				c.authenticate(2, string(make([]byte, 600_000)))
			}},
			{"message after the login", func(c *conn) {
				c.handshake(1, "PLAIN")
				c.authenticate(2, annsPassword)
				c.authenticate(2, annsPassword)
			}},
		} {
			s.as(each.name, func() {
				c := s.dialSASL()
				each.steps(c)
				c.probe()
			})
		}
	}, on(secured))
}

func TestSaslRenewal(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, again := range [][2]string{{"PLAIN", annsPassword}, {"PLAIN", "\x00bob\x00other"},
			{"PLAIN", "\x00ann\x00wrong"}, {"SCRAM-SHA-256", "n,,n=ann,r=abc"}} {
			s.as(fmt.Sprintf("%q", again), func() {
				c := s.dialSASL()
				c.handshake(1, "PLAIN")
				c.authenticate(2, annsPassword)
				c.handshake(1, again[0])
				c.authenticate(2, again[1])
				c.probe()
			})
		}
	}, on(secured))
}

func TestSaslTokens(t *testing.T) {
	const unsigned = `{"alg":"none"}`
	compare(t, func(s *scenario) {
		good := claimsOf("ann", time.Hour)
		for _, each := range [][2]string{
			{"good", tokenMessage(unsigned, good)},
			{"expired", tokenMessage(unsigned, claimsOf("ann", -time.Hour))},
			{"no subject", tokenMessage(unsigned, `{"exp":9999999999}`)},
			{"no expiry", tokenMessage(unsigned, `{"sub":"ann"}`)},
			{"issued later", tokenMessage(unsigned, `{"sub":"ann","iat":9999999998,"exp":9999999999}`)},
			{"signed", tokenMessage(`{"alg":"HS256"}`, good)},
			{"no JSON", tokenMessage(unsigned, "{")},
			{"as itself", "n,a=ann" + tokenMessage(unsigned, good)[2:]},
			{"as another", "n,a=bob" + tokenMessage(unsigned, good)[2:]},
			{"no token", "n,,\x01\x01"},
		} {
			s.as(each[0], func() {
				c := s.dialSASL()
				c.handshake(1, "OAUTHBEARER")
				if len(c.authenticate(0, each[1]).SASLAuthBytes) > 0 {
					c.authenticate(0, "\x01")
				}
				c.probe()
			})
		}
	}, on(secured))
}

// logInByScram records only errors, as the messages are random.
func logInByScram(s *scenario, user, password string) {
	c := s.dialSASL()
	c.handshake(1, "SCRAM-SHA-256")
	session, message, err := scram.Auth{User: user, Pass: password}.AsSha256Mechanism().
		Authenticate(context.Background(), "")
	s.must(err)
	for done := false; !done; {
		var reply *kmsg.SASLAuthenticateResponse
		s.quietly(func() { reply = c.authenticate(2, string(message)) })
		s.observe("Outcome", struct {
			ErrorCode int16
			Words     *string
		}{reply.ErrorCode, reply.ErrorMessage})
		if reply.ErrorCode != 0 {
			break
		}
		done, message, err = session.Challenge(reply.SASLAuthBytes)
		s.must(err)
	}
	c.probe()
}

func TestScramUsers(t *testing.T) {
	type (
		upsertion = kmsg.AlterUserSCRAMCredentialsRequestUpsertion
		deletion  = kmsg.AlterUserSCRAMCredentialsRequestDeletion
		request   = kmsg.AlterUserSCRAMCredentialsRequest
	)
	compare(t, func(s *scenario) {
		user := s.name("a=b,c")
		send(s.conn, 0, &request{Upsertions: []upsertion{scramUpsertion(user, "pencil")}})
		s.awaitUser(user, true)
		send(s.conn, 0, describeUsersRequest(user, s.name("nobody"), s.name("twice"), s.name("twice")))
		logInByScram(s, user, "pencil")
		logInByScram(s, user, "pen")
		logInByScram(s, s.name("nobody"), "pencil")

		odd := func(name string, change func(*upsertion)) upsertion {
			return changed(scramUpsertion(s.name(name), "x"), change)
		}
		send(s.conn, 0, &request{
			Deletions: []deletion{{Name: s.name("nobody"), Mechanism: 1}, {Name: user, Mechanism: 2}},
			Upsertions: []upsertion{
				odd("few", func(u *upsertion) { u.Iterations = 4095 }),
				odd("many", func(u *upsertion) { u.Iterations = 16385 }),
				odd("mechanism", func(u *upsertion) { u.Mechanism = 3 }),
				odd("twice", func(*upsertion) {}),
				odd("twice", func(u *upsertion) { u.Mechanism = 2 }),
				scramUpsertion("", "x"),
			}})
		send(s.conn, 0, &request{Deletions: []deletion{{Name: user, Mechanism: 1}}})
		s.awaitUser(user, false)
		logInByScram(s, user, "pencil")
	}, on(secured))
}
