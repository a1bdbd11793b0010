// Turning a reply into comparable fields. This file decides what two brokers may differ in:
//
//   - Ids become labels, addresses name their broker, and times from the broker's clock are "now".
//   - Sizes of the disk and positions in the metadata log are only known or unknown.
//   - Messages are null, empty or some text.
//   - Lists are sets, as Kafka's come out of hash maps, except for those in orderedLists.
//   - Entries that are named after other scenarios are left out.

package compare

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// orderedLists are those whose order means something, as Type.Field.
var orderedLists = []string{
	"DescribeConfigsResponseResourceConfig.ConfigSynonyms",
	"DescribeTopicPartitionsResponse.Topics",
	"DescribeTopicPartitionsResponseTopic.Partitions",
	"DescribeTopicPartitionsResponseTopicPartition.Replicas",
	"FetchResponseTopicPartition.AbortedTransactions",
	"ListPartitionReassignmentsResponseTopicPartition.Replicas",
	"ListOffsetsResponseTopicPartition.OldStyleOffsets",
	"MetadataResponseTopicPartition.Replicas",
}

var nullableLists = []string{
	"CreateTopicsResponseTopic.Configs",
	"DescribeTopicPartitionsResponseTopicPartition.EligibleLeaderReplicas",
	"DescribeTopicPartitionsResponseTopicPartition.LastKnownELR",
	"FetchResponseTopicPartition.AbortedTransactions",
}

// keyFields can name an element of a list. The first one that is set does.
var keyFields = []string{"Group", "GroupID", "TransactionalID", "ResourceName", "Topic", "TopicID",
	"Name", "Key", "ApiKey", "Partition", "NodeID", "MemberID", "ProducerID", "ReplicaID"}

// maxShownBytes is the length above which a value is compared by its hash.
const maxShownBytes = 200

// place says where a value stands: the type of its struct and the name of its field.
type place struct{ owner, name string }

type flattener struct {
	*labels
	fields []field
}

func (l *labels) flatten(value any) []field {
	f := flattener{labels: l}
	f.add("", place{}, reflect.ValueOf(value))
	return f.fields
}

func (f *flattener) add(path string, at place, v reflect.Value) {
	if at.name == "RecordBatches" {
		f.addRecords(path, v.Bytes())
	} else if leaf, isLeaf := f.leaf(at, v); isLeaf {
		leaf.path = cmp.Or(path, "value")
		f.fields = append(f.fields, leaf)
	} else if v = reflect.Indirect(v); v.Kind() == reflect.Struct {
		f.addStruct(path, v)
	} else {
		f.addList(path, at, v)
	}
}

func (f *flattener) addStruct(path string, v reflect.Value) {
	first := len(f.fields)
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		if v.Type().Field(i).IsExported() && (path != "" || name != "Version") {
			f.add(strings.TrimPrefix(path+"."+name, "."), place{v.Type().Name(), name}, v.Field(i))
		}
	}
	if path != "" && !strings.HasSuffix(path, "]") && isDefault(v) {
		for i := first; i < len(f.fields); i++ {
			f.fields[i].dull = true
		}
	}
}

func (f *flattener) addList(path string, at place, v reflect.Value) {
	type element struct {
		value   reflect.Value
		sortKey string
	}
	var elements []element
	for i := range v.Len() {
		if key := f.peek().key(v.Index(i)); !isForeign(key) {
			for _, leaf := range f.peek().flatten(v.Index(i).Interface()) {
				key += " " + leaf.value
			}
			elements = append(elements, element{v.Index(i), key})
		}
	}
	ordered := isOrdered(at)
	if !ordered {
		slices.SortStableFunc(elements, func(a, b element) int { return cmp.Compare(a.sortKey, b.sortKey) })
	}
	// As for an empty list, so that the two differ in their elements only.
	f.fields = append(f.fields, field{path: path, value: "[]", dull: len(elements) > 0})
	var keys []string
	seen := map[string]int{}
	for i, e := range elements {
		key := cmp.Or(f.key(e.value), fmt.Sprint(i))
		if seen[key]++; seen[key] > 1 {
			key = fmt.Sprintf("%s #%d", key, seen[key])
		}
		keys = append(keys, key)
		f.fields = append(f.fields, field{path: path + "[" + key + "]", value: "present", dull: true})
		f.add(path+"["+key+"]", place{}, e.value)
	}
	if ordered && len(keys) > 1 {
		f.fields = append(f.fields, field{path: path + ".order", value: fmt.Sprint(keys), dull: true})
	}
}

// isOrdered holds for orderedLists, and for the lists in a scenario's own observations.
func isOrdered(at place) bool {
	return slices.Contains(orderedLists, at.owner+"."+at.name) ||
		!strings.Contains(at.owner, "Response") && !strings.Contains(at.owner, "Assignment")
}

