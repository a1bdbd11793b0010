// Requests that read and change configs.

package compare

import (
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func resourceOf(kind kmsg.ConfigResourceType, name string, keys ...string) kmsg.DescribeConfigsRequestResource {
	return kmsg.DescribeConfigsRequestResource{ResourceType: kind, ResourceName: name, ConfigNames: keys}
}

// topicResource stands for the given configs of a topic, or for all if none is given.
func topicResource(name string, keys ...string) kmsg.DescribeConfigsRequestResource {
	return resourceOf(kmsg.ConfigResourceTypeTopic, name, keys...)
}

// brokerResource is topicResource for a broker id, or for the cluster's defaults if that is "".
func brokerResource(id string, keys ...string) kmsg.DescribeConfigsRequestResource {
	return resourceOf(kmsg.ConfigResourceTypeBroker, id, keys...)
}

func describeConfigsRequest(resources ...kmsg.DescribeConfigsRequestResource) *kmsg.DescribeConfigsRequest {
	return &kmsg.DescribeConfigsRequest{Resources: resources}
}

// replaceConfigsRequest is an AlterConfigs. A config is "key=value", or "key" for a null value.
func replaceConfigsRequest(of kmsg.DescribeConfigsRequestResource, configs ...string) *kmsg.AlterConfigsRequest {
	resource := kmsg.AlterConfigsRequestResource{ResourceType: of.ResourceType, ResourceName: of.ResourceName}
	for _, config := range configs {
		key, value := splitConfig(config)
		resource.Configs = append(resource.Configs, kmsg.AlterConfigsRequestResourceConfig{Name: key, Value: value})
	}
	return &kmsg.AlterConfigsRequest{Resources: []kmsg.AlterConfigsRequestResource{resource}}
}

var configOperations = map[string]kmsg.IncrementalAlterConfigOp{
	"set": kmsg.IncrementalAlterConfigOpSet, "delete": kmsg.IncrementalAlterConfigOpDelete,
	"append": kmsg.IncrementalAlterConfigOpAppend, "subtract": kmsg.IncrementalAlterConfigOpSubtract,
	"unknown": 9,
}

// changeConfigsRequest is an IncrementalAlterConfigs. A change is an operation, a space and a config.
func changeConfigsRequest(of kmsg.DescribeConfigsRequestResource, changes ...string) *kmsg.IncrementalAlterConfigsRequest {
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: of.ResourceType, ResourceName: of.ResourceName}
	for _, change := range changes {
		word, config, _ := strings.Cut(change, " ")
		operation, known := configOperations[word]
		if !known {
			panic("no operation in " + change)
		}
		key, value := splitConfig(config)
		resource.Configs = append(resource.Configs,
			kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: key, Op: operation, Value: value})
	}
	return &kmsg.IncrementalAlterConfigsRequest{Resources: []kmsg.IncrementalAlterConfigsRequestResource{resource}}
}

// awaitChanges waits until broker 1 has applied every acknowledged change to topics and configs.
// Kafka applies them in order, so it is enough to make one more and to see it twice over: the
// second is applied only after everything that came with the first has had its effect.
func (s *scenario) awaitChanges() {
	if s.fence == "" {
		s.fence = s.createTopicAs(newTopic(newPrefix()+"fence", 1)).name
	}
	fence := topicResource(s.fence, "flush.ms")
	for range 2 {
		s.fences++
		value := strconv.Itoa(s.fences)
		s.quietly(func() { send(s.conn, 1, changeConfigsRequest(fence, "set flush.ms="+value)) })
		s.await("changes to apply", func() bool {
			return *send(s.conn, 4, describeConfigsRequest(fence)).Resources[0].Configs[0].Value == value
		})
	}
}

// setConfigs changes a topic and waits for the effect. It records nothing.
func (s *scenario) setConfigs(t topic, configs ...string) {
	changes := make([]string, len(configs))
	for i, config := range configs {
		changes[i] = "set " + config
	}
	s.quietly(func() {
		if code := send(s.conn, 1, changeConfigsRequest(topicResource(t.name), changes...)).Resources[0].ErrorCode; code != 0 {
			s.abort("setting %v: %s", configs, errorName(code))
		}
	})
	s.awaitChanges()
}
