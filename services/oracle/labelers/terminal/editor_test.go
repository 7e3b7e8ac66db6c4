package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
)

// typeKeys answers sets with keys that are separated by spaces, and returns the output. The input ends at a last pair.
func typeKeys(t *testing.T, run *labelertest.Run, keys string, sets ...answer.Set) string {
	return runSession(t, run, strings.ReplaceAll(keys, " ", "\n"), []answer.Pair{{A: 8, B: 9}}, sets)
}

func TestOneKeySortsAnItem(t *testing.T) {
	run := labelertest.Numbers(t, 12)
	set := answer.Set{
		Items: []int32{0, 1, 2, 3, 4, 5, 6}, Names: []string{"even", "#~abc"}, Examples: [][]int32{{10, 0}, {11}},
		Suggestion: []answer.Group{{Name: "even", Items: []int32{0, 1}}},
	}
	// The unsorted items come first: 2 to 6, of which 6 stays unsorted. Item 1 is the seventh.
	output := typeKeys(t, run, "a B N 3 u x 7 b accept", set)
	run.ExpectGroupings("#~1[1 3] #~2[3] even[0 2] ?[4]")
	if !strings.Contains(output, "a  even: 10 | 0 | 1\n  b  11\n") || !strings.Contains(output, "1 in no group") || strings.Contains(output, "#~") {
		t.Errorf("the output is\n%s", output)
	}
}

func TestAGroupKeepsItsKeyAndCanBeNamedLater(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	typeKeys(t, run, "n r even n accept b r odd a accept",
		answer.Set{Items: []int32{0, 1}}, answer.Set{Items: []int32{3, 4}, Names: []string{"prime"}})
	run.ExpectGroupings("#~1[1] even[0]", "#~1 odd[3] even[4]")
}

func TestAGroupStaysOnOfferWhileItsOnlyMemberIsAskedAgain(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	typeKeys(t, run, "n n accept a a accept", answer.Set{Items: []int32{0, 1}}, answer.Set{Items: []int32{0, 2}})
	run.ExpectGroupings("#~1[0] #~2[1]", "#~1[0 2]")
}

func TestUndoTakesBackAnEditAndThenTheSet(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	typeKeys(t, run, "n n z a a accept n z z 2 x accept",
		answer.Set{Items: []int32{0, 1, 2}}, answer.Set{Items: []int32{3, 4}})
	run.ExpectGroupings("#~1[0 2]")
}

func TestEveryListedGroupHasAKey(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	many := answer.Set{Items: []int32{0, 1}}
	for i := range len(groupKeys) + 2 {
		many.Names = append(many.Names, fmt.Sprint("name", i))
	}
	// The second set's name takes the key of a group that it does not list.
	typeKeys(t, run, ", b w accept a b accept", many, answer.Set{Items: []int32{2, 3}, Names: []string{"other", "name0"}})
	run.ExpectGroupings("name18[1] name20[0]", "name0[2] other[3]")
}
