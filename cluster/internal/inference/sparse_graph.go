package inference

import (
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// unlistedClass is the class of a pair that a graph's edge list omits.
var unlistedClass = state.ObservationClass{Verdict: answer.No}

// UseSparseGraph makes every pair without an answer count as a no, without listing those pairs. The probability of an
// edge is proportional to the degrees at its ends (Karrer and Newman, 2011), or the best connected items would pass for
// a cluster. It must come before any item is assigned.
func (b *Belief) UseSparseGraph(edges []answer.Answer) {
	b.Masses = make([]float64, len(b.Items))
	for _, edge := range edges {
		for _, item := range [2]int32{edge.A, edge.B} {
			b.Masses[item] += float64(len(b.Items)) / float64(2*len(edges))
		}
	}
	b.Hint.Max = 1
	b.Graph.InternClass(unlistedClass)
	density := model.Clamp(2*float64(len(edges))/float64(len(b.Items)*len(b.Items)), 1e-9, 0.5)
	b.setNoise(model.NewNoise(density/2, 1-model.Clamp(4*density, 0.3, 0.9)))
}

// computeUnlistedTerm returns the log-likelihood ratio of the item's missing edges with the cluster's other members.
func (b *Belief) computeUnlistedTerm(w *Worker, item, cluster int32) float32 {
	if b.Masses == nil {
		return 0
	}
	mass := b.ClusterMasses[cluster]
	if slices.Contains(b.Sets[item], cluster) {
		mass -= b.Masses[item]
	}
	return float32(b.unlistedStep * (b.Masses[item]*mass - float64(len(w.accumulator.getObservations(cluster)))))
}

// countUnlisted adds the missing edges to the counts of the listed ones.
func (b *Belief) countUnlisted(counts *model.SufficientStatistics) {
	var total, inside, diagonal float64
	for _, mass := range b.ClusterMasses {
		total, inside = total+mass, inside+mass*mass
	}
	for item, mass := range b.Masses {
		if b.Sets[item] != nil {
			diagonal += mass * mass
		}
	}
	listed := counts.CountErrors()
	counts.Add(b.Graph.InternClass(unlistedClass), 0, max((total*total-inside)/2-listed[0].Trials, 0))
	counts.Add(b.Graph.InternClass(unlistedClass), 1, max((inside-diagonal)/2-listed[1].Trials, 0))
}
