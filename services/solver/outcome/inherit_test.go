package outcome

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// partition reads a digit for each item's cluster, and a dot for none.
func partition(final bool, clusters string, earlier Lineage) *Outcome {
	var rows [][]int32
	for _, digit := range clusters {
		if rows = append(rows, []int32{}); digit != '.' {
			rows[len(rows)-1] = []int32{digit - '0'}
		}
	}
	return inherited(final, rows, earlier)
}

func inherited(final bool, rows [][]int32, earlier Lineage) *Outcome {
	o := &Outcome{Final: final, Result: cluster.Result{Memberships: rows}}
	for index := range rows {
		o.Indices = append(o.Indices, int32(index))
	}
	o.Inherit(earlier)
	return o
}

func (o *Outcome) String() (text string) {
	for _, row := range o.Result.Memberships {
		if len(row) == 0 {
			text += "."
		} else {
			text += string('0' + o.Clusters[row[0]])
		}
	}
	return text
}

func TestClusterIDs(t *testing.T) {
	first := partition(true, "7722222555", Lineage{})
	merged := partition(true, "0000000111", Lineage{Result: first})
	early := partition(false, "00........", Lineage{})
	for name, c := range map[string]struct {
		got  *Outcome
		want string
	}{
		"largest first":          {first, "3311111222"},
		"added items":            {partition(true, "11000002221111133", Lineage{Result: first}), "33111112223333344"},
		"a merge":                {merged, "1111111222"},
		"no id is given twice":   {partition(true, "1100000222", Lineage{Result: merged}), "4411111222"},
		"one item in common":     {partition(true, "..000000.1111", Lineage{Result: partition(true, ".......000...", Lineage{})}), "..222222.3333"},
		"checkpoints hold still": {partition(false, "1100000222", Lineage{Checkpoint: early}), "1122222333"},
		"a result ignores them":  {partition(true, "1100000222", Lineage{Checkpoint: early}), "3311111222"},
		"unless named":           {partition(true, "1100000222", Lineage{Checkpoint: early, Names: map[int32]string{1: "x"}}), "1122222333"},
		"a lost name stays lost": {partition(true, "..00000111", Lineage{Checkpoint: early, Names: map[int32]string{1: "x"}}), "..22222333"},
	} {
		if got := c.got.String(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOverlappingClustersKeepTheirIDsHoweverNumbered(t *testing.T) {
	for seed := range uint64(20) {
		rows := simulate.Uniform(200, 7, 2, seed)
		to := make([]int32, 7)
		for cluster, number := range rand.New(rand.NewPCG(seed, 0)).Perm(7) {
			to[cluster] = int32(2 * number)
		}
		before := inherited(true, rows[:150], Lineage{})
		after := inherited(true, membership.Renumber(rows, to), Lineage{Result: before})
		if !slices.Equal(before.Clusters, after.Clusters) || !cmp.Equal(before.Result.Memberships, after.Result.Memberships[:150]) {
			t.Fatalf("seed %d: the ids changed", seed)
		}
	}
}

func TestAmbiguitiesFollowTheirClusters(t *testing.T) {
	ambiguities := []cluster.Ambiguity{{Clusters: []int32{0, 2, 9}}}
	o := &Outcome{Result: cluster.Result{Memberships: [][]int32{{0}, {1}, {1}, {1}, {2}, {2}}, Ambiguities: ambiguities}}
	o.Inherit(Lineage{})
	if got := o.Summary().GetAmbiguities()[0].GetClusters(); !slices.Equal(got, []int32{2, 3}) {
		t.Errorf("got clusters %v", got)
	}
}

func TestSimilarityPrefersARealFactor(t *testing.T) {
	o := &Outcome{Result: cluster.Result{Memberships: [][]int32{{0, 1}, {1, 2}}}}
	if got := o.Similarity()(0, 1); got != 1 {
		t.Errorf("from rows: got %d", got)
	}
	o.Result.Diagnostics = []cluster.Diagnostic{{Name: realFactor, Columns: 2, Values: []float32{1.4, 0.1, 1.4, 0.2}}}
	if got := o.Similarity()(0, 1); got != 2 {
		t.Errorf("from a factor: got %d", got)
	}
}

func TestLeastCertainAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	confidence := make([]float64, 500)
	for i := range confidence {
		confidence[i] = random.Float64()
	}
	var got []float64
	for _, position := range leastCertain(confidence) {
		got = append(got, confidence[position])
	}
	if want := slices.Sorted(slices.Values(confidence))[:leastCertainItems]; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
