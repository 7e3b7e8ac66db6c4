package llm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/setquestion"
)

func TestReadGrouping(t *testing.T) {
	listed := []string{"fees", "login"}
	for _, c := range []struct {
		name, reply string
		listedNames []string
		expected    string
	}{
		{"numbers and names", `{"a":"2","b":"Lost card","c":"lost  card"}`, listed, "{[{[10] login} {[11 12] Lost card}] []}"},
		{"several, none and unsure", `{"a":"1; cash","b":"","c":"?"}`, listed, "{[{[10] fees} {[10] cash}] [12]}"},
		{"other JSON types", `{"A":1,"b":[1,"2"],"c":null}`, listed, "{[{[10 11] fees} {[11] login}] [12]}"},
		{"decorated numbers", `{"a":"Group 1","b":"1, 2","c":"2 \"login\""}`, listed, "{[{[10 11] fees} {[11 12] login}] []}"},
		{"a name that starts with a number", `{"a":"2 factor codes","b":"","c":""}`, listed, "{[{[10] 2 factor codes}] []}"},
		{"an omitted id", `{"a":"1","c":"1"}`, listed, "{[{[10 12] fees}] [11]}"},
		{"a repeated id", `{"a":"1","b":"1","b":"2","c":"1"}`, listed, "{[{[10 12] fees}] [11]}"},
		{"an invented id", `{"a":"1","q":"2","c":"1"}`, listed, "{[{[10 12] fees}] [11]}"},
		{"an invented group", `{"a":"1","b":"1;3","c":0}`, listed, "{[{[10] fees}] [11 12]}"},
		{"an invented placeholder", `{"a":"1","b":"#~x","c":"1"}`, listed, "{[{[10 12] fees}] [11]}"},
		{"no name", `{"a":"1","b":",","c":"GROUP"}`, listed, "{[{[10] fees}] [11 12]}"},
		{"the model's own numbers", `{"a":"1","b":"2","c":"1"}`, nil, "{[{[10 12] } {[11] }] []}"},
		{"reasoning and a code fence", "<think>{\"a\":\"2\"}</think>Sure:\n```json\n{\"items\":{\"a\":\"1\",\"b\":\"\",\"c\":\"\"}}\n```", listed, "{[{[10] fees}] []}"},
		{"lines", "Here you go:\na: 1\n- **b**: cash\nc:\n", listed, "{[{[10] fees} {[11] cash}] []}"},
	} {
		grouping := readGrouping(c.reply, []int32{10, 11, 12}, c.listedNames)
		if actual := fmt.Sprint(grouping.Grouping); actual != c.expected || !grouping.isReadable {
			t.Errorf("%s: got %s (readable: %v), expected %s", c.name, actual, grouping.isReadable, c.expected)
		}
	}
}

func TestAReplyWithNoItemIsUnreadable(t *testing.T) {
	for _, reply := range []string{"", "I cannot help with that.", `{"q":"1"}`, `{"a":"1","b":`, `<think>a: 1`} {
		if grouping := readGrouping(reply, []int32{10, 11}, []string{"fees"}); grouping.isReadable || len(grouping.Unsure) != 2 {
			t.Errorf("%q gives %v", reply, grouping)
		}
	}
}

func TestLocalIDsAreDistinctAndReadable(t *testing.T) {
	var indices []int32
	var reply strings.Builder
	for i := range answer.MaxSetSize {
		indices = append(indices, int32(i))
		fmt.Fprintf(&reply, "%s: name %d\n", formatLocalID(i), i)
	}
	if grouping := readGrouping(reply.String(), indices, nil); len(grouping.Groups) != answer.MaxSetSize {
		t.Errorf("the grouping is %v", grouping)
	}
}

func FuzzTheOracleAcceptsAnyGrouping(f *testing.F) {
	f.Add(`{"a":"1;1;fees","b":["x",["X"]],"c":"?"}`)
	f.Add("a: 2\na: 2\nb: \xff;\x00\nc: 99999999999999999999")
	f.Fuzz(func(t *testing.T, reply string) {
		set := &answer.Set{Items: []int32{10, 11, 12}, Names: []string{"fees", "#~x"}}
		grouping := readGrouping(reply, set.Items, set.Names)
		if _, err := setquestion.NormalizeGrouping(set, grouping.Grouping, nil, func(item int32) string { return fmt.Sprint(item) }); err != nil {
			t.Errorf("%q gives %v: %v", reply, grouping, err)
		}
	})
}
