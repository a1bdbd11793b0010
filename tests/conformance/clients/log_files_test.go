package clients

// klamm log verify and klamm log dump read Apache Kafka's files.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"klamm/conformance/clients/kit"
	"klamm/conformance/harness"
)

func klammLog(t *testing.T, status int, arguments ...string) string {
	t.Helper()
	program := kit.Launch(t,
		exec.Command(harness.KlammBinary(), append([]string{"log"}, arguments...)...))
	if got := program.Wait(); got != status {
		t.Fatalf("klamm log %v exited with %d:\n%s%s", arguments, got, program.Stdout(), program.Stderr())
	}
	return program.Stdout()
}

func TestSlowKafkasFiles(t *testing.T) {
	t.Parallel()
	kafka := kit.Wrap(t, harness.KafkaFor(t, harness.Options{
		Settings: []string{"group.initial.rebalance.delay.ms=0"}}))
	kafka.CreateTopic(t, dumpedTopic, 1, "segment.bytes=1048576", "preallocate=true")
	writeTransactions(t, kafka)
	writeEveryCodec(t, kafka)
	writeGroups(t, kafka)
	partition := filepath.Join(kafka.DataDir(), dumpedTopic+"-0")
	first := filepath.Join(partition, firstSegment)

	// A kill leaves the last segment and its indexes padded with zeros.
	kafka.Kill()
	kit.Check(t, kit.Match(klammLog(t, 0, "verify", kafka.DataDir()), `problems: 0$`))
	const markers = 2
	kit.Check(t, kit.Match(klammLog(t, 0, "verify", partition),
		fmt.Sprintf(`segments: [2-9], .* records: %d,`, dumpedRecords+markers)))

	segments, err := filepath.Glob(partition + "/*.log")
	kit.Check(t, err)
	var output string
	for _, segment := range segments {
		output += klammLog(t, 0, "dump", segment)
	}
	kit.Check(t, kit.Match(output, "codec=gzip", "codec=snappy", "codec=lz4", "codec=zstd",
		"marker=commit", "marker=abort"))
	if count := strings.Count(output, "\nrecord "); count != dumpedRecords {
		t.Errorf("the dump has %d records, not %d", count, dumpedRecords)
	}
	kit.Check(t, kit.Match(klammLog(t, 0, "dump", first+".index"), `^entry offset=[1-9]\d* position=[1-9]`))
	kit.Check(t, kit.Match(klammLog(t, 0, "dump", first+".txnindex"),
		fmt.Sprintf(`first_offset=%d last_offset=%d `, recordsPerBatch+1, 2*recordsPerBatch+1)))

	contents, err := os.ReadFile(first + ".log")
	kit.Check(t, err)
	contents[100] ^= 1
	kit.Check(t, os.WriteFile(first+".log", contents, 0o644))
	kit.Check(t, kit.Match(klammLog(t, 1, "verify", kafka.DataDir()),
		firstSegment+`\.log is damaged at position 0: the checksum is wrong`))
}
