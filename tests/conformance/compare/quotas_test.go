// DescribeClientQuotas and AlterClientQuotas, and being throttled.

package compare

import (
	"math"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type (
	quotaPart      = kmsg.AlterClientQuotasRequestEntryEntity
	quotaOp        = kmsg.AlterClientQuotasRequestEntryOp
	quotaComponent = kmsg.DescribeClientQuotasRequestComponent
)

func alterQuotasRequest(entity []quotaPart, ops ...quotaOp) *kmsg.AlterClientQuotasRequest {
	return &kmsg.AlterClientQuotasRequest{Entries: []kmsg.AlterClientQuotasRequestEntry{{Entity: entity, Ops: ops}}}
}

func quotasOf(user string, more ...quotaComponent) *kmsg.DescribeClientQuotasRequest {
	return &kmsg.DescribeClientQuotasRequest{Components: append(more, quotaComponent{EntityType: "user", Match: &user})}
}

func (s *scenario) awaitQuotas(user string, entities int) {
	s.await("quotas", func() bool { return len(send(s.conn, 1, quotasOf(user)).Entries) == entities })
}

// limit gives a user of this scenario's own its one quota, and waits until that holds.
func (s *scenario) limit(short, key string, value float64) {
	send(s.conn, 1, alterQuotasRequest([]quotaPart{{Type: "user", Name: new(s.name(short))}},
		quotaOp{Key: key, Value: value}))
	s.awaitQuotas(s.name(short), 1)
	s.awaitChanges()
}

// roughly counts a pause in units of 100 s, which the time that a scenario takes does not change.
func roughly(pauseMillis int32) int64 { return int64(math.Round(float64(pauseMillis) / 100_000)) }

func TestQuotasAreStored(t *testing.T) {
	compare(t, func(s *scenario) {
		user := s.name("u")
		alone := []quotaPart{{Type: "user", Name: &user}}
		rate := quotaOp{Key: "producer_byte_rate", Value: 1e6}
		send(s.conn, 0, alterQuotasRequest(alone, rate, quotaOp{Key: "request_percentage", Value: 12.5}))
		send(s.conn, 1, alterQuotasRequest(append(alone, quotaPart{Type: "client-id"}), rate))
		send(s.conn, 1, changed(alterQuotasRequest(append(alone, quotaPart{Type: "client-id", Name: new("dry")}), rate),
			func(r **kmsg.AlterClientQuotasRequest) { (*r).ValidateOnly = true }))
		send(s.conn, 1, alterQuotasRequest(append(alone, quotaPart{Type: "client-id", Name: new("c")}),
			quotaOp{Key: "consumer_byte_rate", Value: 2e6}))
		s.awaitQuotas(user, 3)

		send(s.conn, 0, quotasOf(user))
		send(s.conn, 1, changed(quotasOf(user), func(r **kmsg.DescribeClientQuotasRequest) { (*r).Strict = true }))
		for _, component := range []quotaComponent{
			{EntityType: "client-id", Match: new("c")}, {EntityType: "client-id", Match: new("d")},
			{EntityType: "client-id", MatchType: 1}, {EntityType: "client-id", MatchType: 2},
			{EntityType: "client-id"}, {EntityType: "client-id", MatchType: 1, Match: new("c")},
			{EntityType: "client-id", MatchType: 3}, {EntityType: "user", MatchType: 2},
			{EntityType: "ip", MatchType: 2}, {EntityType: "group", MatchType: 2}, {MatchType: 2},
		} {
			send(s.conn, 1, quotasOf(user, component))
		}
		send(s.conn, 1, alterQuotasRequest(alone, quotaOp{Key: rate.Key, Remove: true},
			quotaOp{Key: "request_percentage", Remove: true}))
		s.awaitQuotas(user, 2)
	})
}

func TestQuotasThatAreRefused(t *testing.T) {
	compare(t, func(s *scenario) {
		user := quotaPart{Type: "user", Name: new(s.name("u"))}
		ip := quotaPart{Type: "ip", Name: new("192.0.2.1")}
		rate := quotaOp{Key: "producer_byte_rate", Value: 1e6}
		for _, entity := range [][]quotaPart{{}, {user, ip}, {{Type: "group"}},
			{{Type: "user", Name: new("")}}, {ip}} {
			send(s.conn, 1, alterQuotasRequest(entity, rate))
		}
		send(s.conn, 1, alterQuotasRequest([]quotaPart{{Type: "ip", Name: new("1::2::3")}},
			quotaOp{Key: "connection_creation_rate", Value: 1}))
		s.as("type twice", func() { send(s.conn, 1, alterQuotasRequest([]quotaPart{user, user}, rate)) })
		for _, value := range []float64{0, -1, 1.5, 1e30, math.NaN(), math.Inf(1)} {
			send(s.conn, 1, alterQuotasRequest([]quotaPart{user}, quotaOp{Key: rate.Key, Value: value}))
		}
		for _, ops := range [][]quotaOp{{{Key: "speed", Value: 1}}, {{Key: "speed", Remove: true}},
			{{Key: "connection_creation_rate", Value: 1}}, {}} {
			send(s.conn, 1, alterQuotasRequest([]quotaPart{user}, ops...))
		}
	})
}

func TestQuotasThrottleAProducer(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		s.grant(s.allow("u", kmsg.ACLOperationWrite, kmsg.ACLResourceTypeTopic, topic.name))
		s.limit("u", "producer_byte_rate", 1000)

		// Ten seconds' worth is free. The excess takes about 500 s, of which time has used a little.
		c := s.dialAs("u")
		for _, size := range []int{5_000, 505_000} {
			var reply *kmsg.ProduceResponse
			s.quietly(func() { reply = send(c, 12, produceRequest(topic, 0, newBatch(strings.Repeat("x", size)).encode())) })
			s.observe("Throttle", []int64{int64(reply.Topics[0].Partitions[0].ErrorCode), roughly(reply.ThrottleMillis)})
		}
		start(c, 12, metadataRequest(topic.name)).expectSilence()
	}, on(secured))
}

