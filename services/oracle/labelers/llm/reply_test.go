package llm

import (
	"maps"
	"testing"

	"github.com/akin/akin/cluster/answer"
)

func TestOnlyPlainVerdictsAreRead(t *testing.T) {
	type found = map[int]answer.Verdict
	for _, c := range []struct {
		reply    string
		pairs    int
		expected found
	}{
		{`{"answers":[{"pair":2,"answer":"no"},{"pair":1,"answer":"Yes"}]}`, 2, found{1: answer.Yes, 2: answer.No}},
		{"```json\n{\"answers\":[{\"pair\":1,\"answer\":\"unsure\"}]}\n```", 1, found{1: answer.Unsure}},
		{"Here you go:\n1: yes\r\n**Pair 3.** No.", 3, found{1: answer.Yes, 3: answer.No}},
		{"<think>\nno\n</think>\nYes!", 1, found{1: answer.Yes}},
		{"<think>\nno\n", 1, nil},
		{`<thought>{"answers":[{"pair":1,"answer":"no"}]}`, 1, nil},
		{`Not {"answers":[{"pair":1,"answer":"unsure"}]}, but {"answers":[{"pair":1,"answer":"no"}]} {sic}`, 1, found{1: answer.No}},
		{"no", 2, nil},
		{"No, I cannot help with that.", 1, nil},
		{"1: not sure", 1, nil},
		{"1: yes\n1: no", 1, nil},
		{"0: yes\n1: no", 2, nil},
		{`{"answers":[{"pair":1}]}`, 1, nil},
		{`{"answers":[{"pair":1,"answer":"no"`, 1, nil},
		{"", 1, nil},
	} {
		if got := readVerdicts(c.reply, c.pairs); !maps.Equal(got, c.expected) {
			t.Errorf("%q gives %v, expected %v", c.reply, got, c.expected)
		}
	}
}

func FuzzReadVerdicts(f *testing.F) {
	f.Add("1: yes\n2: no", 2)
	f.Add(`{"answers":[{"pair":1,"answer":"no"}]}`, 1)
	f.Fuzz(func(t *testing.T, reply string, pairs int) {
		for number, verdict := range readVerdicts(reply, pairs) {
			if number < 1 || number > pairs || verdict == answer.Count {
				t.Errorf("pair %d of %d has verdict %d", number, pairs, verdict)
			}
		}
	})
}