// key names an element of a list, or returns "" if nothing in it can.
func (l *labels) key(element reflect.Value) string {
	if element = reflect.Indirect(element); element.Kind() != reflect.Struct {
		return ""
	}
	for _, name := range keyFields {
		v := element.FieldByName(name)
		if !v.IsValid() || v.IsZero() && !v.CanInt() {
			continue
		}
		if leaf, isLeaf := l.leaf(place{element.Type().Name(), name}, v); isLeaf {
			return strings.Trim(leaf.value, `"`)
		}
	}
	return ""
}

// leaf renders v unless it is a struct or a list of structs.
func (l *labels) leaf(at place, v reflect.Value) (leaf field, isLeaf bool) {
	switch {
	case !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil():
		return field{value: "null"}, true
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return l.leaf(at, v.Elem())
	case v.Kind() == reflect.Slice && v.IsNil():
		return field{value: nilList(at, v), dull: true}, true
	}
	switch value := v.Interface().(type) {
	case kmsg.Tags:
		return field{value: fmt.Sprintf("%x", value.AppendEach(nil)), dull: value.Len() == 0}, true
	case [16]byte:
		if v.IsZero() {
			return field{value: "zero"}, true
		}
		return field{value: l.of("uuid", value)}, true
	case []byte:
		return field{value: l.quote(string(value))}, true
	case string:
		return l.text(at, value), true
	}
	switch {
	case v.Kind() == reflect.Struct:
		return field{}, false
	case v.Kind() == reflect.Slice:
		return l.plainList(at, v)
	case v.CanInt():
		return l.number(at, v.Int(), v.Interface()), true
	case v.CanUint():
		return l.number(at, int64(v.Uint()), v.Interface()), true
	}
	return field{value: l.shorten(fmt.Sprint(v.Interface()))}, true
}

// nilList tells null from empty. kmsg decodes both as nil where a list cannot be null.
func nilList(at place, v reflect.Value) string {
	if v.Type().Elem().Kind() == reflect.Uint8 || slices.Contains(nullableLists, at.owner+"."+at.name) {
		return "null"
	}
	return "[]"
}

func (l *labels) plainList(at place, v reflect.Value) (field, bool) {
	items := make([]string, v.Len())
	for i := range items {
		item, isLeaf := l.leaf(at, v.Index(i))
		if !isLeaf {
			return field{}, false
		}
		items[i] = item.value
	}
	if !isOrdered(at) {
		slices.Sort(items)
	}
	return field{value: fmt.Sprint(items)}, true
}

func (l *labels) text(at place, text string) field {
	switch {
	case text == "":
	case strings.HasSuffix(at.name, "ErrorMessage") || at.name == "Documentation":
		return field{value: "<text>", wording: l.shorten(text)}
	case at.name == "MemberID" || at.name == "LeaderID":
		return field{value: l.of("member", text)}
	case at.name == "ClusterID":
		return field{value: l.of("cluster", text)}
	case at.name == "Dir":
		return field{value: l.of("path", text)}
	}
	return field{value: l.quote(text)}
}

func (l *labels) number(at place, n int64, typed any) field {
	switch {
	case strings.HasSuffix(at.name, "ErrorCode"):
		return field{value: errorName(int16(n))}
	case at.name == "ApiKey":
		return field{value: kmsg.NameForKey(int16(n))}
	case at.name == "ThrottleMillis":
		return field{value: fmt.Sprint(n), dull: n == 0}
	case strings.HasSuffix(at.name, "ProducerID") && n >= 0:
		return field{value: l.of("producer", n)}
	case at.name == "ControllerID" && l.brokers > 1 && n >= 1 && n <= l.brokers:
		return field{value: "<a broker>"} // Kafka names one at random.
	case at.name == "SessionID" && n != 0:
		return field{value: l.of("session", n)}
	case isQuorumOffset(at) && n >= 0:
		return field{value: "<offset>"}
	case (at.name == "TotalBytes" || at.name == "UsableBytes") && n > 0:
		return field{value: "<size>"}
	case at.name == "Port" && n > 0:
		return field{value: l.of("port", n)}
	case strings.HasSuffix(at.name, "Timestamp") || at.name == "LogAppendTime":
		return field{value: l.time(n)}
	}
	return field{value: fmt.Sprint(typed)}
}

// isQuorumOffset holds for positions and epochs of the metadata log, which in Kafka grow with time.
func isQuorumOffset(at place) bool {
	return at.name == "FinalizedFeaturesEpoch" ||
		strings.HasPrefix(at.owner, "DescribeQuorum") &&
			(at.name == "HighWatermark" || at.name == "LogEndOffset" || at.name == "LeaderEpoch")
}

func (l *labels) quote(text string) string {
	if text = l.shorten(text); len(text) > maxShownBytes {
		return fmt.Sprintf("<%.16q, %d bytes, %.4x>", text, len(text), sha256.Sum256([]byte(text)))
	}
	return fmt.Sprintf("%q", text)
}

func errorName(code int16) string {
	if code == 0 {
		return "NONE"
	}
	if known := kerr.TypedErrorForCode(code); known.Code == code {
		return known.Message
	}
	return fmt.Sprint(code)
}
