// Stand-ins for the values that each broker chooses for itself: ids, addresses and times.

package compare

import (
	"fmt"
	"net"
	"regexp"
	"strings"
	"time"
)

// labels numbers the ids of one run in the order in which they appear. Two runs then agree exactly
// when the same ids are equal, different and missing in both.
type labels struct {
	prefix  string
	started time.Time
	brokers int64
	known   map[string]string // From kind and id to label.
	counts  map[string]int    // By kind.
	frozen  bool              // An id that has no label yet gets none.
}

func newLabels(prefix string) *labels {
	return &labels{prefix: prefix, started: time.Now(), known: map[string]string{}, counts: map[string]int{}}
}

// peek returns a view that hands out no labels.
func (l *labels) peek() *labels {
	view := *l
	view.frozen = true
	return &view
}

func (l *labels) of(kind string, id any) string {
	key := fmt.Sprint(kind, " ", id)
	if _, found := l.known[key]; !found {
		if l.frozen {
			return "<" + kind + ">"
		}
		l.counts[kind]++
		l.known[key] = fmt.Sprintf("<%s %d>", kind, l.counts[kind])
	}
	return l.known[key]
}

// addTopic labels a topic's id with its name, numbered if the name has had other ids.
func (l *labels) addTopic(name string, id [16]byte) {
	if key := fmt.Sprint("uuid ", id); l.known[key] == "" {
		l.known[key] = strings.Replace(l.of("id of "+l.shorten(name), id), " 1>", ">", 1)
	}
}

func (l *labels) addBroker(id int32, addr string) {
	_, port, _ := net.SplitHostPort(addr)
	l.known["port "+port] = fmt.Sprintf("<port of %d>", id)
}

// shorten replaces the scenario's prefix.
func (l *labels) shorten(text string) string { return strings.ReplaceAll(text, l.prefix, "~") }

var anyPrefix = regexp.MustCompile(`s[0-9a-f]{8}-`)

// isForeign reports whether a shortened name belongs to another scenario.
func isForeign(name string) bool { return anyPrefix.MatchString(name) }

// time keeps a timestamp that the scenario chose, and blurs one that the broker's clock gave.
func (l *labels) time(millis int64) string {
	const slack, day = 1000, 24 * 60 * 60 * 1000
	switch {
	case millis >= l.started.UnixMilli()-slack && millis <= time.Now().UnixMilli()+slack:
		return "<now>"
	case millis >= t0-365*day && millis <= t0+365*day:
		return fmt.Sprintf("t0%+d", millis-t0)
	}
	return fmt.Sprint(millis)
}
