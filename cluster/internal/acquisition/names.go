package acquisition

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// canList reports whether the cluster can be present by its name.
func (k *packer) canList(d *draft, cluster int32) bool {
	return k.isNamed(cluster) && !d.isHidden[cluster] && !slices.ContainsFunc(d.subjects, func(s *subject) bool {
		return s.block != nil && !s.block.IsWhole && slices.Contains(s.block.Anchors, k.names[cluster][0])
	})
}

// chooseAnchors returns the anchors to list the cluster by. A labeler who missed one name would miss it again, so the
// subjects get the name that they have seen least, and a labeler who often splits clusters gets two.
func (k *packer) chooseAnchors(d *draft, cluster int32) []int32 {
	b, anchors := k.belief, k.names[cluster]
	if len(anchors) == 1 || k.Sets.IsPresorted || b.SetPrior != nil || b.Log.Anchors[anchors[0]].IsOwners || d.subjects[0].purpose == PurposeSplit {
		return anchors[:1]
	}
	minJoinCount := tuned.MinNameShare * (1 - b.Misplacement.GetFragmentation()) * float64(b.Log.Anchors[anchors[0]].JoinCount)
	anchors = slices.DeleteFunc(slices.Clone(anchors), func(anchor int32) bool { return float64(b.Log.Anchors[anchor].JoinCount) < minJoinCount })
	seenShares := map[int32]float64{}
	for _, s := range d.subjects {
		if index := slices.IndexFunc(s.shares, func(c clusterShare) bool { return c.cluster == cluster }); index >= 0 {
			for _, appearance := range b.Log.Appearances[s.item] {
				for _, entry := range b.Log.Showings[appearance.Showing].Entries {
					seenShares[entry.Anchor] += s.shares[index].share
				}
			}
		}
	}
	anchors = slices.SortedStableFunc(slices.Values(anchors), func(x, y int32) int { return cmp.Compare(math.Round(4*seenShares[x]), math.Round(4*seenShares[y])) })
	count := 1
	for count < len(anchors) && d.demands[cluster]*math.Pow(tuned.StrictDropRate*b.Misplacement.GetFragmentation(), float64(count)) > nameCost {
		count++
	}
	return anchors[:count]
}

// chooseNames returns the clusters to list. A name is listed if it raises the gain for each item read, or if leaving
// it out would leave more error than its cost is worth.
func (k *packer) chooseNames(d *draft) (clusters []int32) {
	var gain float64
	candidates := slices.Sorted(maps.Keys(d.demands))
	slices.SortStableFunc(candidates, func(x, y int32) int { return cmp.Compare(d.demands[y], d.demands[x]) })
	for _, cluster := range candidates {
		if d.isPresent[cluster] && !k.canList(d, cluster) {
			gain += d.demands[cluster]
		}
	}
	maxCount, cost := maxNameCount, float64(len(d.items))
	if k.Sets.IsPresorted {
		maxCount = maxPresortedNameCount
	}
	for _, cluster := range candidates {
		isWorthwhile := d.demands[cluster] > tuned.NameThreshold*nameCost*gain/cost || d.risks[cluster] > tuned.NameRiskFactor*nameCost*k.FinalGain
		if k.canList(d, cluster) && len(clusters) < maxCount && (isWorthwhile || k.Sets.IsPresorted && k.belief.Sizes[cluster] > 1) {
			clusters, gain, cost = append(clusters, cluster), gain+d.demands[cluster], cost+nameCost
		}
	}
	return clusters
}
