// Package kit is what the tests of clients and of frameworks share: a broker to test, a client
// that prepares and checks its contents, and outside programs that cannot outlive a test.
package kit

import (
	"flag"
	"testing"
	"time"

	"klamm/conformance/harness"
)

// Patience bounds every wait. It only has to be longer than a busy machine needs.
const Patience = 3 * time.Minute

var brokerFlag = flag.String("broker", "klamm", "klamm, or kafka to check the tests themselves")

// Start starts the broker under test for the length of one test.
func Start(t *testing.T, options harness.Options) *Broker {
	t.Helper()
	switch *brokerFlag {
	case "klamm":
		return Wrap(t, harness.KlammFor(t, options))
	case "kafka":
		options.Settings = append(options.Settings, "group.initial.rebalance.delay.ms=0")
		return Wrap(t, harness.KafkaFor(t, options))
	}
	t.Fatalf("no broker is called %q", *brokerFlag)
	return nil
}

// Check ends the test if there is an error.
func Check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually calls attempt until it returns nil, and ends the test with its last error if it never
// does.
func Eventually(t *testing.T, attempt func() error) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for err := attempt(); err != nil; err = attempt() {
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", Patience, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
