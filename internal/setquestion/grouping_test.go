package setquestion

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
)

func TestNormalizeGroupingResolvesNamesAndDropsEmptyGroups(t *testing.T) {
	longName := strings.Repeat("é", MaxNameLength+1)
	set := &answer.Set{Items: []int32{0, 1, 2}, Names: []string{"US", "us", "Card fees", longName}}
	known := KnownNames{}
	known.Add("Login")
	known.Add("LOGIN")
	for name, expected := range map[string]string{
		"us": "us", "US": "US", " card\n\tFEES ": "Card fees", "login": "Login", "New\x00name": "New name", "a\xff": "a\uFFFD",
		longName: longName, "x" + longName: "x" + strings.Repeat("é", MaxNameLength-1),
	} {
		actual, err := NormalizeGrouping(set, Grouping{Groups: []answer.Group{{Items: []int32{0}, Name: name}}}, known, DescribeIndex)
		if err != nil || actual.Groups[0].Name != expected {
			t.Errorf("the name %q gave %v, %v, expected %q", name, actual, err, expected)
		}
	}

	actual, err := NormalizeGrouping(set, Grouping{Groups: []answer.Group{
		{Items: []int32{0}, Name: " "}, {Name: "US"}, {Items: []int32{0, 1}, Name: "new"}, {Items: []int32{1, 2}, Name: "NEW"},
	}}, known, DescribeIndex)
	if expected := []answer.Group{{Items: []int32{0, 1, 2}, Name: "new"}}; err != nil || !reflect.DeepEqual(actual.Groups, expected) {
		t.Errorf("groups = %v, %v, expected %v", actual.Groups, err, expected)
	}
}

// A labeler normalizes an answer, and the oracle does so again.
func TestNormalizeGroupingIsIdempotent(t *testing.T) {
	set := &answer.Set{Items: []int32{0, 1, 2, 3}, Names: []string{"a", "A", " b"}}
	groups := rapid.SliceOf(rapid.Custom(func(t *rapid.T) answer.Group {
		return answer.Group{
			Items: rapid.SliceOfDistinct(rapid.Int32Range(0, 3), rapid.ID).Draw(t, "items"), Name: rapid.StringMatching(`[aAbcC \n]{0,3}`).Draw(t, "name"),
		}
	}))
	rapid.Check(t, func(t *rapid.T) {
		once, err := NormalizeGrouping(set, Grouping{Groups: groups.Draw(t, "groups")}, nil, DescribeIndex)
		if err != nil {
			t.Fatal(err)
		}
		if twice, err := NormalizeGrouping(set, once, nil, DescribeIndex); err != nil || !reflect.DeepEqual(once, twice) {
			t.Fatalf("%v became %v, %v", once, twice, err)
		}
	})
}
