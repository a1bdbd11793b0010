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
