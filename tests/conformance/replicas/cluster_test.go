// Three simulated brokers, and topics on chosen ones.

package replicas

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

type cluster struct {
	*kit.Broker
	t     *testing.T
	klamm *harness.Klamm
}

func startThree(t *testing.T, profile string, settings ...string) cluster {
	klamm := harness.KlammFor(t, harness.Options{Brokers: 3, Profile: profile, Settings: settings})
	return cluster{kit.Wrap(t, klamm), t, klamm}
}

func (c cluster) steer(action string, ids ...int32) {
	c.t.Helper()
	for _, id := range ids {
		kit.Check(c.t, c.klamm.Steer(id, action))
	}
}

// place creates a topic with one partition.
func (c cluster) place(topic string, replicas []int32, configs ...string) {
	c.t.Helper()
	described := kmsg.CreateTopicsRequestTopic{Topic: topic, NumPartitions: -1, ReplicationFactor: -1,
		ReplicaAssignment: []kmsg.CreateTopicsRequestTopicReplicaAssignment{{Replicas: replicas}}}
	for _, config := range configs {
		key, value, _ := strings.Cut(config, "=")
		described.Configs = append(described.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.CreateTopicsRequest{Topics: []kmsg.CreateTopicsRequestTopic{described}}
	reply, err := request.RequestWith(kit.Context(c.t), c.Client(c.t))
	kit.Check(c.t, err)
	kit.Check(c.t, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
}

func (c cluster) command(args ...string) *exec.Cmd {
	return exec.Command(harness.KlammBinary(), append(args, "--url", c.klamm.URL())...)
}
