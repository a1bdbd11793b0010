// Seeded walks through the consumer protocol, which reach states that no written scenario does.

package compare

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// The range assignor leaves a broker no choice, so every reply must agree. No subscription is
// empty: beside such a member, Kafka sometimes leaves partitions to nobody.
func walkConsumers(s *scenario, seed uint64, x, y topic) {
	random := rand.New(rand.NewPCG(seed, 0))
	group := fmt.Sprint("g", seed)
	subscriptions := [][]topic{{x, y}, {x, y}, {x}, {y}}
	members := []*consumerMember{newConsumer(s, group, "a"), newConsumer(s, group, "b"),
		newConsumer(s, group, "c").static("i"), newConsumer(s, group, "d").static("j")}

	for range 150 {
		m := members[random.IntN(len(members))]
		subscribe := consumerTopics(subscriptions[random.IntN(len(subscriptions))]...)
		switch choice := random.IntN(20); {
		case m.epoch <= 0 || choice == 0:
			m.join(subscribe, consumerAssignor("range"))
		case choice == 1:
			m.beat(consumerEpoch(consumerLeaves))
		case choice == 2 && m.instance != nil:
			m.beat(consumerEpoch(consumerLeavesStatic))
		case choice <= 4:
			m.beat(subscribe)
		case choice <= 6:
			m.commit(9, m.epoch-random.Int32N(3), x, random.Int32N(6))
		case choice <= 8:
			m.describe()
		case choice <= 11:
			m.beat()
		default:
			m.ack()
		}
	}
}

func TestConsumerWalks(t *testing.T) {
	compare(t, func(s *scenario) {
		x, y := s.createTopic("x", 6), s.createTopic("y", 3)
		for seed := range uint64(8) {
			walkConsumers(s, seed, x, y)
		}
	})
}

// The classic members are static, so that their ranges do not depend on the ids that they are given.
func walkMixed(s *scenario, seed uint64, x, y topic) {
	random := rand.New(rand.NewPCG(seed, 1))
	group := fmt.Sprint("g", seed)
	modern := newConsumer(s, group, "m")
	modern.join(consumerTopics(x, y), consumerAssignor("range"))
	classics := []*classicMember{newClassic(s, group, x).static("a"), newClassic(s, group, x).static("b")}

	for range 100 {
		m := classics[random.IntN(len(classics))]
		switch choice := random.IntN(20); {
		case m.id == "" || choice <= 3:
			m.owned = []int32{random.Int32N(6)}[:random.IntN(2)]
			m.topic = []topic{x, x, x, y}[random.IntN(4)]
			m.join()
		case choice == 4:
			m.leave()
			m.id = ""
		case choice == 5:
			m.id = ""
		case choice <= 8:
			m.sync()
		case choice <= 12:
			m.beat()
		case choice == 13:
			m.but(func(m *classicMember) { m.generation -= random.Int32N(2) }).commit(9)
		case choice == 14:
			modern.describe()
		default:
			modern.ack()
		}
	}
}

func TestConsumerWalksWithClassicMembers(t *testing.T) {
	compare(t, func(s *scenario) {
		x, y := s.createTopic("x", 6), s.createTopic("y", 3)
		for seed := range uint64(6) {
			walkMixed(s, seed, x, y)
		}
	})
}
