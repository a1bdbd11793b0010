// Getting a fresh broker past the errors that it gives while its coordinators load.

package compare

import (
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// warmed holds a *sync.Once for each cluster.
var warmed sync.Map

func (s *scenario) warmUp() {
	once, _ := warmed.LoadOrStore(s.cluster, new(sync.Once))
	once.(*sync.Once).Do(s.awaitCoordinators)
}

// awaitCoordinators creates the internal topics and waits until all their partitions are loaded.
// It waits out only the errors of loading: any other fault is for a scenario to show.
func (s *scenario) awaitCoordinators() {
	// Consecutive characters hash to consecutive partitions, of which there are at most 50.
	var keys []string
	for i := range 50 {
		keys = append(keys, string(rune('0'+i)))
	}
	for _, key := range keys {
		s.await("the group coordinator of "+key, func() bool {
			request := kmsg.NewPtrOffsetFetchRequest()
			request.Group = key
			return s.probeCoordinator(0, key, func(c *conn) bool {
				reply := send(c, 7, request)
				return reply == nil || !isLoading(reply.ErrorCode)
			})
		})
		s.await("the transaction coordinator of "+key, func() bool {
			request := &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{key}}
			return s.probeCoordinator(1, key, func(c *conn) bool {
				reply := send(c, 0, request)
				return reply == nil || !isLoading(reply.TransactionStates[0].ErrorCode)
			})
		})
	}
	for id := int32(1); id <= s.brokers; id++ {
		s.await("a block of producer ids", func() bool {
			c := s.dialBroker(id)
			defer c.close()
			reply := send(c, 4, kmsg.NewPtrInitProducerIDRequest())
			return reply == nil || !isLoading(reply.ErrorCode)
		})
	}
}

func (s *scenario) probeCoordinator(kind int8, key string, loaded func(*conn) bool) bool {
	c := s.dial()
	defer c.close()
	found := send(c, 3, &kmsg.FindCoordinatorRequest{CoordinatorType: kind, CoordinatorKey: key})
	if found == nil || found.ErrorCode != 0 {
		return found == nil || !isLoading(found.ErrorCode)
	}
	coordinator := s.dialBroker(found.NodeID)
	defer coordinator.close()
	return loaded(coordinator)
}

func isLoading(code int16) bool {
	return slices.Contains([]int16{kerr.CoordinatorLoadInProgress.Code,
		kerr.CoordinatorNotAvailable.Code, kerr.NotCoordinator.Code}, code)
}
