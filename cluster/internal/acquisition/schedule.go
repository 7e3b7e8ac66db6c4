package acquisition

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
)

// Schedule gives the items their first assignment in waves that grow with the number already placed, so that each wave
// meets a better model than the last.
type Schedule struct {
	// Order lists every item. The first AdmittedCount have been taken up since the clusters last changed.
	Order         []int32
	AdmittedCount int
	// AnsweredCount is the number of items, first in Order, that had answers at the start, and PairedCount how many of
	// those had answers on pairs.
	AnsweredCount, PairedCount int
	// StableUpdateCount counts the updates since the clusters last changed.
	StableUpdateCount int
	// MinWaveSize is the least number of items to place at once.
	MinWaveSize int

	planner  *Planner
	inFlight int
	maxError float64
	active   []int32
	// unplacedCount counts the active items that are being placed for the first time under the present clusters.
	unplacedCount int
	// frontier is how many items had been placed when the clusters last changed.
	frontier int
	// meanEffort is the number of questions that an item needs to reach even odds, over the last effortCount or so.
	meanEffort, effortCount float64
}

// NewSchedule orders the items: the labeled ones, those in answers by first appearance, and then the others at random. With features,
// each of those is followed by its nearest neighbor, so that duplicates show from the start.
func NewSchedule(planner *Planner, answers []answer.Answer, setAnswers []answer.SetAnswer, inFlight int, maxError float64) *Schedule {
	b := planner.belief
	s := &Schedule{planner: planner, inFlight: inFlight, maxError: maxError}
	isListed := make([]bool, len(b.Items))
	add := func(item int32) {
		if !isListed[item] {
			isListed[item], s.Order = true, append(s.Order, item)
		}
	}
	if b.Constraints != nil {
		for _, item := range b.Constraints.LabeledItems {
			add(item)
		}
	}
	for _, a := range answers {
		add(a.B)
		add(a.A)
	}
	s.PairedCount = len(s.Order)
	for _, a := range setAnswers {
		for _, item := range a.Items {
			add(item)
		}
	}
	s.AnsweredCount = len(s.Order)
	for _, item := range shuffleItems(b) {
		if isListed[item] {
			continue
		}
		if add(int32(item)); b.Features != nil && len(s.Order) < tuned.PairedItemCount {
			if neighbors := b.Features.Features.Neighbors(int32(item)); len(neighbors) > 0 {
				add(neighbors[0].Item)
			}
		}
	}
	return s
}

// shuffleItems returns the items in random order, except that the first two are those with the most similar neighbor
// in a sample. Where few items have a duplicate, the first questions then still get a yes.
func shuffleItems(b *inference.Belief) []int {
	const leaderCount, sampleSize = 2, 64
	order := rand.New(rand.NewPCG(b.Seed, 4)).Perm(len(b.Items))
	if b.Features == nil || len(order) < sampleSize {
		return order
	}
	getSimilarity := func(item int) float32 {
		if neighbors := b.Features.Features.Neighbors(int32(item)); len(neighbors) > 0 {
			return neighbors[0].Similarity
		}
		return 0
	}
	for index := range leaderCount {
		best := slices.Index(order, slices.MaxFunc(order[index:sampleSize], func(x, y int) int { return cmp.Compare(getSimilarity(x), getSimilarity(y)) }))
		order[index], order[best] = order[best], order[index]
	}
	return order
}

// GetPlacedCount returns the number of admitted items that have been placed once.
func (s *Schedule) GetPlacedCount() int { return s.AdmittedCount - s.unplacedCount }

// IsDone reports whether the first itemCount items have been placed.
func (s *Schedule) IsDone(itemCount int) bool {
	return s.AdmittedCount >= itemCount && len(s.active) == 0
}

