// Running a scenario against both brokers and judging the result.

package compare

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

// maxReported is how many differences of one scenario are printed.
const maxReported = 25

type plan struct {
	setup       *setup
	slow, alone bool
}

type option func(*plan)

// on picks a setup other than the standard one.
func on(s *setup) option { return func(p *plan) { p.setup = s } }

// slow leaves a scenario to "make conformance-full".
func slow(p *plan) { p.slow = true }

// alone keeps other scenarios from running meanwhile, for one that changes or restarts the broker.
func alone(p *plan) { p.alone = true }

// compare runs body against Kafka and against klamm, and fails t where they differ.
func compare(t *testing.T, body func(*scenario), options ...option) {
	t.Helper()
	plan := plan{setup: standard}
	for _, apply := range options {
		apply(&plan)
	}
	if plan.slow && !*runSlow {
		accepted.noteSkipped(t.Name())
		t.Skip("slow: make conformance-full runs it")
	}
	if !plan.alone {
		t.Parallel()
	}
	if err := plan.setup.start(); err != nil {
		t.Fatal(err)
	}

	prefix := newPrefix()
	kafka := newScenario(plan.setup, plan.setup.kafka, prefix)
	if *printOnly {
		kafka.play(body)
		fmt.Printf("=== %s\n%s", t.Name(), kafka.transcript)
		if kafka.failure != "" {
			t.Fatal("on Kafka: ", kafka.failure)
		}
		return
	}
	var other *scenario
	if *selfCheck {
		other = newScenario(plan.setup, plan.setup.kafka, newPrefix())
		kafka.play(body)
		other.play(body)
	} else {
		other = newScenario(plan.setup, plan.setup.klamm, prefix)
		var both sync.WaitGroup
		both.Go(func() { kafka.play(body) })
		other.play(body)
		both.Wait()
	}
	judge(t, kafka, other)
}

// newPrefix is random, so that a Kafka can serve any number of runs.
func newPrefix() string { return fmt.Sprintf("s%08x-", rand.Uint32()) }

func judge(t *testing.T, kafka, klamm *scenario) {
	t.Helper()
	if kafka.failure != "" {
		t.Fatal("the scenario does not work on Kafka: ", kafka.failure)
	}
	if len(kafka.transcript) == 0 {
		t.Fatal("the scenario records nothing")
	}
	covered.add(klamm.transcript)
	if unlisted := accepted.filter(t.Name(), diff(kafka.transcript, klamm.transcript)); unlisted != nil {
		t.Error("\n", report(unlisted))
	}
	if klamm.failure != "" {
		t.Error("on klamm: ", klamm.failure)
	} else if len(klamm.transcript) != len(kafka.transcript) {
		t.Errorf("Kafka took %d steps and klamm %d", len(kafka.transcript), len(klamm.transcript))
	}
}

func report(differences []difference) string {
	var text strings.Builder
	var last *step
	for _, d := range differences[:min(len(differences), maxReported)] {
		if d.step != last {
			last = d.step
			fmt.Fprintln(&text, last.heading())
		}
		fmt.Fprintf(&text, "    %s: kafka %s, klamm %s\n", d.path, d.kafka, d.klamm)
	}
	if more := len(differences) - maxReported; more > 0 {
		fmt.Fprintf(&text, "and %d more\n", more)
	}
	return text.String()
}
