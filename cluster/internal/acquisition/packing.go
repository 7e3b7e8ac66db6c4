package acquisition

import (
	"maps"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

// nameCost is the reading cost of a listed name, in items.
const nameCost = 0.3

// maxNameCount bounds the names in one question, and maxPresortedNameCount those on a person's screen.
const maxNameCount, maxPresortedNameCount = 160, 24

// packer fills questions with subjects that need the same clusters present.
type packer struct {
	*Planner
	subjects []*subject
	isPacked []bool
	// byCluster lists the subjects with a large share on each cluster, and byItem gives each item's subject.
	byCluster map[int32][]int
	byItem    map[int32]int
	// first is the first subject that may be unpacked.
	first int
}

// draft is a question that is being filled.
type draft struct {
	items    []int32
	subjects []*subject
	// members lists the items that stand for overlapping clusters.
	members []int32
	// demands adds up the subjects' shares by cluster, and risks the errors that they stand for.
	demands, risks map[int32]float64
	// isPresent marks the clusters that have a member among items, and isHidden those that must not be listed.
	isPresent, isHidden map[int32]bool
	candidates          []int
}

// packSubjects queues questions for the subjects, in their order. It returns those that no new question could be made for.
func (p *Planner) packSubjects(subjects []*subject) (failed []*subject) {
	const indexedShareCount = 2
	k := packer{Planner: p, subjects: subjects, isPacked: make([]bool, len(subjects)), byCluster: map[int32][]int{}, byItem: map[int32]int{}}
	for index, s := range subjects {
		k.byItem[s.item] = index
		for _, c := range s.shares[:min(len(s.shares), indexedShareCount)] {
			k.byCluster[c.cluster] = append(k.byCluster[c.cluster], index)
		}
	}
	for ; k.first < len(subjects) && p.GetRemainingBudget() > 0; k.first++ {
		if !k.isPacked[k.first] {
			d := k.fillDraft(k.first)
			if p.Sets.IsPresorted && len(d.items) < p.GetSetSize() && p.GetOpenCount() > 0 && !p.prefersPairs() {
				// Each screen costs a key, so these items wait for those that the open answers bring up.
				continue
			}
			if !k.askDraft(d) {
				failed = append(failed, d.subjects...)
			}
		}
	}
	return failed
}

// GetSetSize returns how many items to show at once: half of the limit if large sets fail where small ones do not.
func (p *Planner) GetSetSize() int {
	const minTrialCount, minSmallSize = 150, 3
	b := p.belief
	var rates, trials [2]float64
	for kind, count := range b.MisplacedCounts {
		if side := toIndex(b.Log.Kinds[kind].IsSmall); !b.Log.Kinds[kind].IsReview {
			rates[side], trials[side] = rates[side]+count.Successes, trials[side]+count.Trials
		}
	}
	large, small := rates[0]/(trials[0]+1), rates[1]/(trials[1]+1)
	if p.Sets.MaxSize >= 2*minSmallSize && trials[0] > minTrialCount && large > tuned.MaxLargeSetErrorRate && (trials[1] < minTrialCount || small < large/2) {
		return p.Sets.MaxSize / 2
	}
	return p.Sets.MaxSize
}

func toIndex(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// fillDraft starts from one subject, and adds the subject or the member of an unnamed cluster that gains most.
func (k *packer) fillDraft(start int) *draft {
	const fallbackCount = 8
	d := &draft{demands: map[int32]float64{}, risks: map[int32]float64{}, isPresent: map[int32]bool{}, isHidden: map[int32]bool{}}
	k.addSubject(d, start)
	for size := k.GetSetSize(); len(d.items) < size; {
		for index, count := k.first, 0; index < len(k.subjects) && count < fallbackCount; index++ {
			if !k.isPacked[index] {
				d.candidates, count = append(d.candidates, index), count+1
			}
		}
		slices.Sort(d.candidates)
		d.candidates = slices.DeleteFunc(slices.Compact(d.candidates), func(index int) bool { return k.isPacked[index] || slices.Contains(d.items, k.subjects[index].item) })
		best, bestValue := state.None, 0.0
		for _, index := range d.candidates {
			// The last position is no use to a subject that needs a partner too.
			if value := k.computeValue(d, k.subjects[index], len(d.items) == size-1); value > bestValue {
				best, bestValue = index, value
			}
		}
		cluster, demand := int32(state.None), 0.0
		for _, other := range slices.Sorted(maps.Keys(d.demands)) {
			if d.demands[other] > demand && !d.isPresent[other] && !k.canList(d, other) {
				cluster, demand = other, d.demands[other]
			}
		}
		isRequired := len(d.items) == 1 && len(k.chooseNames(d)) == 0
		switch {
		case cluster != state.None && (demand > bestValue && demand > tuned.MinMemberDemand || isRequired && best == state.None):
			k.addMember(d, cluster)
		case best == state.None || len(d.items) == 2 && k.prefersPairs():
			return d
		default:
			k.addSubject(d, best)
		}
	}
	return d
}

// computeValue returns the share of the subject's gain that the draft would give it, and of the others' that it gives them.
func (k *packer) computeValue(d *draft, s *subject, isLast bool) (value float64) {
	const maxShareCount = 6
	b := k.belief
	// Under overlap, a second item could form a group with the member of a hidden cluster, which is hard to identify.
	if s.block != nil && (b.SetPrior != nil || slices.ContainsFunc(d.subjects, func(other *subject) bool { return other.block.Cluster == s.block.Cluster })) {
		return 0
	}
	var covered float64
	for _, c := range s.shares[:min(len(s.shares), maxShareCount)] {
		demand := min(d.demands[c.cluster], 1)
		switch {
		case d.isPresent[c.cluster]:
			value += c.share
		case k.isNamed(c.cluster):
			value += c.share * (1 - nameCost + nameCost*demand)
		default:
			// Two items that form a group need only one more question between them.
			value += c.share * demand / 2
		}
		covered += c.share
	}
	if len(s.shares) > maxShareCount && k.isNamed(s.shares[maxShareCount].cluster) {
		value += max(1-covered, 0) * (1 - nameCost)
	}
	if own := b.Sets[s.item]; len(own) == 1 && (s.block != nil || b.IsSingleton(s.item)) && !d.isPresent[own[0]] {
		value += d.demands[own[0]]
	}
	if !isLast {
		value += tuned.SubjectValue
	}
	return value
}

func (k *packer) addSubject(d *draft, index int) {
	const followedShareCount, candidateCount = 3, 6
	b, s := k.belief, k.subjects[index]
	k.isPacked[index], d.items, d.subjects = true, append(d.items, s.item), append(d.subjects, s)
	if s.hidden != state.None {
		d.isHidden[s.hidden], d.isPresent[s.hidden] = true, b.SetPrior == nil
	} else if b.IsSingleton(s.item) {
		d.isPresent[b.Sets[s.item][0]] = true
	}
	for _, c := range s.shares {
		d.demands[c.cluster] += c.share
		d.risks[c.cluster] += c.share * s.scale
	}
	follow := func(cluster int32) {
		list := slices.DeleteFunc(k.byCluster[cluster][:min(len(k.byCluster[cluster]), 4*candidateCount)], func(other int) bool { return k.isPacked[other] })
		if rest := k.byCluster[cluster]; len(rest) > 4*candidateCount {
			k.byCluster[cluster] = rest[4*candidateCount-len(list):]
			copy(k.byCluster[cluster], list)
			list = k.byCluster[cluster]
		} else {
			k.byCluster[cluster] = list
		}
		d.candidates = append(d.candidates, list[:min(len(list), candidateCount)]...)
	}
	for _, c := range s.shares[:min(len(s.shares), followedShareCount)] {
		follow(c.cluster)
		if group := b.PureGroups[c.cluster]; group != nil && len(group.Members) == 1 {
			if other, ok := k.byItem[group.Members[0]]; ok {
				d.candidates = append(d.candidates, other)
			}
		}
	}
	follow(b.Sets[s.item][0])
}

// addMember makes an unnamed cluster present by one of its members, if it has one that no subject stands for.
func (k *packer) addMember(d *draft, cluster int32) {
	isFree := func(item int32) bool {
		return !slices.Contains(d.items, item) &&
			!slices.ContainsFunc(d.subjects, func(s *subject) bool { return s.purpose == PurposeSplit && slices.Contains(s.block.Members, item) })
	}
	if k.belief.SetPrior != nil {
		k.addOverlappingMember(d, cluster, isFree)
		return
	}
	d.isPresent[cluster] = true
	item := k.chooseRepresentative(k.listMembers(cluster), isFree)
	if index, ok := k.byItem[item]; ok && !k.isPacked[index] && k.subjects[index].block == nil {
		k.addSubject(d, index)
	} else if item != state.None {
		d.items = append(d.items, item)
	}
}

// addOverlappingMember adds the member that identifies the most demanded clusters. A cluster's group can be told from
// the others only if no other cluster has the same members among those added.
func (k *packer) addOverlappingMember(d *draft, cluster int32, isFree func(item int32) bool) {
	const tryCount, errorWeight = 8, 10
	b := k.belief
	identify := func(members []int32, visit func(cluster int32, isIdentified bool)) {
		signatures, counts := map[int32]uint64{}, map[uint64]int{}
		for index, item := range members {
			for _, own := range b.Sets[item] {
				signatures[own] |= 1 << index
			}
		}
		for _, signature := range signatures {
			counts[signature]++
		}
		for _, own := range slices.Sorted(maps.Keys(signatures)) {
			visit(own, counts[signatures[own]] == 1)
		}
	}
	best, bestValue, members := int32(state.None), math.Inf(-1), k.listMembers(cluster)
	for range min(tryCount, len(members)) {
		item := k.chooseRepresentative(members, isFree)
		if item == state.None {
			break
		}
		value := -errorWeight * float64(b.Items[item].Error) * d.demands[cluster]
		identify(append(slices.Clip(d.members), item), func(own int32, isIdentified bool) { value += d.demands[own] * float64(1+toIndex(isIdentified)) })
		if value > bestValue {
			best, bestValue = item, value
		}
	}
	if best == state.None {
		d.demands[cluster] = 0
		return
	}
	d.items, d.members = append(d.items, best), append(d.members, best)
	identify(d.members, func(own int32, isIdentified bool) { d.isPresent[own] = isIdentified })
}

// askDraft queues the draft, as a pair if it is one, and reports whether it was a new question.
func (k *packer) askDraft(d *draft) bool {
	b, clusters := k.belief, k.chooseNames(d)
	question := Question{Purpose: d.subjects[0].purpose}
	var waitingItems []int32
	for _, s := range d.subjects {
		question.Gain, waitingItems = question.Gain+float32(s.gain), append(waitingItems, s.item)
		k.items[s.item].questionCount++
	}
	if len(d.items) == 2 && k.prefersPairs() && k.canAsk(d.items[0], d.items[1], 1) && d.subjects[0].block == nil && !k.isNamed(d.subjects[0].getMainCluster()) {
		question.Pair = answer.Pair{A: d.items[0], B: d.items[1]}
		return k.enqueue(question, [2]int32{d.items[0], d.items[1]})
	}
	question.Set = &answer.Set{Items: d.items}
	slices.Sort(clusters)
	for _, cluster := range clusters {
		for _, anchor := range k.chooseAnchors(d, cluster) {
			question.Set.Names = append(question.Set.Names, b.Log.Anchors[anchor].Name)
		}
	}
	k.orderByCluster(d)
	if k.Sets.IsPresorted {
		k.presort(d, clusters, question.Set)
	}
	if len(clusters) == 0 && (len(d.items) == 1 || len(d.items) == 2 && k.isDecided(d.items[0], d.items[1])) || !k.enqueueSet(question, waitingItems) {
		return false
	}
	for _, s := range d.subjects {
		if s.block != nil {
			k.openKeys[s.block.Cluster] = append(k.openKeys[s.block.Cluster], question.GetKey())
		}
	}
	return true
}

func (s *subject) getMainCluster() int32 {
	if len(s.shares) == 0 {
		return s.hidden + 1
	}
	return s.shares[0].cluster
}
