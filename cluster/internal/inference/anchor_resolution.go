package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// resolveUnnamedGroups gives a cluster to each of the showing's unnamed groups that its items identify, and leaves the others as they are. Under overlap,
// one known member does not: the group may be any of that member's clusters. The weight of cluster c is
//
//	∏ over members (m·(1 − drop) + (1 − m)·slip) · ∏ over the other items (m·drop + 1 − m),
//
// where m is the probability that the item is in c, from its other showings.
func (b *Belief) resolveUnnamedGroups(showing *state.Showing) {
	const newClusterShare, minProbability, maxError, showingsPerMember = 0.15, 0.9, 0.3, 4
	var open []state.Entry
	var previous []int32
	for _, entry := range showing.Entries {
		if anchor := &b.Log.Anchors[entry.Anchor]; anchor.Name == "" {
			open, previous, anchor.Cluster = append(open, entry), append(previous, anchor.Cluster), state.None
		}
	}
	if len(open) == 0 {
		return
	}
	clusters, probabilities := b.listMembershipProbabilities(showing)
	m := b.Misplacement
	drop, slip := m.Scale(m.Drop, showing.Kind), m.Scale(m.Slip, showing.Kind)/float64(len(showing.Entries))
	newProbabilities := slices.Repeat([]float64{newClusterShare}, len(showing.Items))
	// weigh also returns the members that are known to be in the cluster.
	weigh := func(members uint64, probabilities []float64) (weight float64, support uint64) {
		weight = 1
		for position, p := range probabilities {
			if showing.Unsure>>position&1 != 0 {
				continue
			}
			if members>>position&1 == 0 {
				weight *= p*drop + 1 - p
			} else if weight *= p*(1-drop) + (1-p)*slip; p > minProbability {
				support |= 1 << position
			}
		}
		return weight, support
	}
	for index, entry := range open {
		newWeight, _ := weigh(entry.Members, newProbabilities)
		newWeight *= tuned.NewGroupWeight / math.Sqrt(float64(len(b.Log.Showings)))
		weights, supports, best, total := make([]float64, len(clusters)), make([]uint64, len(clusters)), state.None, newWeight
		for i, cluster := range clusters {
			weights[i], supports[i] = weigh(entry.Members, probabilities[i])
			if weights[i] *= float64(b.Sizes[cluster]) / float64(b.Sizes[cluster]+int32(len(b.Log.Showings))/showingsPerMember); b.isAnchoredIn(showing, cluster) {
				weights[i] *= m.Scale(m.Split, showing.Kind)
			}
			if total += weights[i]; best == state.None || weights[i] > weights[best] {
				best = i
			}
		}
		anchor := &b.Log.Anchors[entry.Anchor]
		if anchor.Cluster, anchor.Error = previous[index], 0; best == state.None || newWeight > minProbability*total {
			if anchor.Cluster == state.None {
				anchor.Cluster = b.NewCluster()
			}
			continue
		}
		// A cluster that other members speak for may be the same one, which a merge will show.
		contested := total
		for i := range clusters {
			if supports[i]&^supports[best] != 0 {
				contested -= weights[i]
			}
		}
		if weights[best] > minProbability*contested && anchor.Cluster != clusters[best] {
			b.moveAnchor(entry.Anchor, clusters[best])
		}
		if i := slices.Index(clusters, anchor.Cluster); i >= 0 {
			anchor.Error = float32(min(1-weights[i]/total, maxError))
		}
	}
}

// listMembershipProbabilities returns the shared clusters and, for each, the probability of each of the showing's items.
func (b *Belief) listMembershipProbabilities(showing *state.Showing) (clusters []int32, probabilities [][]float64) {
	const maxShare = 0.5
	w := b.workers[0]
	for cluster, size := range b.Sizes {
		if size > 1 {
			clusters, probabilities = append(clusters, int32(cluster)), append(probabilities, make([]float64, len(showing.Items)))
		}
	}
	for position, item := range showing.Items {
		if b.Features != nil {
			b.Features.GatherNeighbors(&w.features, b.Assignment, item)
		}
		b.loadShowings(w, item, true)
		for index, cluster := range clusters {
			logOdds := model.Logit(min(float64(b.Sizes[cluster]+1)/float64(b.AssignedCount+4), maxShare))
			if term := w.showings.findTerm(cluster); term != nil {
				logOdds += term.logRatio
			} else if slices.Contains(b.Sets[item], cluster) && (len(b.Graph.Links[item]) > 0 || b.GetLabel(item) != nil) {
				logOdds = -model.Logit(float64(b.Items[item].Error)/2 + 1e-6)
			}
			probabilities[index][position] = model.Sigmoid(logOdds)
		}
	}
	return clusters, probabilities
}
