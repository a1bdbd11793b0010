// What a scenario can do besides sending requests.

package compare

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"klamm/conformance/harness"
)

const (
	// patience bounds the wait for something that is expected. It only has to be longer than a
	// busy machine needs.
	patience     = 45 * time.Second
	pollInterval = 20 * time.Millisecond
)

// t0 is the timestamp that records count from, in milliseconds. It is the same for both brokers,
// and far enough back not to be taken for a time that a broker chose.
var t0 = time.Now().Add(-2*time.Hour).Unix() * 1000

// scenario is one run against one cluster. Use it from a single goroutine; start sends requests
// that stay in flight.
type scenario struct {
	// conn is a connection to broker 1, open from the start.
	conn *conn

	cluster        harness.Cluster
	brokers        int32
	produceVersion int16
	prefix         string
	labels         *labels
	conns          []*conn
	fence          string // The topic that awaitChanges alters, and how often it has.
	fences         int
	quiet          bool
	caseName       string
	transcript     transcript
	failure        string
}

func newScenario(setup *setup, cluster harness.Cluster, prefix string) *scenario {
	s := &scenario{cluster: cluster, brokers: int32(max(setup.options.Brokers, 1)), prefix: prefix}
	s.produceVersion = 12
	if setup.options.Release == harness.Kafka39 {
		s.produceVersion = 11
	}
	s.labels = newLabels(prefix)
	s.labels.brokers = int64(s.brokers)
	for id := int32(1); id <= s.brokers; id++ {
		s.labels.addBroker(id, cluster.Addr(id))
	}
	return s
}

// play turns a panic into a failure, as a scenario may index into a reply that never came.
func (s *scenario) play(body func(*scenario)) {
	defer func() {
		if cause := recover(); cause != nil {
			s.failure = fmt.Sprintf("%s: %v", callSite(), cause)
		}
		for _, c := range s.conns {
			c.close()
		}
	}()
	s.conn = s.dial()
	s.warmUp()
	body(s)
}

// abort ends the scenario as failed.
func (s *scenario) abort(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func (s *scenario) must(err error) {
	if err != nil {
		s.abort("%v", err)
	}
}

// name makes a name that no other scenario uses. Transcripts show it as ~short.
func (s *scenario) name(short string) string { return s.prefix + short }

// quietly runs action without recording its requests.
func (s *scenario) quietly(action func()) {
	defer func(before bool) { s.quiet = before }(s.quiet)
	s.quiet = true
	action()
}

// as names the case that action's steps try. Reports and differences.txt see the scenario's name,
// a slash and this one.
func (s *scenario) as(name string, action func()) {
	defer func(before string) { s.caseName = before }(s.caseName)
	s.caseName = name
	action()
}

// await polls, without recording, until done reports true. Kafka applies most changes after it has
// replied, so a scenario awaits a change before it records anything that depends on it.
func (s *scenario) await(what string, done func() bool) {
	deadline := time.Now().Add(patience)
	s.quietly(func() {
		for !done() {
			if time.Now().After(deadline) {
				s.abort("gave up waiting for %s", what)
			}
			time.Sleep(pollInterval)
		}
	})
}

// observe records a value that the scenario has worked out. It is compared as a reply is.
func (s *scenario) observe(name string, value any) {
	s.record(&step{api: name, version: noVersion}, func() []field { return s.labels.flatten(value) })
}

// record adds a step, unless the scenario is quiet; only then may flattening hand out labels.
func (s *scenario) record(step *step, outcome func() []field) {
	if !s.quiet {
		step.site, step.caseName = callSite(), s.caseName
		step.fields = outcome()
		s.transcript = append(s.transcript, step)
	}
}

// restart stops the cluster cleanly and starts it again. Connections other than s.conn are lost.
// The scenario must run alone, on a setup other than the standard one.
func (s *scenario) restart() {
	s.must(s.cluster.Stop())
	s.resume()
}

// crash is restart with kill -9.
func (s *scenario) crash() {
	s.cluster.Kill()
	s.resume()
}

func (s *scenario) resume() {
	s.must(s.cluster.Start())
	s.conn = s.dial()
	s.awaitCoordinators()
}

// callSite names the lines of the scenario files that led here, innermost first.
func callSite() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	var sites []string
	inLoopBody := false // The body of a loop over a function has a frame of its own.
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasSuffix(frame.Function, ".(*scenario).play") {
			break
		}
		if strings.HasSuffix(frame.File, "_test.go") {
			if !inLoopBody {
				sites = append(sites, fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line))
			}
			inLoopBody = strings.Contains(frame.Function, "-range")
		}
	}
	return strings.Join(sites, " < ")
}

// between yields first to last, both included.
func between(first, last int16) func(func(int16) bool) {
	return func(yield func(int16) bool) {
		for version := first; version <= last && yield(version); version++ {
		}
	}
}
