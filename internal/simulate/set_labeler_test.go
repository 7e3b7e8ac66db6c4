package simulate_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/simulate"
)

func TestSetLabelerProposesAndRecognizesNames(t *testing.T) {
	truth := [][]int32{{0}, {0, 1}, {1}, {2}, {}, {0}}
	newLabeler := func(naming simulate.Naming) *simulate.SetLabeler {
		return simulate.NewSetLabeler(simulate.Labeler{Truth: truth, Noise: simulate.Noise{Naming: naming}}, []string{"red", "round", "sweet"})
	}
	set := answer.Set{Items: []int32{0, 1, 2, 3, 4}}
	for naming, names := range map[simulate.Naming][2]string{simulate.NoNames: {}, simulate.TrueNames: {"red", "round"}} {
		expected := []answer.Group{{Items: []int32{0, 1}, Name: names[0]}, {Items: []int32{1, 2}, Name: names[1]}}
		if actual := newLabeler(naming).Answer(set, 0).Groups; !reflect.DeepEqual(actual, expected) {
			t.Errorf("naming %d: groups = %v, expected %v", naming, actual, expected)
		}
	}

	labeler := newLabeler(simulate.OpaqueNames)
	name := labeler.Answer(set, 0).Groups[0].Name
	if other := labeler.Answer(answer.Set{Items: []int32{0, 5}}, 0).Groups[0].Name; name == "" || other == name {
		t.Errorf("two new groups are named %q and %q, expected two names", name, other)
	}
	actual := labeler.Answer(answer.Set{Items: []int32{5, 3, 2}, Names: []string{"unknown", name, "sweet"}}, 0).Groups
	if expected := []answer.Group{{Items: []int32{5}, Name: name}, {Items: []int32{3}, Name: "sweet"}}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("groups = %v, expected %v", actual, expected)
	}
}

func TestSetLabelerMisplacesAtTheGivenRate(t *testing.T) {
	const itemCount, errorRate = 20_000, 0.2
	names := []string{"a", "b", "c"}
	for _, isOverlapping := range []bool{false, true} {
		truth, expectedJoinRate := slices.Repeat([][]int32{{0}}, itemCount+1), errorRate/2
		if isOverlapping {
			truth[itemCount], expectedJoinRate = []int32{0, 1}, errorRate
		}
		labeler := simulate.NewSetLabeler(simulate.Labeler{Truth: truth, Noise: simulate.Noise{Misplace: errorRate}, Seed: 1}, names)
		rates := map[string]float64{}
		for item := range int32(itemCount) {
			set := answer.Set{Items: []int32{item}, Names: names}
			reply := labeler.Answer(set, 0)
			if !reflect.DeepEqual(reply, labeler.Answer(set, 1)) {
				t.Fatalf("a repeat of item %d got another answer", item)
			}
			for _, group := range reply.Groups {
				rates[group.Name] += 1.0 / itemCount
			}
		}
		if math.Abs(rates["a"]-(1-errorRate)) > 0.01 || math.Abs(rates["b"]+rates["c"]-expectedJoinRate) > 0.01 {
			t.Errorf("isOverlapping %v: rates = %v, expected %v in a and %v elsewhere", isOverlapping, rates, 1-errorRate, expectedJoinRate)
		}
	}
}
