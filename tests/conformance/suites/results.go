package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path"
	"strings"
)

type outcome string

const (
	passed  outcome = "pass"
	failed  outcome = "fail"
	skipped outcome = "skip"
	notRun  outcome = ""
)

// results maps tests, named as "package.Test/subtest", to their outcomes.
type results map[string]outcome

// readResults reads the events of "go test -json". A test that starts and never ends has failed.
func readResults(events io.Reader) (results, error) {
	found := results{}
	for decoder := json.NewDecoder(events); decoder.More(); {
		var event struct{ Action, Package, Test string }
		if err := decoder.Decode(&event); err != nil {
			return nil, fmt.Errorf("reading test events: %w", err)
		}
		if event.Test == "" {
			continue
		}
		name := path.Base(event.Package) + "." + event.Test
		switch action := outcome(event.Action); action {
		case "run":
			found[name] = failed
		case passed, failed, skipped:
			found[name] = action
		}
	}
	return found, nil
}

// count returns how many tests, subtests included, had an outcome.
func (r results) count(wanted outcome) int {
	count := 0
	for _, got := range r {
		if got == wanted {
			count++
		}
	}
	return count
}

// within reports whether name is test or one of its subtests.
func within(name, test string) bool { return strings.HasPrefix(name+"/", test+"/") }
