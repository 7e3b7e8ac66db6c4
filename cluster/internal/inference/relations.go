package inference

import (
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// blockRelation is the evidence between a block and one cluster's other members.
type blockRelation struct {
	cluster int32
	// vectors is the log-likelihood of the answers between them, if they are apart and if they are one cluster.
	vectors     [2]model.EffectVector
	answerCount int
	hasYes      bool
	// priorSum adds up the members' prior probabilities of the cluster.
	// shareSum adds up the same, given that they are not in their own cluster.
	priorSum, shareSum float64
	showings           showingRelation
}

func (r *blockRelation) add(vectors *[2]model.EffectVector) {
	r.vectors[0].Add(&vectors[0])
	r.vectors[1].Add(&vectors[1])
	r.answerCount++
}

type blockBuffer struct {
	// marks holds, by item, the generation in which it was last a member.
	marks      []uint32
	generation uint32
	relations  []blockRelation
	// positions holds, by cluster, 1 + its index in relations.
	positions []int32
}

func (u *blockBuffer) reset(itemCount, clusterCount int, members []int32) {
	for _, relation := range u.relations {
		u.positions[relation.cluster] = 0
	}
	u.marks, u.positions, u.relations = state.Extend(u.marks, itemCount), state.Extend(u.positions, clusterCount), u.relations[:0]
	u.generation++
	for _, item := range members {
		u.marks[item] = u.generation
	}
}

func (u *blockBuffer) isMember(item int32) bool { return u.marks[item] == u.generation }

func (u *blockBuffer) getRelation(cluster int32) *blockRelation {
	if u.positions[cluster] == 0 {
		u.relations = append(u.relations, blockRelation{cluster: cluster})
		u.positions[cluster] = int32(len(u.relations))
	}
	return &u.relations[u.positions[cluster]-1]
}

// blockSummary is what a block's members add up to.
type blockSummary struct {
	// inside is the log-likelihood of the answers among them.
	inside model.EffectVector
	// ownPriorSum adds up their priors of their own cluster, and restPriorSum those of the clusters with no relation.
	ownPriorSum, restPriorSum, mass float64
}

// gatherRelations starts u on a block of the cluster, and adds the members' answers on pairs and their priors.
func (b *Belief) gatherRelations(u *blockBuffer, members []int32, cluster int32) (s blockSummary) {
	u.reset(len(b.Items), len(b.Sizes), members)
	u.getRelation(cluster)
	for _, item := range members {
		for _, link := range b.Graph.Links[item] {
			vectors := &b.Table.Effects[link.Class]
			switch set := b.Sets[link.Other]; {
			case u.isMember(link.Other):
				if link.Other < item {
					s.inside.Add(&vectors[1])
				}
			case len(set) == 1 && b.Sizes[set[0]] > 1:
				relation := u.getRelation(set[0])
				relation.add(vectors)
				relation.hasYes = relation.hasYes || b.Graph.Classes[link.Class].IsPositive()
			}
		}
		own := &b.Items[item]
		otherPrior := float64(1 - own.ownPrior)
		s.ownPriorSum, s.restPriorSum = s.ownPriorSum+float64(own.ownPrior), s.restPriorSum+otherPrior
		for _, prior := range own.priorClusters {
			if share := float64(prior.probability); share > 0 {
				relation := u.getRelation(prior.cluster)
				relation.priorSum, relation.shareSum = relation.priorSum+share*otherPrior, relation.shareSum+share
				s.restPriorSum -= share * otherPrior
			}
		}
		if b.Masses != nil {
			s.mass += b.Masses[item]
		}
	}
	return s
}
