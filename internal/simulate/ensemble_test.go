package simulate

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/internal/membership"
)

func TestEnsemblesHaveTheirClusterSizes(t *testing.T) {
	for name, truth := range map[string][][]int32{
		"uniform": Uniform(8000, 8, 2, 1),
		"range":   UniformRange(8000, 8, 1, 3, 1),
		"iid":     IID(8000, 8, 0.25, 1),
		"planted": Planted([]int{2000, 2000}, 1),
	} {
		for _, size := range membership.Sizes(truth) {
			if size < 1850 || size > 2150 {
				t.Errorf("%s: a cluster has %d items, expected about 2000", name, size)
			}
		}
		if slices.ContainsFunc(truth, func(set []int32) bool { return !slices.IsSorted(set) }) {
			t.Errorf("%s: a set is not sorted", name)
		}
	}
}

func countItemsWithMemberships(truth [][]int32, membershipCount int) (itemCount int) {
	for _, set := range truth {
		if len(set) == membershipCount {
			itemCount++
		}
	}
	return itemCount
}

func TestLongTailFollowsZipfsLaw(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		itemCount := rapid.IntRange(1, 500).Draw(t, "itemCount")
		clusterCount, exponent := rapid.IntRange(1, itemCount).Draw(t, "clusterCount"), rapid.Float64Range(0, 3).Draw(t, "exponent")
		truth := LongTail(itemCount, clusterCount, exponent, 1)
		sizes := membership.Sizes(truth)
		if len(truth) != itemCount || len(sizes) != clusterCount || slices.Min(sizes) < 1 {
			t.Fatalf("%d items in clusters of sizes %v", len(truth), sizes)
		}
		for i, size := range sizes {
			if expected := 1 + float64(sizes[0]-1)*math.Pow(float64(i+1), -exponent); math.Abs(float64(size)-expected) > 2 {
				t.Fatalf("cluster %d has %d items, expected about %.1f", i, size, expected)
			}
		}
	})
}

func TestDuplicatePairsLeaveOtherItemsUnclustered(t *testing.T) {
	truth := DuplicatePairs(100, 7, 1)
	if sizes := membership.Sizes(truth); !slices.Equal(sizes, slices.Repeat([]int{2}, 7)) || countItemsWithMemberships(truth, 0) != 86 {
		t.Errorf("cluster sizes %v among %d items", sizes, len(truth))
	}
}

func TestModifiersChangeTheirFractionOfACopy(t *testing.T) {
	partition := Uniform(2000, 5, 1, 1)
	if count := countItemsWithMemberships(WithOutliers(partition, 0.1, 1), 0); count != 200 {
		t.Errorf("%d outliers, expected 200", count)
	}
	for correlation, expectedFraction := range map[float64]float64{0: 0.25, 0.6: 0.7, 1: 1} {
		truth, successorCount := WithSecondCluster(partition, 0.5, correlation, 1), 0.0
		for item, set := range truth {
			if len(set) == 2 && (set[0] >= set[1] || !slices.Contains(set, partition[item][0])) {
				t.Fatalf("item %d went from %v to %v", item, partition[item], set)
			}
			if slices.Contains(set, (partition[item][0]+1)%5) {
				successorCount++
			}
		}
		if count := countItemsWithMemberships(truth, 2); count != 1000 || math.Abs(successorCount/1000-expectedFraction) > 0.05 {
			t.Errorf("correlation %v: %d items have two clusters, %v of them the successor", correlation, count, successorCount)
		}
	}
	if countItemsWithMemberships(partition, 1) != len(partition) {
		t.Error("the input was modified")
	}
}
