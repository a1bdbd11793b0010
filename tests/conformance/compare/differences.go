// The list of deliberate differences, whose format differences.txt describes.

package compare

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed differences.txt
var differencesText string

var accepted = mustParseDifferences(differencesText)

// allowance is one line of the list.
type allowance struct {
	line                          int
	scenario, field, kafka, klamm *regexp.Regexp
	test                          *regexp.Regexp // The scenario without its case; nil for "*".
	needed                        bool
}

type allowances struct {
	lock    sync.Mutex
	entries []*allowance
}

func mustParseDifferences(text string) *allowances {
	list, err := parseDifferences(text)
	if err != nil {
		panic(err)
	}
	return list
}

func parseDifferences(text string) (*allowances, error) {
	list := &allowances{}
	hasReason := false
	for i, line := range strings.Split(text, "\n") {
		switch {
		case line == "" || line[0] == '#':
			hasReason = false
		case line[0] != ' ':
			hasReason = true
		default:
			columns := strings.Split(line, " | ")
			if len(columns) != 4 || !hasReason {
				return nil, fmt.Errorf("differences.txt:%d: an entry has four columns and follows its reason", i+1)
			}
			entry := &allowance{line: i + 1, scenario: glob(columns[0]), field: glob(columns[1]),
				kafka: glob(columns[2]), klamm: glob(columns[3])}
			if test, _, _ := strings.Cut(strings.TrimSpace(columns[0]), "/"); test != "*" {
				entry.test = glob(test)
			}
			list.entries = append(list.entries, entry)
		}
	}
	return list, nil
}

func glob(pattern string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.TrimSpace(pattern))
	return regexp.MustCompile("^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
}

// filter returns the differences that the list does not allow.
func (a *allowances) filter(scenario string, differences []difference) (unlisted []difference) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for _, d := range differences {
		found := slices.IndexFunc(a.entries, func(e *allowance) bool {
			return (e.scenario.MatchString(scenario) || e.scenario.MatchString(scenario+"/"+d.step.caseName)) &&
				e.field.MatchString(d.step.api+"."+d.path) &&
				e.kafka.MatchString(d.kafka) && e.klamm.MatchString(d.klamm)
		})
		if found < 0 {
			unlisted = append(unlisted, d)
		} else {
			a.entries[found].needed = true
		}
	}
	return unlisted
}

// noteSkipped leaves the entries that name a slow scenario to be judged by the full run.
func (a *allowances) noteSkipped(scenario string) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for _, e := range a.entries {
		e.needed = e.needed || e.test != nil && e.test.MatchString(scenario)
	}
}

// stale complains of each entry that no scenario needed.
func (a *allowances) stale() (complaints []string) {
	for _, e := range a.entries {
		if !e.needed {
			complaints = append(complaints, fmt.Sprintf("differences.txt:%d is stale: the brokers agree", e.line))
		}
	}
	return complaints
}
