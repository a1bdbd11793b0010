package main

import (
	"slices"
	"strings"
	"testing"
)

func TestJudge(t *testing.T) {
	kafka := results{"p.A": passed, "p.A/x": passed, "p.A/y": passed, "p.AB": passed, "p.C": failed}
	for name, c := range map[string]struct {
		changes    results
		exceptions string
		want       []string
	}{
		"equal results":      {},
		"a failure on Kafka": {changes: results{"p.C": skipped}},
		"a skip": {
			changes: results{"p.AB": skipped},
			want:    []string{"p.AB passes on Kafka and is skipped on klamm"},
		},
		"an exception covers subtests but no longer name": {
			changes:    results{"p.A": failed, "p.A/x": notRun, "p.AB": notRun},
			exceptions: "p.A needs quotas",
			want:       []string{"p.AB passes on Kafka and did not run on klamm"},
		},
		"an exception covers the parent but no sibling": {
			changes:    results{"p.A": failed, "p.A/x": failed, "p.A/y": failed},
			exceptions: "p.A/x needs quotas",
			want:       []string{"p.A/y passes on Kafka and fails on klamm"},
		},
		"a stale exception": {
			exceptions: "p.A needs quotas\np.AB flaky it sleeps",
			want:       []string{"p.A passes on klamm: remove its exception"},
		},
	} {
		klamm := results{}
		for _, layer := range []results{kafka, c.changes} {
			for test, outcome := range layer {
				klamm[test] = outcome
			}
		}
		exceptions, err := parseExceptions(c.exceptions)
		if got := judge(kafka, klamm, exceptions); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestAnExceptionNeedsItsReason(t *testing.T) {
	if _, err := parseExceptions("p.A needs"); err == nil {
		t.Error("accepted an exception without a reason")
	}
	if _, err := parseExceptions(exceptionsText); err != nil {
		t.Error(err)
	}
}

func TestATestThatNeverEndsHasFailed(t *testing.T) {
	got, err := readResults(strings.NewReader(`
		{"Action": "run", "Package": "m/p", "Test": "A"}
		{"Action": "run", "Package": "m/p", "Test": "B"}
		{"Action": "pass", "Package": "m/p", "Test": "A"}
		{"Action": "fail", "Package": "m/p"}`))
	if err != nil || len(got) != 2 || got["p.A"] != passed || got["p.B"] != failed {
		t.Errorf("got %v, %v", got, err)
	}
}
