package inference

import (
	"math"
	"math/bits"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// showingRelation is the set answers' evidence that a block and a cluster are one.
type showingRelation struct {
	// logRatios and itemCounts are for the items of the block, and for those of the cluster.
	logRatios  [2]float64
	itemCounts [2]int
	// splitLogRatio and splitCount are for the showings in which one of the two had a new group beside the other.
	splitLogRatio float64
	splitCount    int
	lastShowing   int32
	hasYes        bool
}

func (r *showingRelation) countItems() int { return r.itemCounts[0] + r.itemCounts[1] }

// computeShowingLogRatio discounts the evidence by the design effect of n observations with correlation ρ, 1 + ρ(n − 1).
func (b *Belief) computeShowingLogRatio(r *showingRelation, mayBeNested bool) float64 {
	sum := r.splitLogRatio
	for _, logRatio := range r.logRatios {
		if mayBeNested {
			// One cluster inside another has yeses in one direction too.
			logRatio = min(logRatio, tuned.MaxNestedLogRatio)
		}
		sum += logRatio
	}
	return sum / (1 + tuned.BlockCorrelation*b.persistence*float64(max(r.countItems()+r.splitCount-1, 0)))
}

// gatherShowingRelations adds the set answers to the block's relations. side is the cluster number of its anchors.
func (b *Belief) gatherShowingRelations(w *Worker, block *Block, side int32) {
	const maxShowingCount, maxMemberCount = 24, 64
	u, s := &w.block, &w.showings
	var showings []int32
	for _, anchor := range block.Anchors {
		showings = append(showings, b.Log.Anchors[anchor].Showings...)
	}
	slices.Sort(showings)
	if showings = slices.Compact(showings); len(showings) > maxShowingCount {
		showings = slices.Delete(showings, maxShowingCount/2, len(showings)-maxShowingCount/2)
	}
	items := slices.Clone(block.Members)
	if len(items) > maxMemberCount {
		slices.SortStableFunc(items, func(x, y int32) int { return len(b.Log.Appearances[y]) - len(b.Log.Appearances[x]) })
		items = items[:maxMemberCount]
	}
	for _, index := range showings {
		b.addSplitGroups(w, index, side)
		for _, item := range b.Log.Showings[index].Items {
			// One showing alone relates no two clusters, except by addSplitGroups.
			if len(b.Log.Appearances[item]) > 1 || len(b.Graph.Links[item]) > 0 {
				items = append(items, item)
			}
		}
	}
	slices.Sort(items)
	for _, item := range slices.Compact(items) {
		if b.Features != nil {
			b.Features.GatherNeighbors(&w.features, b.Assignment, item)
		}
		b.loadShowings(w, item, false)
		own := showingTerm{cluster: side}
		if term := s.findTerm(side); term != nil {
			own = *term
		}
		isOwn := own.joined != 0 || u.isMember(item)
		for i := range s.terms {
			other := &s.terms[i]
			if other.cluster == side || !block.IsWhole && other.cluster != block.Cluster || !isOwn && other.joined == 0 {
				continue
			}
			size := b.Sizes[other.cluster]
			if block.IsWhole {
				size += b.Sizes[side]
			}
			if logRatio, isInformative := b.computeItemJoinLogRatio(s, own, *other, isOwn, float64(size)/float64(b.AssignedCount)); isInformative {
				r, direction := &u.getRelation(other.cluster).showings, 0
				if ownSeen, otherSeen := own.joined|own.missed, other.joined|other.missed; !isOwn || other.joined != 0 && ownSeen&^otherSeen > otherSeen&^ownSeen {
					// The latest test was of the block's name.
					direction = 1
				}
				if own.joined&other.passed != 0 && other.joined != 0 {
					// If the group were another cluster, this one would have had a group too.
					r.splitLogRatio += logRatio
				} else {
					r.logRatios[direction] += logRatio
				}
				r.itemCounts[direction]++
				r.hasYes = r.hasYes || logRatio > 0
			}
		}
	}
}

// addSplitGroups counts a showing against merging the block with each cluster that had a group or a name beside it.
// A labeler may use either of two listed names, so those say little unless an item is in both.
func (b *Belief) addSplitGroups(w *Worker, index, side int32) {
	s, showing, m := &w.showings, &b.Log.Showings[index], b.Misplacement
	own := state.Entry{}
	for _, entry := range showing.Entries {
		if b.getAnchorCluster(s, entry.Anchor) == side {
			own.IsListed, own.Members = own.IsListed || entry.IsListed, own.Members|entry.Members
		}
	}
	for _, other := range showing.Entries {
		cluster := b.getAnchorCluster(s, other.Anchor)
		if cluster == side || cluster == state.None {
			continue
		}
		// Listed entries come first, so a cluster's first entry says whether it is listed.
		r := &w.block.getRelation(cluster).showings
		isFirst := r.lastShowing != index+1
		if r.lastShowing = index + 1; !isFirst {
			continue
		}
		if own.IsListed && other.IsListed && own.Members&other.Members == 0 {
			if own.Members != 0 && other.Members != 0 {
				r.splitLogRatio += math.Log(tuned.BothNamesRate)
			}
			continue
		}
		rate := m.Split + tuned.StrictSplitRate*b.fragmentation
		if !own.IsListed && bits.OnesCount64(own.Members) == 1 || !other.IsListed && bits.OnesCount64(other.Members) == 1 {
			rate += m.Drop
		}
		if r.splitCount == 0 && other.IsListed && !own.IsListed {
			// Any earlier showing of the name could have started a fragment.
			rate *= 1 + tuned.FragmentOpportunityShare*b.fragmentation*float64(slices.Index(b.Log.Anchors[other.Anchor].Showings, index))
		}
		r.splitLogRatio, r.splitCount = r.splitLogRatio+math.Log(m.Scale(rate, showing.Kind)), r.splitCount+1
	}
}

// computeItemJoinLogRatio returns the log-likelihood ratio of an item's showings for two clusters being one. isOwn
// means that the item belongs to the first if to either, and sizeShare is the fraction of the items that the two hold.
func (b *Belief) computeItemJoinLogRatio(s *showingBuffer, own, other showingTerm, isOwn bool, sizeShare float64) (logRatio float64, isInformative bool) {
	// memberLogRatio stands for the evidence of a member that no showing put in its cluster.
	const overlapPrior, memberLogRatio, minShare, maxShare = 0.2, 6, 0.15, 0.9
	// Where both were present, a choice between them is no test, so only the first such showing can stand for the item.
	choices := own.joined&other.missed | other.joined&own.missed
	if choices == own.joined|other.joined {
		choices &= choices - 1
	}
	own.joined, other.joined, own.missed, other.missed = own.joined&^choices, other.joined&^choices, own.missed&^choices, other.missed&^choices
	// Two items that pass each other are counted from the block's side alone.
	ownMissed, otherMissed := own.missed, other.missed|other.passed
	if !isOwn && own.passed&other.joined != 0 || isOwn && other.joined != 0 {
		ownMissed |= own.passed
	}
	joined := own.joined | other.joined
	isNew := func(first, second *showingTerm, missed uint64) bool {
		return (second.joined|missed)&^first.joined != 0 || second.passed&first.joined != 0 && second.joined != 0
	}
	if hasNewTest := isOwn && isNew(&own, &other, otherMissed) || other.joined != 0 && isNew(&other, &own, ownMissed); !hasNewTest {
		return 0, false
	}
	// Among disjoint clusters, an item that joined another group says nothing more by missing one.
	counted := ^uint64(0)
	if b.SetPrior == nil {
		counted = ^s.anyJoined
	}
	var base float64
	if isOwn && own.joined == 0 && choices == 0 {
		base = memberLogRatio
	}
	first := base + s.sumLogJoins(own.joined) + s.sumLogDrops(ownMissed&counted)
	second := s.sumLogJoins(other.joined) + s.sumLogDrops(otherMissed&counted)
	both := base + s.sumLogJoins(joined) + s.sumLogDrops((ownMissed|otherMissed)&^joined&counted)
	if b.SetPrior != nil {
		getMarginal := func(logRatio float64) float64 {
			return model.LogAdd(math.Log(overlapPrior)+logRatio, math.Log(1-overlapPrior))
		}
		if own.joined&other.joined != 0 {
			return 0, false
		}
		return getMarginal(both) - getMarginal(first) - getMarginal(second), true
	}
	// logWeight is the item's prior log-odds of the two clusters against all others.
	logWeight, logRest := model.Logit(model.Clamp(max(sizeShare, own.affinity, other.affinity), minShare, maxShare)), 0.0
	for i := range s.terms {
		if term := &s.terms[i]; term.joined&^(joined|choices) != 0 {
			logRest = model.LogAdd(logRest, math.Log(max(term.affinity, minShare))+s.sumLogJoins(term.joined))
		}
	}
	return model.LogAdd(logWeight+both, logRest) - model.LogAdd(logWeight+model.LogAdd(first, second), logRest), true
}
