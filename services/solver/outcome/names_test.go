package outcome

import (
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func TestClusterNamesFollowRenumberingAndUserNamesWin(t *testing.T) {
	o := &Outcome{
		IDs: make([]string, 6), Indices: []int32{0, 1, 2, 3, 4, 5},
		Result: cluster.Result{
			Memberships: [][]int32{{0}, {2}, {2}, {3}, {3}, {3}},
			Names:       []string{answer.PlaceholderPrefix + "1", "empty", "login", "refunds"},
		},
	}
	o.Inherit(Lineage{})
	var actual []string
	err := o.Send(View{Names: map[int32]string{2: "sign-in"}}, func(page *solverv1.ResultPage) error {
		for _, next := range page.GetClusters() {
			actual = append(actual, next.GetName())
		}
		return nil
	})
	if expected := []string{"refunds", "sign-in", ""}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("names are %q, expected %q; error: %v", actual, expected, err)
	}
}
