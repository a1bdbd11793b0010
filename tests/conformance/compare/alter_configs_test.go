// AlterConfigs and IncrementalAlterConfigs, and the values that topic configs accept.

package compare

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"
)

func TestAlterConfigsReplacesAll(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "retention.ms=1000000000")
		resource := topicResource(topic.name, "retention.ms", "segment.ms", "flush.ms")
		for version, configs := range [][]string{{"segment.ms=5000", "flush.ms=7"}, {"flush.ms=8"}, {}} {
			send(s.conn, int16(version), replaceConfigsRequest(resource, configs...))
			send(s.conn, int16(version), replaceConfigsRequest(resource, "flush.ms=soon"))
			s.awaitChanges()
			describeInFull(s, resource)
		}
	})
}

func TestAlterConfigsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		resource := topicResource(s.createTopic("t", 1, "flush.ms=1").name, "flush.ms", "segment.ms")
		for _, configs := range [][]string{
			{"flush.ms"}, {"no.such.key=1"}, {"=1"}, {"flush.ms=2", "flush.ms=3"}, {"segment.ms=5", "flush.ms=-1"},
		} {
			send(s.conn, 2, replaceConfigsRequest(resource, configs...))
		}
		for _, other := range unalterableResources(s) {
			send(s.conn, 2, replaceConfigsRequest(other, "flush.ms=2"))
		}
		request := replaceConfigsRequest(resource, "flush.ms=2")
		request.ValidateOnly = true
		send(s.conn, 2, request)
		request.ValidateOnly, request.Resources = false, append(request.Resources, request.Resources[0])
		s.as("resource twice", func() { start(s.dial(), 2, request).waitBriefly() })
		s.awaitChanges()
		describeInFull(s, resource)
	})
}

func unalterableResources(s *scenario) []kmsg.DescribeConfigsRequestResource {
	return []kmsg.DescribeConfigsRequestResource{
		topicResource(s.name("missing")), topicResource(""), topicResource(s.name("a b")),
		brokerResource("2"), brokerResource("one"), resourceOf(kmsg.ConfigResourceTypeBrokerLogger, "1"),
		resourceOf(0, "x"), resourceOf(3, "x"),
	}
}

func TestIncrementalAlterConfigs(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1, "retention.ms=1000000000")
		resource := topicResource(topic.name, "retention.ms", "flush.ms", "cleanup.policy")
		for i, changes := range [][]string{
			{"set flush.ms=5"},
			{"delete retention.ms", "delete segment.ms", "set flush.ms= 6 "},
			{"append cleanup.policy=compact"},
			{"append cleanup.policy=compact,delete"},
			{"subtract cleanup.policy=delete,other"},
			{"subtract cleanup.policy=compact"},
			{"append cleanup.policy=compact", "delete flush.ms=ignored"},
			{"delete cleanup.policy", "delete no.such.key"},
			{},
		} {
			send(s.conn, int16(i%2), changeConfigsRequest(resource, changes...))
			s.awaitChanges()
			describeInFull(s, resource)
		}
	})
}

func TestIncrementalAlterConfigsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		resource := topicResource(s.createTopic("t", 1, "flush.ms=1").name, "flush.ms", "segment.ms", "cleanup.policy")
		for _, changes := range [][]string{
			{"set flush.ms"}, {"append cleanup.policy"}, {"set no.such.key=1"}, {"append no.such.key=1"},
			{"append flush.ms=1"}, {"subtract flush.ms=1"}, {"append cleanup.policy=shred"},
			{"set flush.ms=2", "delete flush.ms"}, {"set segment.ms=5", "set flush.ms=-1"}, {"unknown flush.ms=2"},
		} {
			send(s.dial(), 1, changeConfigsRequest(resource, changes...))
		}
		for _, other := range unalterableResources(s) {
			send(s.conn, 1, changeConfigsRequest(other, "set flush.ms=2"))
		}
		send(s.conn, 1, changeConfigsRequest(topicResource(s.name("missing")), "set flush.ms=soon"))
		request := changeConfigsRequest(resource, "set flush.ms=2")
		request.ValidateOnly = true
		send(s.conn, 1, request)
		request.ValidateOnly, request.Resources = false, append(request.Resources, request.Resources[0])
		send(s.conn, 1, request)
		s.awaitChanges()
		describeInFull(s, resource)
	})
}

func TestBrokerConfigsRefusals(t *testing.T) {
	compare(t, func(s *scenario) {
		for _, id := range []string{"1", ""} {
			for _, change := range []string{"set node.id=2", "set auto.create.topics.enable=false",
				"set log.retention.hours=1", "set log.retention.ms=soon", "set message.max.bytes=-1",
				"set log.cleanup.policy=shred", "set log.retention.ms=1000", "set no.such.key=1",
				"set min.insync.replicas=1", "delete min.insync.replicas"} {
				request := changeConfigsRequest(brokerResource(id), change)
				request.ValidateOnly = true
				send(s.conn, 1, request)
			}
		}
	})
}

