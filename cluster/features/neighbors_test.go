package features

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
)

// inputGenerators lists the kinds of input. Each returns the step that builds the features, so that it can be timed alone.
var inputGenerators = map[string]func(n int) func(context.Context) (Features, error){
	"texts": func(n int) func(context.Context) (Features, error) {
		texts := generateTopicTexts(n)
		return func(ctx context.Context) (Features, error) { return FromColumns(ctx, [][]string{texts}) }
	},
	"vectors": func(n int) func(context.Context) (Features, error) {
		values := generateBlobVectors(n, 384)
		return func(ctx context.Context) (Features, error) { return FromVectors(ctx, 384, values) }
	},
}

func requireFeatures(tb testing.TB) func(Features, error) Features {
	return func(f Features, err error) Features {
		tb.Helper()
		if err != nil || f == nil {
			tb.Fatalf("got features %v and error %v", f, err)
		}
		return f
	}
}

// measureRecall returns the recall of the true ten nearest neighbors, found by brute force, over a sample of items.
func measureRecall(f Features, n int) float64 {
	const sampleSize, nearestCount = 50, 10
	foundCount := 0
	for i := range sampleSize {
		item := int32(i * n / sampleSize)
		var similarities []float32
		for other := range int32(n) {
			if other != item {
				similarities = append(similarities, f.CosineSimilarity(item, other))
			}
		}
		slices.Sort(similarities)
		for _, neighbor := range f.Neighbors(item)[:nearestCount] {
			if neighbor.Similarity >= similarities[len(similarities)-nearestCount]-1e-5 {
				foundCount++
			}
		}
	}
	return float64(foundCount) / (sampleSize * nearestCount)
}

func TestNeighborsAreTheNearestOnAnyNumberOfCores(t *testing.T) {
	const n = maxExactItems + 500
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, generate := range inputGenerators {
		t.Run(name, func(t *testing.T) {
			runtime.GOMAXPROCS(1)
			f := requireFeatures(t)(generate(n)(t.Context()))
			runtime.GOMAXPROCS(5)
			again := requireFeatures(t)(generate(n)(t.Context()))
			if actual := measureRecall(f, n); actual < 0.98 {
				t.Errorf("recall is %.3f, expected at least 0.98", actual)
			}
			for item := range int32(n) {
				if !slices.Equal(f.Neighbors(item), again.Neighbors(item)) {
					t.Fatalf("item %d has other neighbors on more cores", item)
				}
				checkInvariants(t, f, item)
			}
		})
	}
}

// checkInvariants checks the documented guarantees of Features for item.
func checkInvariants(t interface{ Fatalf(string, ...any) }, f Features, item int32) {
	v := f.Vector(item)
	if length := computeSquaredNorm(v.Value); length != 0 && !(math.Abs(length-1) < 1e-4) {
		t.Fatalf("item %d has squared length %v", item, length)
	}
	if !slices.IsSorted(v.Index) || len(v.Index) > 0 && int(v.Index[len(v.Index)-1]) >= f.Dimensions() {
		t.Fatalf("item %d has indices %v of %d", item, v.Index, f.Dimensions())
	}
	listed, last := map[int32]bool{item: true}, float32(1)
	for _, n := range f.Neighbors(item) {
		if listed[n.Item] || n.Similarity > last || math.Abs(float64(n.Similarity-f.CosineSimilarity(item, n.Item))) > 1e-4 {
			t.Fatalf("item %d has a duplicate, out-of-order or inconsistent neighbor %v in %v", item, n, f.Neighbors(item))
		}
		listed[n.Item], last = true, n.Similarity
	}
}

func TestBuildingStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, generate := range inputGenerators {
		if _, err := generate(maxExactItems + 1)(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, c := range []struct {
		kind string
		n    int
	}{{"texts", 10_000}, {"texts", 100_000}, {"texts", 1_000_000}, {"vectors", 10_000}, {"vectors", 100_000}} {
		b.Run(fmt.Sprintf("%s/%d", c.kind, c.n), func(b *testing.B) {
			var f Features
			for b.Loop() {
				b.StopTimer()
				build := inputGenerators[c.kind](c.n)
				b.StartTimer()
				f = requireFeatures(b)(build(b.Context()))
			}
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.HeapAlloc>>20), "MiB-kept")
			b.ReportMetric(measureRecall(f, c.n), "recall")
		})
	}
}
