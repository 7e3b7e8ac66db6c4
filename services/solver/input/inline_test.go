package input

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func TestFieldsVectorsAndAnswersFollowTheirItems(t *testing.T) {
	var inline Inline
	err := inline.Add([]*solverv1.Item{
		{Id: "10", Fields: map[string]string{"title": "ten"}, Vector: []float32{10, -10}},
		{Id: "2", Vector: []float32{2, -2}},
		{Id: "9", Fields: map[string]string{"note": "nine"}, Vector: []float32{9, -9}},
	})
	if err != nil {
		t.Fatal(err)
	}
	items, embeddings, err := inline.Arranged()
	if err != nil {
		t.Fatal(err)
	}
	answers := items.RemapIndices(Batch{Pairs: []answer.Answer{{A: 0, B: 3}, {A: 0, B: 1}}}).Pairs
	got := []any{items.IDs, items.Listing, items.Columns, items.Cells, embeddings.Values, answers}
	want := []any{
		[]string{"2", "9", "10"}, []int32{2, 0, 1}, []string{"note", "title"}, [][]string{{"", "nine", ""}, {"", "", "ten"}},
		[]float32{2, -2, 9, -9, 10, -10}, []answer.Answer{{Pair: answer.Pair{A: 2, B: 0}}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
