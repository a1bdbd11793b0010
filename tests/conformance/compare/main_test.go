// The start and end of a run, and the checks that concern the run as a whole.

package compare

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"klamm/conformance/harness"
)

var serveOnly = flag.Bool("serve", false, "only run a Kafka with the standard settings, for -kafka")

func TestMain(m *testing.M) {
	// Scenarios mostly wait, so more of them can run at once than there are cores.
	_ = flag.Set("test.parallel", "8")
	flag.Parse()
	if *serveOnly {
		os.Exit(serveKafka())
	}

	status := m.Run()
	var complaints []string
	if ranEverything() {
		complaints = append(accepted.stale(), checkCoverage(standard)...)
	}
	if err := closeSetups(); err != nil {
		complaints = append(complaints, err.Error())
	}
	for _, complaint := range complaints {
		fmt.Println("--- FAIL:", complaint)
		status = 1
	}
	os.Exit(status)
}

func ranEverything() bool {
	for _, filter := range []string{"test.run", "test.skip", "test.list"} {
		if flag.Lookup(filter).Value.String() != "" {
			return false
		}
	}
	return !*printOnly && !*selfCheck
}

func serveKafka() int {
	kafka, err := harness.StartKafka(standard.options)
	if err == nil {
		fmt.Printf("COMPARE_KAFKA=%s\n", kafka.Bootstrap())
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM)
		<-stop
		err = kafka.Close()
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}
