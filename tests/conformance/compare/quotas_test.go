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
		send(s.conn, 1, alterQuotasRequest([]quotaPart{{Type: "user", Name: new(s.name("u"))}},
			quotaOp{Key: "producer_byte_rate", Value: 1000}))
		s.awaitQuotas(s.name("u"), 1)
		s.awaitChanges()

		// Ten seconds' worth is free. The excess takes about 500 s, of which time has used a little.
		c := s.dialAs("u")
		for _, size := range []int{5_000, 505_000} {
			var reply *kmsg.ProduceResponse
			s.quietly(func() { reply = send(c, 12, produceRequest(topic, 0, newBatch(strings.Repeat("x", size)).encode())) })
			s.observe("Throttle", []int64{int64(reply.Topics[0].Partitions[0].ErrorCode),
				int64(math.Round(float64(reply.ThrottleMillis) / 100_000))})
		}
		start(c, 12, metadataRequest(topic.name)).expectSilence()
	}, on(secured))
}
