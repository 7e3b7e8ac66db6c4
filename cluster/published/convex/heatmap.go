package convex

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/eigen"
)

const (
	heatmapSize = 128
	// maxHeatmaps bounds the diagnostics of a run with very many steps.
	maxHeatmaps = 16
)

// step is a solve whose blocks were accepted, or the last one tried.
type step struct {
	itemCount, acceptedCount int
	kappa, rate              float64
	answerCount              float64
	heatmap                  cluster.Diagnostic
}

// buildHeatmap returns K at evenly spaced items, ordered by block and then by the sum of their rows.
func buildHeatmap(k eigen.Matrix, blocks [][]int32) cluster.Diagnostic {
	blockOf, weight := slices.Repeat([]int{math.MaxInt}, len(k)), k.MultiplyVector(slices.Repeat([]float32{1}, len(k)))
	for b, block := range blocks {
		for _, i := range block {
			blockOf[i] = b
		}
	}
	order := sortByDescendingWeight(weight)
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(blockOf[i], blockOf[j]) })
	side := min(len(k), heatmapSize)
	values := make([]float32, 0, side*side)
	for y := range side {
		for x := range side {
			values = append(values, k.At(int(order[y*len(k)/side]), int(order[x*len(k)/side])))
		}
	}
	return cluster.Diagnostic{Columns: side, Values: values}
}

func buildDiagnostics(steps []step) []cluster.Diagnostic {
	diagnostics := []cluster.Diagnostic{{Name: "steps", Columns: 5}}
	for i, s := range steps {
		diagnostics[0].Values = append(diagnostics[0].Values, float32(s.itemCount), float32(s.kappa), float32(s.rate), float32(s.acceptedCount), float32(s.answerCount))
		if i < maxHeatmaps {
			s.heatmap.Name = fmt.Sprintf("K-%d", i+1)
			diagnostics = append(diagnostics, s.heatmap)
		}
	}
	return diagnostics
}
