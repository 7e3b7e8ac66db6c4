package cliques

import (
	"context"
	"fmt"
	"slices"

	"github.com/akin/akin/cluster/published/internal/staged"
)

// maxStepsPerItem bounds the search for a cover. Answers with no errors take a few steps an item; others can take 2^m.
const maxStepsPerItem = 200

// graph has an edge for each yes in the sample. Items with the same neighbors lie in the same maximal cliques, so one of them
// represents all.
type graph struct {
	// neighborhoods holds each item with its neighbors.
	neighborhoods   []staged.BitSet
	representatives staged.BitSet
}

func newGraph(grid *staged.Grid) graph {
	g := graph{neighborhoods: staged.NewBitSets(grid.ColumnCount, grid.ColumnCount), representatives: staged.NewBitSets(1, grid.ColumnCount)[0]}
	seen := map[string]bool{}
	for i, neighborhoods := range g.neighborhoods {
		copy(neighborhoods, grid.Yes[i])
		neighborhoods.Add(i)
		if key := fmt.Sprint(neighborhoods); !seen[key] {
			seen[key] = true
			g.representatives.Add(i)
		}
	}
	return g
}

// findExclusiveCover is Algorithm 3. An item with one cluster has just that clique as its neighborhood. The cover fails if those cliques
// leave out a yes.
func (g graph) findExclusiveCover() (cover []staged.BitSet, ok bool) {
	for i := range g.representatives.All() {
		if size := g.neighborhoods[i].Len(); g.findCommonNeighbors(g.neighborhoods[i]).Len() == size {
			cover = append(cover, g.neighborhoods[i])
		}
	}
	_, _, hasUncovered := g.findUncoveredEdge(cover)
	return cover, !hasUncovered
}

// findCommonNeighbors returns the items adjacent to every member of group. For a maximal clique they are the clique.
func (g graph) findCommonNeighbors(group staged.BitSet) staged.BitSet {
	var common staged.BitSet
	for i := range group.Intersect(g.representatives).All() {
		if common == nil {
			common = g.neighborhoods[i]
		}
		common = common.Intersect(g.neighborhoods[i])
	}
	return common
}

// findUncoveredEdge finds an edge that no clique covers, or an item in no clique, which it gives as both ends. It prefers
// an item that is in the most cliques already, since that leaves the fewest choices.
func (g graph) findUncoveredEdge(cover []staged.BitSet) (a, b int, found bool) {
	maxCount := -1
	for i := range g.representatives.All() {
		missing, cliques := g.neighborhoods[i].Intersect(g.representatives), 0
		for _, clique := range cover {
			if clique.Has(i) {
				missing.Subtract(clique)
				cliques++
			}
		}
		if cliques <= maxCount || missing.Len() == 0 {
			continue
		}
		a, b, maxCount = i, i, cliques
		for j := range missing.All() {
			if b = j; j != i {
				break
			}
		}
	}
	return a, b, maxCount >= 0
}

// pairSearch is Algorithm 17: it looks for up to two covers by maximal cliques that have no item in three.
type pairSearch struct {
	graph
	ctx       context.Context
	covers    [][]staged.BitSet
	stepCount int
}

func (s *pairSearch) canContinue() bool {
	return len(s.covers) < 2 && s.stepCount < maxStepsPerItem*len(s.neighborhoods) && s.ctx.Err() == nil
}

func (s *pairSearch) extendCover(cover []staged.BitSet) {
	s.stepCount += len(cover)
	a, b, found := s.findUncoveredEdge(cover)
	if !found {
		s.covers = append(s.covers, slices.Clone(cover))
		return
	}
	seed := staged.NewBitSets(1, len(s.neighborhoods))[0]
	seed.Add(a)
	seed.Add(b)
	candidates := s.findCommonNeighbors(seed).Intersect(s.representatives)
	candidates.Subtract(seed)
	s.visitMaximalCliques(seed, candidates, make(staged.BitSet, len(seed)), func(clique staged.BitSet) {
		clique = s.findCommonNeighbors(clique)
		for i, first := range cover {
			if both := clique.Intersect(first); slices.ContainsFunc(cover[:i], func(second staged.BitSet) bool { return both.CountCommon(second) > 0 }) {
				return
			}
		}
		s.extendCover(append(cover, clique))
	})
}

// visitMaximalCliques is Bron–Kerbosch with a pivot. gonum's lists every clique of a graph and cannot be stopped.
func (s *pairSearch) visitMaximalCliques(clique, candidates, excluded staged.BitSet, visit func(staged.BitSet)) {
	s.stepCount++
	if candidates.Len()+excluded.Len() == 0 {
		visit(clique)
		return
	}
	pivot, maxCount := 0, -1
	for _, pivots := range []staged.BitSet{excluded, candidates} {
		for i := range pivots.All() {
			if common := s.neighborhoods[i].CountCommon(candidates); common > maxCount {
				pivot, maxCount = i, common
			}
		}
	}
	for i := range slices.Clone(candidates).All() {
		if i != pivot && s.neighborhoods[pivot].Has(i) || !s.canContinue() {
			continue
		}
		candidates.Remove(i)
		larger := slices.Clone(clique)
		larger.Add(i)
		s.visitMaximalCliques(larger, candidates.Intersect(s.neighborhoods[i]), excluded.Intersect(s.neighborhoods[i]), visit)
		excluded.Add(i)
	}
}