// topicConfigTrials holds, for each key, values on both sides of its limits.
var topicConfigTrials = map[string][]string{
	"cleanup.policy":         {"", "compact", "delete,compact", " compact , delete ", "compact,compact", "compact,", "Compact", "shred"},
	"compression.type":       {"", "uncompressed", "gzip", "snappy", "lz4", "zstd", "none", "GZIP", " gzip "},
	"compression.gzip.level": {"-2", "-1", "0", "1", "9", "10"},
	"compression.lz4.level":  {"0", "1", "17", "18"},
	"compression.zstd.level": {"-131073", "-131072", "0", "22", "23"},
	"delete.retention.ms":    {"-1", "0"},
	"file.delete.delay.ms":   {"-1", "0"},
	"flush.messages":         {"0", "1"},
	"flush.ms":               {"-1", "0"},
	"index.interval.bytes":   {"-1", "0", "2147483648"},
	"local.retention.bytes":  {"-3", "-2", "-1", "5"},
	"local.retention.ms":     {"-3", "-2", "-1", "5"},
	"max.compaction.lag.ms":  {"0", "1"},
	"max.message.bytes":      {"-1", "0", "2147483647", "2147483648"},
	"min.compaction.lag.ms":  {"-1", "0", "9223372036854775807"},
	"min.insync.replicas":    {"0", "1", "5"},
	"preallocate":            {"", "true", "TRUE", " false ", "1", "yes"},
	"retention.bytes":        {"-2", "-1", "0"},
	"retention.ms":           {"", "-2", "-1", "0", "+5", "007", " 5 ", "5.0", "1e3", "0x10", "9223372036854775808"},
	"segment.bytes":          {"1048575", "1048576", "2147483647", "2147483648"},
	"segment.index.bytes":    {"3", "4", "1023", "1024"},
	"segment.jitter.ms":      {"-1", "0"},
	"segment.ms":             {"0", "1"},

	"follower.replication.throttled.replicas": {"", "*", "0:1,1:1", "0", "0:1,*"},
	"leader.replication.throttled.replicas":   {"0:1", "a:b"},
	"max.decompressed.message.bytes":          {"-1", "0", "1", "2147483639", "2147483647"},
	"message.downconversion.enable":           {"true"},
	"message.format.version":                  {"3.0-IV1"},
	"message.timestamp.after.max.ms":          {"-1", "0"},
	"message.timestamp.before.max.ms":         {"-1", "0"},
	"message.timestamp.difference.max.ms":     {"5"},
	"message.timestamp.type":                  {"LogAppendTime", "logappendtime", "NoTimestampType"},
	"min.cleanable.dirty.ratio":               {"-0.1", "0", ".25", "1", "1.1", "1e-4", "half"},
	"remote.log.copy.disable":                 {"true"},
	"remote.log.delete.on.disable":            {"true"},
	"remote.storage.enable":                   {"false", "true"},
	"unclean.leader.election.enable":          {"true", "maybe"},
}

// Only the error and the value in the reply are recorded, to keep reports short.
func TestTopicConfigValues(t *testing.T) {
	compare(t, func(s *scenario) {
		try := func(configs ...string) {
			request := createTopicsRequest(newTopic(s.name("t"), 1, configs...))
			request.ValidateOnly = true
			var created kmsg.CreateTopicsResponseTopic
			s.quietly(func() { created = send(s.conn, 7, request).Topics[0] })
			outcome := errorName(created.ErrorCode)
			for _, config := range created.Configs {
				if key, _ := splitConfig(configs[0]); config.Name == key {
					outcome = *config.Value
				}
			}
			s.observe(strings.Join(configs, " "), outcome)
		}
		for _, key := range slices.Sorted(maps.Keys(topicConfigTrials)) {
			for _, value := range topicConfigTrials[key] {
				try(key + "=" + value)
			}
		}
		try("min.compaction.lag.ms=6", "max.compaction.lag.ms=5")
		try("flush.ms=1", "flush.ms=2")
		try("flush.ms")
		try("no.such.key=1")
		try("Flush.ms=1")
		try("log.retention.ms=1")
	})
}

func TestDescribeConfigsNormalisesValues(t *testing.T) {
	compare(t, func(s *scenario) {
		configs := []string{"cleanup.policy= compact , delete ", "compression.type= gzip ", "flush.ms=+5",
			"min.cleanable.dirty.ratio=.25", "preallocate=FALSE", "segment.jitter.ms=007"}
		resource := topicResource(s.createTopic("t", 1, configs...).name)
		for _, config := range configs {
			key, _ := splitConfig(config)
			resource.ConfigNames = append(resource.ConfigNames, key)
		}
		describeInFull(s, resource)
	})
}

func TestAChangedTopicConfigActsAtOnce(t *testing.T) {
	compare(t, func(s *scenario) {
		topic := s.createTopic("t", 1)
		for _, config := range []string{"max.message.bytes=60", "max.message.bytes=1000",
			"message.timestamp.type=LogAppendTime", "compression.type=gzip", "cleanup.policy=compact"} {
			s.setConfigs(topic, config)
			s.produce(topic, 0, newBatch("keyless"))
		}
		s.observeLog(topic, 0)
	})
}
