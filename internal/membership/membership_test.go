package membership

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func randomRows(rng *rand.Rand, items, clusters int, p float64) [][]int32 {
	rows := make([][]int32, items)
	for item := range rows {
		for cluster := range int32(clusters) {
			if rng.Float64() < p {
				rows[item] = append(rows[item], cluster)
			}
		}
	}
	return rows
}

func TestPairTableEqualsEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		items := rng.IntN(500)
		truth := randomRows(rng, items, 1+rng.IntN(25), rng.Float64()*0.3)
		found := randomRows(rng, items, 1+rng.IntN(25), rng.Float64()*0.3)
		table := countPairs(truth, found)
		for i := range truth {
			for j := range i {
				table[Shared(truth[i], truth[j])][Shared(found[i], found[j])]--
			}
		}
		for _, row := range table {
			if slices.Max(row) != 0 || slices.Min(row) != 0 {
				t.Fatalf("the table differs from the enumeration by %v", table)
			}
		}
	}
}

func TestRenumberedClustersScorePerfectly(t *testing.T) {
	truth := randomRows(rand.New(rand.NewPCG(2, 2)), 300, 5, 0.3)
	got := Score(truth, Renumber(truth, []int32{7, 3, 0, 1, 4}))
	want := Scores{Items: 300, TrueClusters: 5, FoundClusters: 5, Precision: 1, Recall: 1, F1: 1, Omega: 1, NMI: 1}
	if diff := cmp.Diff(want, got, cmp.Comparer(near)); diff != "" {
		t.Error(diff)
	}
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestScoreOfASplitCluster(t *testing.T) {
	got := Score([][]int32{{0}, {0}, {0}, {1}, {1}, {1}}, [][]int32{{0}, {0}, {1}, {1}, {2}, {2}})
	// Of 15 pairs, 6 are together, 3 claimed and 2 both. The adjusted Rand index is (2−1.2)/(4.5−1.2).
	if got.Wrong != 2 || !near(got.Precision, 2./3) || !near(got.Recall, 1./3) || !near(got.F1, 4./9) || !near(got.Omega, 0.8/3.3) {
		t.Errorf("got %+v", got)
	}
	// Each true cluster and its matching found one have this mutual information, in bits an item.
	third := -(math.Log2(1./3) + 2*math.Log2(2./3)) / 3
	if want := 2 * (third - third/2) / (3 * third); !near(got.NMI, want) {
		t.Errorf("NMI = %v, want %v", got.NMI, want)
	}
}

func TestWrongIgnoresLoneClusters(t *testing.T) {
	truth := [][]int32{{0}, {0}, {0, 1}, {2}, {3}, {3}}
	found := [][]int32{{5}, {5, 6}, {5}, {}, {1}, {5}}
	if diff := cmp.Diff([]int32{4, 5}, Wrong(truth, found)); diff != "" {
		t.Error(diff)
	}
}

func TestAlignKeepsNumbersAndNeverReusesOne(t *testing.T) {
	earlier := [][]int32{{4}, {4}, {2}, {2}, nil, nil}
	aligned, _ := Align([][]int32{{0}, {0}, {1}, {0, 1}, {2}, {2}}, earlier, 9)
	if diff := cmp.Diff([][]int32{{4}, {4}, {2}, {2, 4}, {9}, {9}}, aligned); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkScoreMillion(b *testing.B) {
	truth := randomRows(rand.New(rand.NewPCG(3, 3)), 1_000_000, 16, 0.125)
	for b.Loop() {
		Score(truth, truth)
	}
}
