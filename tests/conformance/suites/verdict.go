package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An exception excuses a test, with its subtests, from passing on klamm.
type exception struct {
	test string
	// A flaky test also fails on Kafka now and then. Any other exception must be needed.
	flaky bool
}

// parseExceptions reads lines of the form "TEST needs REASON" and "TEST flaky REASON".
func parseExceptions(text string) ([]exception, error) {
	var exceptions []exception
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if len(words) < 3 || (words[1] != "needs" && words[1] != "flaky") {
			return nil, fmt.Errorf("%q is not TEST needs|flaky REASON", strings.TrimSpace(line))
		}
		exceptions = append(exceptions, exception{words[0], words[1] == "flaky"})
	}
	return exceptions, nil
}

// judge returns a line for each test that passes on Kafka, does not pass on klamm and is not
// excused, and for each exception that is no longer needed.
func judge(kafka, klamm results, exceptions []exception) []string {
	var faults []string
	for _, name := range slices.Sorted(maps.Keys(kafka)) {
		if kafka[name] != passed || klamm[name] == passed || excused(name, klamm, exceptions) {
			continue
		}
		words := map[outcome]string{failed: "fails", skipped: "is skipped", notRun: "did not run"}
		faults = append(faults, fmt.Sprintf("%s passes on Kafka and %s on klamm",
			name, words[klamm[name]]))
	}
	for _, e := range exceptions {
		if !e.flaky && klamm[e.test] == passed {
			faults = append(faults, e.test+" passes on klamm: remove its exception")
		}
	}
	return faults
}

// excused reports whether an exception covers a test, or a subtest whose failure fails it. Its
// other subtests are still judged on their own.
func excused(name string, klamm results, exceptions []exception) bool {
	return slices.ContainsFunc(exceptions, func(e exception) bool {
		return within(name, e.test) || (within(e.test, name) && klamm[e.test] == failed)
	})
}
