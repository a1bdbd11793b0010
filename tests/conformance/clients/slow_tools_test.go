package clients

// "make conformance" leaves out the tests whose names start with TestSlow.

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

func TestSlowTools(t *testing.T) {
	runToolTests(t, map[string]func(toolTest){
		"features":             featuresTool,
		"metadata-quorum":      metadataQuorumTool,
		"api-versions":         apiVersionsTool,
		"log-dirs":             logDirsTool,
		"delete-records":       deleteRecordsTool,
		"groups":               groupsTool,
		"client-compatibility": clientCompatibilityTool,
	})
}

func featuresTool(t toolTest) {
	t.expect("FeatureCommand describe",
		"Feature: group.version .* FinalizedVersionLevel: 1 ",
		"Feature: transaction.version .* FinalizedVersionLevel: 2 ",
		`Feature: metadata.version .* FinalizedVersionLevel: 4\.4-IV`)
}

func metadataQuorumTool(t toolTest) {
	metadata, err := t.broker.Admin.BrokerMetadata(kit.Context(t.T))
	kit.Check(t.T, err)
	t.expect("MetadataQuorumCommand describe --status", "^ClusterId: "+metadata.Cluster,
		"^LeaderId: 1$", "^MaxFollowerLag: 0$", `^CurrentVoters: \[{"id": 1`)
	t.expect("MetadataQuorumCommand describe --replication", "^1 .* Leader")
}

func apiVersionsTool(t toolTest) {
	t.expect("BrokerApiVersionsCommand", `\(id: 1 `, `Produce\(0\): 0 to 13 \[usable: 13\]`)
}

func logDirsTool(t toolTest) {
	t.fill(100)
	segment, err := os.Stat(filepath.Join(t.broker.DataDir(), t.name+"-0", firstSegment+".log"))
	kit.Check(t.T, err)
	t.expect("LogDirsCommand --describe --topic-list NAME", `"error":null`,
		fmt.Sprintf(`"partition":"NAME-0","size":%d,`, segment.Size()))
}

func deleteRecordsTool(t toolTest) {
	t.fill(10)
	plan := kit.WriteFile(t.T, fmt.Sprintf(
		`{"version": 1, "partitions": [{"topic": %q, "partition": 0, "offset": 6}]}`, t.name))
	t.expect("DeleteRecordsCommand --offset-json-file "+plan, "NAME-0 low_watermark: 6")
	t.expect("GetOffsetShell --topic NAME --time earliest", "^NAME:0:6$")
	left := kit.Lines(t.broker.Read(t.T, t.name, 4))
	kit.Check(t.T, kit.SameLines(left, kit.Lines(kit.Numbered(t.name, 6, 10))))
}

func groupsTool(t toolTest) {
	t.fill(1)
	for _, protocol := range []string{"classic", "consumer"} {
		console{"group.protocol=" + protocol}.consume(t.T, t.broker.Bootstrap(), t.name,
			t.name+"-"+protocol, 1)
	}
	t.expect("GroupsCommand --list", "^NAME-classic Classic consumer",
		"^NAME-consumer Consumer consumer")
	t.expect("consumer.group.ConsumerGroupCommand --describe --state --group NAME-consumer",
		"^NAME-consumer .* Empty 0")
}

func clientCompatibilityTool(t toolTest) {
	t.broker.CreateTopic(t.T, t.name, 1)
	command := "ClientCompatibilityTest --topic NAME --num-cluster-nodes 1 " +
		"--expect-record-too-large-exception false"
	for _, feature := range []string{"offsets-for-times", "cluster-id", "create-topics",
		"describe-acls", "describe-configs", "idempotent-producer"} {
		command += " --" + feature + "-supported true"
	}
	t.expect(command, "^SUCCESS")
}

// The tool compares the last value of each key that it produced with the last that it consumes.
func TestSlowLogCompaction(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{
		Settings: []string{"log.segment.bytes=1048576", "log.cleaner.backoff.ms=1000"}})
	toolTest{t, broker, kit.Name(t)}.expect(
		"LogCompactionTester --messages 200000 --duplicates 10 --percent-deletes 10 --sleep 15",
		`\b0 mismatches`, `\([5-9]\d\.\d% reduction\)`)
}
