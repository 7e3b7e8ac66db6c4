package edit

import (
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/solver/outcome"
)

// newOutcome returns an outcome whose item i has the index i and the one cluster with the id ids[i].
func newOutcome(ids ...int32) *outcome.Outcome {
	o, a := &outcome.Outcome{}, &outcome.Assignment{NextID: 10}
	for i, id := range ids {
		o.Indices, o.Result.Memberships, a.Sets = append(o.Indices, int32(i)), append(o.Result.Memberships, nil), append(a.Sets, []int32{id})
	}
	return o.Reassign(a)
}

func newLabelMessage(index int32, id int) *oraclev1.Constraint {
	return &oraclev1.Constraint{Kind: kindMove, Items: []*oraclev1.ConstraintItem{{Index: index, Keys: []string{strconv.Itoa(id)}}}}
}

func newPairMessage(a, b int32, verdict labelerv1.Verdict) *oraclev1.Constraint {
	return &oraclev1.Constraint{Kind: kindPair, Verdict: verdict, Items: []*oraclev1.ConstraintItem{{Index: a}, {Index: b}}}
}

func parseSeries(t *testing.T, messages ...*oraclev1.Constraint) *Series {
	t.Helper()
	series, err := NewSeries(messages)
	if err != nil {
		t.Fatal(err)
	}
	return series
}

func checkSets(t *testing.T, actual *outcome.Outcome, expected ...[]int32) {
	t.Helper()
	if diff := cmp.Diff(expected, actual.GetAssignment().Sets); diff != "" {
		t.Errorf("the sets differ (-expected +actual):\n%s", diff)
	}
}

func TestCompileKeepsTheLaterLabelAndSkipsAbsentItems(t *testing.T) {
	merge := &oraclev1.Constraint{Kind: kindMerge, MergedKeys: []string{"5", "6"}}
	series := parseSeries(t, newLabelMessage(7, 4), newLabelMessage(7, 5), newLabelMessage(9, 6), newLabelMessage(8, 4), merge)
	expected := cluster.Constraints{Labels: []cluster.Label{{Item: 0, Keys: []int32{0}}, {Item: 1, Keys: []int32{0}}}, Names: []string{"five"}}
	if diff := cmp.Diff(expected, series.Compile([]int32{9, 7}, true, map[int32]string{5: "five", 6: "six"})); diff != "" {
		t.Error(diff)
	}
}

func TestAKeyMustBeAClusterID(t *testing.T) {
	for _, id := range []int{0, -1, maxClusterID + 1} {
		if _, err := NewSeries([]*oraclev1.Constraint{newLabelMessage(0, id)}); err == nil {
			t.Errorf("the key %d was accepted", id)
		}
	}
}

func TestEnforceGivesALabeledClusterItsID(t *testing.T) {
	checkSets(t, parseSeries(t, newLabelMessage(2, 1)).Enforce(newOutcome(1, 1, 2, 2), true), []int32{10}, []int32{10}, []int32{1}, []int32{1})
}

func TestTogetherIsTransitiveOnlyInAPartition(t *testing.T) {
	const yes, no = labelerv1.Verdict_VERDICT_YES, labelerv1.Verdict_VERDICT_NO
	series := parseSeries(t, newPairMessage(0, 1, yes), newPairMessage(1, 2, yes), newPairMessage(0, 2, no))
	checkSets(t, series.Enforce(newOutcome(1, 2, 3), true), []int32{1}, []int32{3}, []int32{3})
	checkSets(t, series.Enforce(newOutcome(1, 2, 3), false), []int32{1, 2}, []int32{2, 3}, []int32{3})
}

func TestAFitMayMoveItemsButNotRemoveAnUnmentionedCluster(t *testing.T) {
	previous, fitted := newOutcome(1, 2, 2, 3, 3, 3), newOutcome(1, 1, 1, 1, 3, 3)
	checkSets(t, parseSeries(t, newLabelMessage(0, 1)).PreserveClusters(previous, fitted, true),
		[]int32{1}, []int32{2}, []int32{2}, []int32{1}, []int32{3}, []int32{3})
}
