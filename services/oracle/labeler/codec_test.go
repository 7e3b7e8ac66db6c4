package labeler

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/akin/akin/cluster/answer"
)

var lines = map[string]Answer{
	`{"id": 7, "answer": "yes"}`:                            {ID: 7, Verdict: answer.Yes},
	`{"id":"8","answer":" No ","labeler":"w\u00e9","x":[]}`: {ID: 8, Verdict: answer.No, Labeler: "wé"},
	`{"shared": 2, "id": 9007199254740991, "labeler": 3}`:   {ID: 1<<53 - 1, Verdict: answer.Count, Shared: 2, Labeler: "3"},
	`{"id": 1, "answer": true, "shared": null}`:             {ID: 1, Verdict: answer.Yes},
	`{"id": 1, "answer": "unsure", "unsure": true}`:         {ID: 1, Verdict: answer.Unsure},
}

func parsePairAnswer(line []byte) (Answer, error) {
	return ParseAnswerJSON(line, func(id uint64) (Question, error) { return Question{ID: id}, nil }, nil)
}

// parseSetAnswer reads an answer to question 7, on the items "0" to "3" and the name "Refunds".
func parseSetAnswer(line []byte) (Answer, error) {
	asked := Question{ID: 7, Set: &answer.Set{Items: []int32{0, 1, 2, 3}, Names: []string{"Refunds"}}}
	return ParseAnswerJSON(line, func(uint64) (Question, error) { return asked, nil }, func(index int32) string { return strconv.Itoa(int(index)) })
}

var setLines = map[string]Grouping{
	`{"id": 7, "groups": []}`:   {},
	`{"id": 7, "groups": null}`: {},
	`{"unsure": ["3"]}`:         {Unsure: []int32{3}},
	`{"groups": [{"items": [0, "1"], "name": null}, {"items": ["1"], "name": " refunds"}], "unsure": null}`: {
		Groups: []answer.Group{{Items: []int32{0, 1}}, {Items: []int32{1}, Name: "Refunds"}},
	},
}

func TestParseAnswerJSONReadsGroups(t *testing.T) {
	for line, expected := range setLines {
		if actual, err := parseSetAnswer([]byte(line)); err != nil || !reflect.DeepEqual(actual, Answer{ID: 7, Grouping: &expected}) {
			t.Errorf("%s gave %+v, %v", line, actual.Grouping, err)
		}
	}
}

func TestParseAnswerJSONNamesTheQuestionAndCauseOfMalformedGroups(t *testing.T) {
	for line, cause := range map[string]string{
		`{"answer": "yes"}`:                                    `needs "groups"`,
		`{"groups": [["0", "1"]]}`:                             "list of objects",
		`{"groups": [{"ids": ["0", "1"]}]}`:                    `group 1 needs "items"`,
		`{"groups": [], "unsure": true}`:                       `"unsure" must be a list`,
		`{"groups": [{"items": ["0", "a\nb"]}]}`:               `group 1 has the item "a\nb", which is not in the question`,
		`{"groups": [{"items": ["0", "0"]}]}`:                  `group 1 has the item "0" twice`,
		`{"groups": [{"items": ["0", "1"]}], "unsure": ["1"]}`: `"1" is both in group 1 and in "unsure"`,
	} {
		if _, err := parseSetAnswer([]byte(line)); err == nil || !strings.HasPrefix(err.Error(), "question 7: ") || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gave the error %v, expected %q", line, err, cause)
		}
	}
}

func TestAnswersAreReadAsLanguagesPrintThem(t *testing.T) {
	for line, want := range lines {
		if got, err := parsePairAnswer([]byte(line)); err != nil || got != want {
			t.Errorf("%s gave %+v, %v", line, got, err)
		}
	}
}

func TestAnUnreadableAnswerIsNeverTakenAsOne(t *testing.T) {
	for _, line := range []string{
		`yes`, `null`, `[]`, `{"id": 1}`, `{"id": 1, "answer": null}`, `{"id": 1, "answer": ""}`, `{"id": 1, "answer": ["no"]}`,
		`{"id": 1, "shared": -1}`, `{"id": 1, "shared": 0.5}`, `{"id": 1, "shared": 65536}`, `{"id": -1, "answer": "no"}`,
		`{"id": 1, "answer": "no"} and more`, `{"id": 1, "answer": "no", "labeler": "a\nb"}`,
	} {
		if got, err := parsePairAnswer([]byte(line)); err == nil {
			t.Errorf("%s gave %+v", line, got)
		}
	}
}

func FuzzParseAnswerJSON(f *testing.F) {
	for line := range lines {
		f.Add([]byte(line))
	}
	for line := range setLines {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if parsed, err := parseSetAnswer(line); err == nil && (!json.Valid(line) || parsed.Grouping == nil) {
			t.Fatalf("accepted as %+v", parsed)
		}
		got, err := parsePairAnswer(line)
		if err == nil && (!json.Valid(line) || got.Verdict > answer.Count || !utf8.ValidString(got.Labeler)) {
			t.Fatalf("accepted as %+v", got)
		}
	})
}

func FuzzAppendQuestionJSON(f *testing.F) {
	f.Add(`"id"`, "a\nb", `\`)
	f.Fuzz(func(t *testing.T, id, column, value string) {
		if !utf8.ValidString(id) || !utf8.ValidString(column) || !utf8.ValidString(value) {
			t.Skip("the API carries only UTF-8")
		}
		item := AppendItemJSON(nil, []string{column}, Item{ID: id, Values: []string{value}})
		var got struct {
			B struct {
				ID     string
				Fields map[string]string
			}
		}
		if err := json.Unmarshal(AppendQuestionJSON(nil, Question{ID: 1}, func(int32) []byte { return item }), &got); err != nil || got.B.ID != id || got.B.Fields[column] != value {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