// Restart admits the items again from index admittedCount on, so that the prior of a new cluster is learned only from
// items that were tested for it.
func (s *Schedule) Restart(admittedCount int) {
	s.frontier = max(s.frontier, s.GetPlacedCount())
	s.AdmittedCount, s.active, s.StableUpdateCount = admittedCount, nil, 0
	b := s.planner.belief
	for index, item := range s.Order {
		b.Items[item].IsAdmitted, b.Items[item].IsTraining = index < admittedCount, index < admittedCount && b.Sets[item] != nil
		if index < admittedCount && b.Sets[item] == nil {
			s.active = append(s.active, item)
		}
	}
	s.unplacedCount = len(s.active)
}

// getWaveSize returns how many items to place at once. More means fewer rounds, but less learned before each is placed.
func (s *Schedule) getWaveSize() int {
	const minWaveSize, maxRepeatedWaveSize = 8, 1 << 15
	itemCount, placedCount := len(s.Order), s.GetPlacedCount()
	if p := s.planner; p.UsesSets() {
		// Beyond the labeler's window, a larger wave only gives more choice of items to show together.
		const minChoiceCount = 40
		minCount := 1
		if p.Sets.IsPresorted {
			// The page remembers a person's groups, so screens need not wait for each other, and should all be full.
			minCount = min(s.inFlight, minChoiceCount) + 1
		}
		return max(min(int(tuned.SetWaveGrowth*float64(placedCount)), max(s.inFlight, minChoiceCount)*p.Sets.MaxSize), minCount*p.Sets.MaxSize)
	}
	// With clear answers, a few updates that change nothing mean that little is left to learn.
	growth := tuned.WaveGrowth * math.Pow(min(1.2+0.4*s.planner.belief.GetAskedChannel().MeanDivergence, 2), float64(min(s.StableUpdateCount, 3)))
	// The last wave has no later one to confirm it for free, and the labeler's window needs only so many.
	size := min(int(growth*float64(placedCount)), int(tuned.MaxWaveShare*float64(itemCount)), max(5*s.inFlight/4, itemCount/64, 1024))
	return max(size, minWaveSize, min(placedCount, s.frontier-placedCount, maxRepeatedWaveSize))
}

// GetRequest returns the bounds at which an item counts as placed. Its later questions as a reference item confirm it.
// A short budget raises them until it covers all items.
func (s *Schedule) GetRequest() Request {
	p, channel := s.planner, s.planner.belief.GetAskedChannel()
	request := Request{
		Purpose: PurposeAssign, MinGain: tuned.MinPlacementGain,
		MinError: max(model.Clamp(0.4*channel.ErrorRate(), tuned.MinPlacementError, tuned.MaxPlacementError), tuned.PlacementErrorFactor*s.maxError),
	}
	request.MinGain = max(min(request.MinGain, request.MinError*p.getMaxReductionRate()/4), tuned.PlacementGainFactor*s.maxError)
	if p.UsesSets() {
		return s.getSetRequest()
	}
	if remainingCount := len(s.Order) - s.GetPlacedCount(); p.budget > 0 && remainingCount > 0 && s.effortCount > 0 {
		budget := float64(p.GetRemainingBudget())
		for _, item := range s.active {
			budget += float64(p.items[item].questionCount)
		}
		perItem := budget / float64(remainingCount)
		request.MinError = max(request.MinError, min(model.Sigmoid((s.meanEffort-perItem)*channel.MeanDivergence), tuned.MaxBudgetError))
		request.MinGain = max(request.MinGain, tuned.BudgetGainFactor/(1+perItem*perItem))
	}
	return request
}

// getSetRequest is GetRequest for sets, where one showing places most items.
func (s *Schedule) getSetRequest() Request {
	p := s.planner
	request := Request{Purpose: PurposeAssign, MinError: max(tuned.SetPlacementError, tuned.PlacementErrorFactor*s.maxError)}
	if showingCount := float64(p.GetRemainingBudget()) * float64(p.Sets.MaxSize) / float64(len(s.Order)-s.GetPlacedCount()+1); showingCount < 2 {
		request.MinError = max(request.MinError, tuned.MaxBudgetError*(1-showingCount/2))
	}
	request.MinGain = request.MinError / 4
	return request
}

