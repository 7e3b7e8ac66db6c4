package inference

import (
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// likelihoodAccumulator is the log-likelihood of one item's answers under a trial set. Adding or dropping a cluster
// costs only the answers whose reference item is in that cluster.
type likelihoodAccumulator struct {
	table *model.Table
	total model.LogLikelihood
	// set is in the order of addition.
	set          []int32
	observations []observation
	// clusters lists those that hold a reference item, and byCluster the indices of the observations of each.
	clusters  []int32
	byCluster [][]int32
	// positions holds, by cluster, 1 + its index in clusters.
	positions []int32
	// terms holds, for each of clusters, what it adds to the log-likelihood apart from the observations.
	terms []float32
}

type observation struct {
	// step is the gain from sharing one more cluster, and stepOffset is where the steps begin in the table.
	step       model.LogLikelihood
	stepOffset int32
	level      int32
	linkIndex  int32
}

// reset starts on another item, at the empty set.
func (a *likelihoodAccumulator) reset(table *model.Table, clusterCount int) {
	for _, cluster := range a.clusters {
		a.positions[cluster] = 0
	}
	a.positions = state.Extend(a.positions, clusterCount)
	a.table, a.total = table, model.LogLikelihood{}
	a.set, a.observations, a.clusters, a.terms = a.set[:0], a.observations[:0], a.clusters[:0], a.terms[:0]
}

// addObservation adds an answer. It must come before any cluster is added.
func (a *likelihoodAccumulator) addObservation(linkIndex int, class uint32, uncertaintyLevel uint8, referenceSet []int32) {
	offset := a.table.GetOffset(class, uncertaintyLevel)
	a.total = a.total.Plus(a.table.Cells[offset])
	for _, cluster := range referenceSet {
		if a.positions[cluster] == 0 {
			a.listCluster(cluster)
		}
		indices := &a.byCluster[a.positions[cluster]-1]
		*indices = append(*indices, int32(len(a.observations)))
	}
	a.observations = append(a.observations, observation{step: a.table.Cells[offset+1], stepOffset: offset + 1, linkIndex: int32(linkIndex)})
}

func (a *likelihoodAccumulator) listCluster(cluster int32) {
	a.clusters, a.terms = append(a.clusters, cluster), append(a.terms, 0)
	a.positions[cluster] = int32(len(a.clusters))
	a.byCluster = state.Extend(a.byCluster, len(a.clusters))
	a.byCluster[len(a.clusters)-1] = a.byCluster[len(a.clusters)-1][:0]
}

// addTerm adds a log-likelihood ratio for having the cluster. It must come before any cluster is added.
func (a *likelihoodAccumulator) addTerm(cluster int32, logRatio float64) {
	if a.positions[cluster] == 0 {
		a.listCluster(cluster)
	}
	a.terms[a.positions[cluster]-1] += float32(logRatio)
}

func (a *likelihoodAccumulator) getTerm(cluster int32) model.LogLikelihood {
	if position := a.positions[cluster]; position > 0 {
		return model.LogLikelihood{Regular: a.terms[position-1], Difficult: a.terms[position-1]}
	}
	return model.LogLikelihood{}
}

// getObservations returns the indices of the observations whose reference item is in the cluster.
func (a *likelihoodAccumulator) getObservations(cluster int32) []int32 {
	if position := a.positions[cluster]; position > 0 {
		return a.byCluster[position-1]
	}
	return nil
}

// computeTotalWith returns what total would be if the cluster were added.
func (a *likelihoodAccumulator) computeTotalWith(cluster int32) model.LogLikelihood {
	total := a.total.Plus(a.getTerm(cluster))
	for _, index := range a.getObservations(cluster) {
		total = total.Plus(a.observations[index].step)
	}
	return total
}

func (a *likelihoodAccumulator) addCluster(cluster int32) {
	a.set, a.total = append(a.set, cluster), a.total.Plus(a.getTerm(cluster))
	for _, index := range a.getObservations(cluster) {
		o := &a.observations[index]
		a.total = a.total.Plus(o.step)
		o.level++
		o.step = a.table.Cells[o.stepOffset+min(o.level, int32(a.table.TopLevel))]
	}
}

func (a *likelihoodAccumulator) dropCluster(cluster int32) {
	last := len(a.set) - 1
	a.set[slices.Index(a.set, cluster)] = a.set[last]
	a.set, a.total = a.set[:last], a.total.Minus(a.getTerm(cluster))
	for _, index := range a.getObservations(cluster) {
		o := &a.observations[index]
		o.level--
		o.step = a.table.Cells[o.stepOffset+min(o.level, int32(a.table.TopLevel))]
		a.total = a.total.Minus(o.step)
	}
}

// moveTo makes set the trial set. It is fastest when the two have a common prefix.
func (a *likelihoodAccumulator) moveTo(set []int32) {
	common := 0
	for common < min(len(set), len(a.set)) && set[common] == a.set[common] {
		common++
	}
	for len(a.set) > common {
		a.dropCluster(a.set[len(a.set)-1])
	}
	for _, cluster := range set[common:] {
		a.addCluster(cluster)
	}
}

// visitEdits visits the sets one edit from set: one of clusters added, a cluster dropped or, with includeSwaps, both.
func (a *likelihoodAccumulator) visitEdits(set, clusters []int32, includeSwaps bool, visit func(drop, add int32, total model.LogLikelihood)) {
	a.moveTo(set)
	visitAdditions := func(drop int32) {
		for _, cluster := range clusters {
			if !slices.Contains(set, cluster) {
				visit(drop, cluster, a.computeTotalWith(cluster))
			}
		}
	}
	visitAdditions(state.None)
	for _, drop := range set {
		a.dropCluster(drop)
		visit(drop, state.None, a.total)
		if includeSwaps {
			visitAdditions(drop)
		}
		a.addCluster(drop)
	}
	a.set = append(a.set[:0], set...)
}
