// One-line summaries of requests, for reports.

package compare

import (
	"fmt"
	"reflect"
	"strings"
)

const maxSummaryLength = 400

// summarize prints the fields of a request that are not at their defaults.
func (l *labels) summarize(request any) string {
	summary := l.peek().summarizeValue(place{}, reflect.ValueOf(request))
	if len(summary) > maxSummaryLength {
		return summary[:maxSummaryLength] + "..."
	}
	return summary
}

func (l *labels) summarizeValue(at place, v reflect.Value) string {
	if at.name == "Records" {
		return fmt.Sprintf("<%d bytes>", v.Len())
	}
	if leaf, isLeaf := l.leaf(at, v); isLeaf {
		return leaf.value
	}
	var parts []string
	if v = reflect.Indirect(v); v.Kind() == reflect.Slice {
		for i := range min(v.Len(), maxSummaryLength) {
			parts = append(parts, l.summarizeValue(place{}, v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	defaults := defaultOf(v.Type())
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		if name != "Version" && !reflect.DeepEqual(v.Field(i).Interface(), defaults.Field(i).Interface()) {
			parts = append(parts, name+"="+l.summarizeValue(place{v.Type().Name(), name}, v.Field(i)))
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}

func defaultOf(structType reflect.Type) reflect.Value {
	value := reflect.New(structType)
	if message, isMessage := value.Interface().(interface{ Default() }); isMessage {
		message.Default()
	}
	return value.Elem()
}

func isDefault(v reflect.Value) bool {
	return reflect.DeepEqual(v.Interface(), defaultOf(v.Type()).Interface())
}