// Step admits items up to index itemCount of Order, and asks about or settles each active item that waits for nothing.
// It reports whether there was any.
func (s *Schedule) Step(itemCount int, admitsAll bool) (hasProgressed bool) {
	const memory = 500
	p, b := s.planner, s.planner.belief
	waveSize := max(s.getWaveSize(), s.MinWaveSize)
	for ; s.AdmittedCount < itemCount && (s.unplacedCount < waveSize || admitsAll); s.AdmittedCount++ {
		s.active, s.unplacedCount = append(s.active, s.Order[s.AdmittedCount]), s.unplacedCount+1
		b.Items[s.Order[s.AdmittedCount]].IsAdmitted = true
	}
	ready := slices.DeleteFunc(slices.Clone(s.active), p.IsWaiting)
	// Items of one wave can find each other only once they have an assignment.
	if unassigned := slices.DeleteFunc(slices.Clone(ready), func(item int32) bool { return b.Sets[item] != nil }); b.SetPrior == nil {
		b.Refresh(unassigned, nil)
	}
	request := s.GetRequest()
	// The last few items, and the first few of very many, may waste questions to save rounds.
	request.AllowsBatching = s.AdmittedCount == itemCount && len(s.active) < waveSize/4 || s.AdmittedCount < len(s.Order)/30
	request.IsRequired = s.needsAudit
	keepCount := p.GetPendingCount()
	p.AskAboutItems(ready, request)
	isPlaced := map[int32]bool{}
	for _, item := range ready {
		if isPlaced[item] = !p.IsWaiting(item); isPlaced[item] && !b.Items[item].IsTraining {
			b.Items[item].IsTraining, s.unplacedCount = true, s.unplacedCount-1
			s.effortCount = min(s.effortCount+1, memory)
			effort := float64(p.items[item].questionCount) + model.Logit(request.MinError)/b.GetAskedChannel().MeanDivergence
			s.meanEffort += (effort - s.meanEffort) / s.effortCount
		}
	}
	p.TrimToWindows(s.inFlight, keepCount)
	s.active = slices.DeleteFunc(s.active, func(item int32) bool { return isPlaced[item] })
	// The last few items need no rounds of their own.
	if s.AdmittedCount == len(s.Order) && len(s.active) < waveSize/8 {
		s.Restart(len(s.Order))
	}
	return len(ready) > 0
}

// needsAudit reports whether an item must have a question even if the prior is certain of it. The prior can only be
// checked against answers.
func (s *Schedule) needsAudit(item int32) bool {
	b := s.planner.belief
	if b.GetLabel(item) != nil {
		return false
	}
	if own := &b.Items[item]; s.planner.UsesSets() && b.CountAppearances(item) == 0 {
		// A showing is cheap, and the prior of a cluster is as wrong as the labeler who trained it.
		maxError := tuned.PlacementErrorFactor * s.maxError
		if b.GetBestClusterSize(item) > 2 {
			maxError *= 1 - (1-tuned.UnshownErrorFactor)*b.Misplacement.NoisyProbability
		}
		if b.Features == nil || float64(own.Error) > maxError {
			return true
		}
	}
	return b.CountAppearances(item) == 0 && (s.AdmittedCount <= tuned.AuditedItemCount || item%int32(tuned.AuditInterval) == 0)
}

// Reactivate takes up again the placed items whose error has risen.
func (s *Schedule) Reactivate() {
	p, request := s.planner, s.GetRequest()
	isActive := map[int32]bool{}
	for _, item := range s.active {
		isActive[item] = true
	}
	s.active = append(s.active, p.belief.SelectItems(func(item int32, own *inference.ItemBelief) bool {
		return own.IsTraining && !isActive[item] && float64(own.Error) > 2*request.MinError && p.GetGain(item) > 2*request.MinGain
	})...)
}
