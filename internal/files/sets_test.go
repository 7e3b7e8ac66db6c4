package files

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/table"
)

func readSetFile(t *testing.T, name, content string) (*Answers, error) {
	return ReadAnswers(writeTestFile(t, name, content), table.Options{}, NewIndex([]string{"w", "x", "y", "=z"}))
}

func TestReadSetTable(t *testing.T) {
	newSet := func(items []int32, groups ...answer.Group) answer.SetAnswer {
		return answer.SetAnswer{Items: items, Groups: groups}
	}
	for name, test := range map[string]struct {
		content  string
		expected Answers
	}{
		"rows in any order, with an item in no group and one in a group of its own": {
			"question,id,group\n1,w,1\n2,w,1\n1,x,1\n1,y,\n2,y,1\n1,=z,2\n",
			Answers{Sets: []answer.SetAnswer{newSet([]int32{0, 1, 2, 3}, answer.Group{Items: []int32{0, 1}})}, List: []answer.Answer{{A: 0, B: 2, Verdict: answer.Yes}}},
		},
		"several groups in one cell": {
			"Question;ID;Group\n1;w;1\n1;x;1, 2\n1;y;2\n",
			Answers{Sets: []answer.SetAnswer{newSet([]int32{0, 1, 2}, answer.Group{Items: []int32{0, 1}}, answer.Group{Items: []int32{1, 2}})}},
		},
		"a listed name as the group, and a name with no group": {
			"question,id,group,name,listed_names\n1,w,REFUNDS,,\"[\"\"refunds\"\"]\"\n1,x,?,login,\n1,y,?,,\n",
			Answers{Sets: []answer.SetAnswer{{
				Items: []int32{0, 1, 2}, Names: []string{"refunds"}, Unsure: []int32{2},
				Groups: []answer.Group{{Items: []int32{0}, Name: "refunds"}, {Items: []int32{1}, Name: "login"}},
			}}},
		},
		"a name that an earlier question used": {
			"question,id,group,name\n1,w,1,login\n1,x,,\n2,y,1,login\n2,x,,\n",
			Answers{Sets: []answer.SetAnswer{
				newSet([]int32{0, 1}, answer.Group{Items: []int32{0}, Name: "login"}),
				{Items: []int32{2, 1}, Names: []string{"login"}, Groups: []answer.Group{{Items: []int32{2}, Name: "login"}}},
			}},
		},
		"two labelers of one question": {
			"question,id,group,labeler\n1,w,,ann\n1,x,,ann\n1,w,?,bob\n1,x,?,bob\n",
			Answers{List: []answer.Answer{{A: 0, B: 1, Verdict: answer.No}, {A: 0, B: 1, Labeler: 1}}},
		},
		"a question that is not filled in": {"question,id,group\n1,w,?\n1,x,?\n1,y,?\n", Answers{Blank: 3}},
	} {
		actual, err := readSetFile(t, "answers.csv", test.content)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if diff := cmp.Diff(&test.expected, actual, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Answers{}, "Labelers")); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestMalformedSetsNameTheirLine(t *testing.T) {
	for content, expected := range map[string]string{
		"question,id,group\n1,w,1\n1,v,1\n":                                        `line 3: no item has the id "v"`,
		"question,id,group\n1,w,1\n,x,1\n":                                         "line 3: the row names no question",
		"question,id,group\n1,w,1\n1,w,?\n":                                        "line 3: the item has both",
		"question,id,group,name\n1,w,1,a\n1,x,1,b\n":                               `line 3: group "1" of this question is named both`,
		"question,id,group,labeler\n1,w,1,ann\n1,x,1,\n":                           "only some rows",
		`{"items":["w","x"],"groups":[{"items":["w","y"]}]}`:                       `line 1: the set is not valid: group 1 has the item "y"`,
		`{"items":["w","x"],"groups":[["w","x"]]}`:                                 `line 1: "groups" is not valid`,
		`{"a":"w","b":"x","answer":"no"}` + "\n" + `{"constraint":{"kind":"ALL"}}`: "line 2: the constraint is not valid",
	} {
		name := "answers.csv"
		if content[0] == '{' {
			name = "answers.jsonl"
		}
		if _, err := readSetFile(t, name, content); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gave the error %v, expected %q", content, err, expected)
		}
	}
}

func TestWrittenSetsAreReadBack(t *testing.T) {
	record := &oraclev1.SetRecord{
		Items: []string{"w", "x", "y", "=z"}, Names: []string{`=a, "b"`}, Unsure: []string{"y"}, Labeler: "ann", Review: true,
		Groups:   []*labelerv1.Group{{Items: []string{"w"}, Name: `=a, "b"`}, {Items: []string{"w", "=z"}}},
		Examples: []*labelerv1.Group{{Items: []string{"x"}}}, Suggestion: []*labelerv1.Group{{Items: []string{"w", "x"}}},
	}
	count := &oraclev1.Record{A: "w", B: "x", Verdict: labelerv1.Verdict_VERDICT_COUNT, Shared: 2, Labeler: "ann"}
	var csvText, jsonText strings.Builder
	for _, writer := range []interface {
		WriteSet(*oraclev1.SetRecord)
		WritePair(*oraclev1.Record)
		Flush() error
	}{NewSetWriter(&csvText, nil), NewLedgerWriter(&jsonText)} {
		writer.WritePair(count)
		writer.WriteSet(record)
		if err := writer.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	set := answer.SetAnswer{
		Items: []int32{0, 1, 2, 3}, Names: record.GetNames(), Unsure: []int32{2},
		Groups: []answer.Group{{Items: []int32{0}, Name: `=a, "b"`}, {Items: []int32{0, 3}}},
	}
	expectReading := func(name, content string, pair answer.Answer) {
		actual, err := readSetFile(t, name, content)
		expected := &Answers{List: []answer.Answer{pair}, Sets: []answer.SetAnswer{set}, Labelers: []string{"ann"}}
		if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: error %v (-expected +actual):\n%s", name, err, diff)
		}
	}
	expectReading("answers.csv", csvText.String(), answer.Answer{A: 0, B: 1, Verdict: answer.Yes})
	set.IsReview, set.Examples, set.Suggestion = true, [][]int32{{1}}, []answer.Group{{Items: []int32{0, 1}}}
	expectReading("answers.jsonl", jsonText.String(), answer.Answer{A: 0, B: 1, Verdict: answer.Count, Shared: 2})
}
