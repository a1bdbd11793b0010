// Transcripts, and where two of them differ.

package compare

import (
	"fmt"
	"math"
	"strings"
)

const (
	absent    = "absent"
	noVersion = math.MinInt16
)

// field is one leaf of a reply.
type field struct {
	path  string // Such as Topics[~t].Partitions[0].ErrorCode.
	value string
	// wording is the text of a message, which is printed but not compared.
	wording string
	// dull marks a field that is compared but not worth printing.
	dull bool
}

// step is one request with its outcome, or one observation.
type step struct {
	site     string
	caseName string
	api      string
	key      int16
	version  int16 // noVersion for an observation.
	request  string
	fields   []field
}

type transcript []*step

func (s *step) heading() string {
	switch {
	case s.version == noVersion:
		return fmt.Sprintf("%s: %s", s.site, s.api)
	case s.caseName != "":
		return fmt.Sprintf("%s: %s v%d /%s", s.site, s.api, s.version, s.caseName)
	}
	return fmt.Sprintf("%s: %s v%d %s", s.site, s.api, s.version, s.request)
}

// String prints the fields of each struct on one line.
func (t transcript) String() string {
	var text strings.Builder
	for _, step := range t {
		text.WriteString(step.heading())
		line := "no parent yet"
		for _, f := range step.fields {
			if f.dull || f.value == outcomeReply {
				continue
			}
			parent, name := "", f.path
			if dot := strings.LastIndexByte(f.path, '.'); dot > strings.LastIndexByte(f.path, ']') {
				parent, name = " "+f.path[:dot]+":", f.path[dot+1:]
			}
			if parent != line {
				line = parent
				text.WriteString("\n   " + parent)
			}
			value := f.value
			if f.wording != "" {
				value = fmt.Sprintf("%.160q", f.wording)
			}
			fmt.Fprintf(&text, " %s=%s", name, value)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

type difference struct {
	step         *step
	path         string
	kafka, klamm string
}

// diff compares step by step, up to where the two runs stop sending the same requests.
func diff(kafka, klamm transcript) []difference {
	var all []difference
	for i := range min(len(kafka), len(klamm)) {
		a, b := kafka[i], klamm[i]
		if a.site != b.site || a.api != b.api || a.version != b.version {
			return append(all, difference{a, "next step", "this one", b.heading()})
		}
		all = append(all, diffStep(a, b)...)
	}
	return all
}

func diffStep(kafka, klamm *step) []difference {
	a, b := index(kafka.fields), index(klamm.fields)
	if a[outcomeField] != b[outcomeField] {
		return []difference{{kafka, outcomeField, a[outcomeField], b[outcomeField]}}
	}
	var found []difference
	reported := map[string]bool{}
	for _, fields := range [][]field{kafka.fields, klamm.fields} {
		for _, f := range fields {
			d := difference{kafka, f.path, a.at(f.path), b.at(f.path)}
			// An element that one side lacks is one difference, not one for each of its fields.
			for end, c := range f.path {
				if element := f.path[:end+1]; c == ']' && a.at(element) != b.at(element) {
					d = difference{kafka, element, a.at(element), b.at(element)}
					break
				}
			}
			if d.kafka != d.klamm && !reported[d.path] {
				reported[d.path] = true
				found = append(found, d)
			}
		}
	}
	return found
}

type valuesByPath map[string]string

func index(fields []field) valuesByPath {
	values := valuesByPath{}
	for _, f := range fields {
		values[f.path] = f.value
	}
	return values
}

func (v valuesByPath) at(path string) string {
	if value, found := v[path]; found {
		return value
	}
	return absent
}
