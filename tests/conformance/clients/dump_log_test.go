package clients

// Kafka's dump-log tool reads the broker's files.

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

const (
	firstSegment  = "00000000000000000000"
	dumpedTopic   = "dumped"
	dumpedRecords = 5*batchesPerCodec*recordsPerBatch + 2*recordsPerBatch

	batchesPerCodec = 10
	recordsPerBatch = 20
)

// The tool exits with status 0 whatever it finds. These are its words for damage. It reports
// "-1 is followed by" for every segment but the first, Kafka's own included.
var complaint = regexp.MustCompile(
	`(?m)^.*([Mm]ismatch|isvalid: false|invalid bytes|Out of order|^ *\d+ is followed by|` +
		`not found in the log|Exception|Error|Unknown record type).*$`)

// dump returns what the tool prints about the files that match a glob.
func dump(t *testing.T, glob string, options ...string) string {
	t.Helper()
	files, err := filepath.Glob(glob)
	if err != nil || len(files) == 0 {
		t.Fatalf("no file matches %s", glob)
	}
	program := kit.Launch(t, harness.Kafka44.Java(append([]string{
		"org.apache.kafka.tools.DumpLogSegments", "--files", strings.Join(files, ",")}, options...)...))
	if status := program.Wait(); status != 0 {
		t.Fatalf("the tool exited with status %d", status)
	}
	return program.Stdout() + program.Stderr()
}

func expectSound(t *testing.T, output string, patterns ...string) {
	t.Helper()
	if line := complaint.FindString(output); line != "" {
		t.Errorf("the tool complains: %s", line)
	}
	kit.Check(t, kit.Match(output, patterns...))
}

func TestDumpLog(t *testing.T) {
	t.Parallel()
	broker := kit.Start(t, harness.Options{})
	broker.CreateTopic(t, dumpedTopic, 1, "segment.bytes=1048576")
	writeTransactions(t, broker)
	writeEveryCodec(t, broker)
	writeGroups(t, broker)
	kit.Check(t, broker.Stop())
	partition := filepath.Join(broker.DataDir(), dumpedTopic+"-0")

	t.Run("segments", func(t *testing.T) {
		output := dump(t, partition+"/*.log", "--deep-iteration")
		expectSound(t, output, "compresscodec: none", "compresscodec: gzip", "compresscodec: snappy",
			"compresscodec: lz4", "compresscodec: zstd", "endTxnMarker: COMMIT", "endTxnMarker: ABORT",
			`^Log starting offset: [1-9]`)
		const markers = 2
		if count := strings.Count(output, "\n| offset: "); count != dumpedRecords+markers {
			t.Errorf("the tool found %d records, not %d", count, dumpedRecords+markers)
		}
	})
	t.Run("indexes", func(t *testing.T) {
		expectSound(t, dump(t, partition+"/*index"), `^offset: [1-9]\d* position: [1-9]`,
			`^timestamp: [1-9]\d* offset: [1-9]`,
			fmt.Sprintf(`firstOffset: %d lastOffset: %d lastStableOffset: %d$`,
				recordsPerBatch+1, 2*recordsPerBatch+1, 2*recordsPerBatch+2))
	})
	t.Run("offsets", func(t *testing.T) {
		expectSound(t, dump(t, broker.DataDir()+"/__consumer_offsets-*/*.log", "--offsets-decoder"),
			`"group":"classic-group","topic":"dumped","partition":0}.*"offset":7,`,
			`"group":"classic-group"}.*"protocolType":"consumer".*"clientId":"classic-member"`,
			`"group":"consumer-group","topic":"dumped","partition":0}.*"offset":7,`,
			`"groupId":"consumer-group".*"clientId":"consumer-member".*"subscribedTopicNames":\["dumped"\]`,
			`"groupId":"consumer-group".*"assignedPartitions":\[{"topicId":"\S{22}","partitions":\[0\]`)
	})
	t.Run("transactions", func(t *testing.T) {
		state := `"transactionalId":"dumped-transaction".*"transactionStatus":`
		expectSound(t,
			dump(t, broker.DataDir()+"/__transaction_state-*/*.log", "--transaction-log-decoder"),
			state+`"Ongoing".*"topic":"dumped"`, state+`"CompleteCommit"`, state+`"CompleteAbort"`)
	})
	t.Run("damage", func(t *testing.T) { damageIsCaught(t, partition) })
}

// damageIsCaught shows that the checks above can fail, on damaged copies of the first segment.
func damageIsCaught(t *testing.T, partition string) {
	damages := []struct {
		suffix    string
		change    func([]byte) []byte
		complaint string
	}{
		{".log", func(log []byte) []byte { log[len(log)-1] ^= 1; return log }, "isvalid: false"},
		{".log", func(log []byte) []byte { return log[:len(log)-1] }, "invalid bytes"},
		// The last byte of the first entry's offset, and of its timestamp.
		{".index", func(index []byte) []byte { index[3] ^= 1; return index }, "Mismatches"},
		{".timeindex", func(index []byte) []byte { index[7] ^= 1; return index }, "mismatch"},
	}
	for _, damage := range damages {
		dir := t.TempDir()
		kit.Check(t, os.CopyFS(dir, os.DirFS(partition)))
		path := filepath.Join(dir, firstSegment+damage.suffix)
		contents, err := os.ReadFile(path)
		kit.Check(t, err)
		kit.Check(t, os.WriteFile(path, damage.change(contents), 0o644))
		complaints := strings.Join(complaint.FindAllString(dump(t, path), -1), "\n")
		kit.Check(t, kit.Match(complaints, damage.complaint))
	}
}

// bulkyBatch returns records that compress, but to no less than 40 KB.
func bulkyBatch() []*kgo.Record {
	records := kit.Numbered(dumpedTopic, 0, recordsPerBatch)
	for _, record := range records {
		for range 128 {
			record.Value = append(record.Value, rand.Text()+"--------"...)
		}
	}
	return records
}

func writeTransactions(t *testing.T, broker *kit.Broker) {
	producer := broker.Client(t, kgo.TransactionalID("dumped-transaction"))
	for _, outcome := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort} {
		kit.Check(t, producer.BeginTransaction())
		kit.Check(t, producer.ProduceSync(kit.Context(t), bulkyBatch()...).FirstErr())
		kit.Check(t, producer.EndTransaction(kit.Context(t), outcome))
	}
	kit.Eventually(t, func() error {
		if end := broker.EndOffsets(t, dumpedTopic)[0]; end != 2*(recordsPerBatch+1) {
			return fmt.Errorf("the second marker is missing: the log ends at %d", end)
		}
		return nil
	})
}

func writeEveryCodec(t *testing.T, broker *kit.Broker) {
	for _, codec := range []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(),
		kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()} {
		producer := broker.Client(t, kgo.ProducerBatchCompression(codec))
		for range batchesPerCodec {
			kit.Check(t, producer.ProduceSync(kit.Context(t), bulkyBatch()...).FirstErr())
		}
	}
}

func writeGroups(t *testing.T, broker *kit.Broker) {
	for protocol, options := range map[string][]kgo.Opt{
		"classic":  nil,
		"consumer": {kgo.ServerSideBalancer()},
	} {
		member := broker.Client(t, append(options, kgo.ConsumerGroup(protocol+"-group"),
			kgo.ClientID(protocol+"-member"), kgo.ConsumeTopics(dumpedTopic), kgo.DisableAutoCommit())...)
		kit.Check(t, member.CommitRecords(kit.Context(t), kit.Poll(t, member, 7)...))
		member.Close()
	}
}