func TestQuotasEmptyAFetch(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 2)
		s.fill(topic, 1, newBatch(strings.Repeat("x", 510_000)))
		s.grant(s.allow("u", kmsg.ACLOperationRead, kmsg.ACLResourceTypeTopic, topic.name))
		s.limit("u", "consumer_byte_rate", 1000)
		session := openFetchSession(s.dialAs("u"), 12, topic.at(0, 0))

		// The pause is the same each time, as records that are withheld do not count.
		large := func() *kmsg.FetchRequest { return fetchRequest(topic.at(1, 0)) }
		for _, request := range []*kmsg.FetchRequest{large(), inSession(0, 0, large()), session.next(large())} {
			c := s.dialAs("u")
			var reply *kmsg.FetchResponse
			s.quietly(func() { reply = send(c, 12, request) })
			s.observe("Throttle", []int64{int64(reply.ErrorCode), int64(len(reply.Topics)),
				int64(reply.SessionID - request.SessionID), roughly(reply.ThrottleMillis)})
			start(c, 12, metadataRequest(topic.name)).expectSilence()
		}
	}, on(secured))
}

func TestQuotasLimitAShareOfTime(t *testing.T) {
	compare(t, func(s *scenario) {
		s.limit("u", "request_percentage", 1e-9)
		c := s.dialAs("u")
		send(c, 12, metadataRequest(s.name("t")))
		start(c, 12, metadataRequest(s.name("t"))).expectSilence()
	}, on(secured))
}

func TestQuotasLimitMutations(t *testing.T) {
	compare(t, func(s *scenario) {
		old := s.createTopic("old", 1)
		s.grant(changed(s.allow("u", kmsg.ACLOperationAll, kmsg.ACLResourceTypeTopic, s.name("")),
			func(a *acl) { a.ResourcePatternType = kmsg.ACLResourcePatternTypePrefixed }))
		s.limit("u", "controller_mutation_rate", 0.001) // Each partition is a debt of 1000 s.

		try := func(action func(c *conn) (code int16, pauseMillis int32)) {
			c := s.dialAs("u")
			var code int16
			var pause int32
			s.quietly(func() { code, pause = action(c) })
			s.observe("Throttle", []int64{int64(code), roughly(pause)})
			if pause > 0 {
				start(c, 12, metadataRequest(old.name)).expectSilence()
			}
		}
		create := func(version int16, short string, onlyValidates bool) {
			try(func(c *conn) (int16, int32) {
				request := createTopicsRequest(newTopic(s.name(short), 2))
				request.ValidateOnly = onlyValidates
				reply := send(c, version, request)
				return reply.Topics[0].ErrorCode, reply.ThrottleMillis
			})
		}
		create(7, "a", true)
		create(6, "b", false)
		create(7, "old", false)
		create(5, "c", false)
		for _, version := range []int16{3, 2} {
			try(func(c *conn) (int16, int32) {
				reply := send(c, version, createPartitionsRequest(old.name, 3))
				return reply.Topics[0].ErrorCode, reply.ThrottleMillis
			})
		}
		for _, version := range []int16{5, 4} {
			try(func(c *conn) (int16, int32) {
				reply := send(c, version, deleteTopicsRequest(old.name))
				return reply.Topics[0].ErrorCode, reply.ThrottleMillis
			})
		}
	}, on(secured))
}
