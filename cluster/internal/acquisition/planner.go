package acquisition

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Planner chooses questions about items and blocks. The gain of a question is the error probability times the fraction
// of it that the answer is expected to remove: the reduction rate.
type Planner struct {
	*Queue
	// FinalGain is the gain down to which items are expected to be asked about before the run ends.
	FinalGain float64

	Sets SetOptions

	// names holds, by cluster, the anchors to list it by, and openKeys the open questions about its blocks.
	names      [][]int32
	openKeys   map[int32][]uint64
	auditCount int
	random     *rand.Rand
	items      []itemProgress
	// uncertainMembers holds, by group, members that would gain from another answer. It may be out of date.
	uncertainMembers [][]int32
	// referenceGroups lists the groups that SetPrior covers.
	referenceGroups []*state.Group
	plans           []plan
	buffers         []planBuffer
	// unsureRate is the fraction of the answers that are "unsure", among items that the labeler can judge.
	unsureRate float64
}

type itemProgress struct {
	// reductionRate is that of the item's best question, when it had linkCount answers. It is unknown if linkCount is -1.
	reductionRate float32
	linkCount     int32
	// questionCount counts the questions asked for the item, and referenceCount those in which it has been the
	// reference since it was last planned for.
	questionCount, referenceCount int32
}

// plan is what to ask for one item.
type plan struct {
	// choices are the groups to ask against, the best first.
	choices       []choice
	bestBits      uint64
	questionCount int
	// isConfirming means that worth is a divergence from the best set, and not information about all sets.
	isConfirming bool
}

type choice struct {
	group *state.Group
	// worth is in nats.
	worth float64
}

type planBuffer struct {
	// usedCounts holds, by group, the item's answers with its members.
	usedCounts   []int32
	alternatives alternativeSamples
	// marginals is indexed by cluster.
	marginals []float64
}

const maxChoiceCount = 12

// NewPlanner returns a planner that asks through queue.
func NewPlanner(queue *Queue) *Planner {
	b := queue.belief
	p := &Planner{
		Queue: queue, openKeys: map[int32][]uint64{},
		random: rand.New(rand.NewPCG(b.Seed, 3)), items: make([]itemProgress, len(b.Items)), buffers: make([]planBuffer, b.GetWorkerCount()),
	}
	p.Reset()
	return p
}

// Reset must follow every change of the model, and every renumbering of the groups.
func (p *Planner) Reset() {
	unsure := model.BinomialCount{Successes: 0.5, Trials: 5}
	for item := range int32(len(p.items)) {
		p.items[item].linkCount = -1
		if p.belief.GetAskedChannel().UnsureCount > 0 && p.countUnsureOnly(item) == 0 {
			for _, link := range p.belief.Graph.Links[item] {
				if p.countUnsureOnly(link.Other) == 0 {
					unsure.Add(!p.belief.Graph.Classes[link.Class].IsInformative(), 1)
				}
			}
		}
	}
	p.unsureRate = unsure.Successes / unsure.Trials
	p.ListUncertainMembers()
}

// countUnsureOnly returns the number of the item's answers if all are "unsure", and otherwise 0.
func (p *Planner) countUnsureOnly(item int32) int {
	graph := p.belief.Graph
	for _, link := range graph.Links[item] {
		if graph.Classes[link.Class].IsInformative() {
			return 0
		}
	}
	if log := p.belief.Log; log != nil && slices.ContainsFunc(log.Appearances[item], func(a state.Appearance) bool { return log.Showings[a.Showing].Unsure>>a.Position&1 == 0 }) {
		return 0
	}
	return p.belief.CountAppearances(item)
}

// computeJudgeableProbability returns the probability that the labeler can say anything of the item, which it cannot of
// a blank row.
func (p *Planner) computeJudgeableProbability(item int32) float64 {
	unsureCount := p.countUnsureOnly(item)
	if unsureCount == 0 || p.belief.IsReviewing && p.items[item].questionCount < 3 {
		return 1
	}
	odds := math.Pow(p.unsureRate, float64(unsureCount)) * float64(len(p.items))
	if odds < 0.01 {
		return 0
	}
	return odds / (1 + odds)
}

// GetReductionRate returns the fraction of the item's error that its best question is expected to remove.
func (p *Planner) GetReductionRate(item int32) float64 {
	if own := &p.items[item]; int(own.linkCount) == p.belief.CountAppearances(item) {
		return float64(own.reductionRate)
	}
	return p.getMaxReductionRate()
}

func (p *Planner) getMaxReductionRate() float64 { return p.belief.GetAskedChannel().MaxReductionRate }

// GetGain returns the error that the item's best question is expected to remove.
func (p *Planner) GetGain(item int32) float64 {
	return float64(p.belief.Items[item].Error) * p.GetReductionRate(item)
}

// GetQuestionCount returns the number of questions that were asked for the item's own sake.
func (p *Planner) GetQuestionCount(item int32) int { return int(p.items[item].questionCount) }

// Request says which of some items to ask about.
type Request struct {
	Purpose Purpose
	// An item is asked about if its error is above MinError and its gain above MinGain, or if IsRequired, when not nil, holds.
	MinError, MinGain float64
	IsRequired        func(item int32) bool
	// AllowsBatching lets an item have several of the questions that it will probably need in one round.
	AllowsBatching bool
}

// AskAboutItems refreshes the items, and queues questions for those that the request selects and that wait for nothing.
// It returns the number of items that changed their set.
func (p *Planner) AskAboutItems(items []int32, request Request) (moveCount int) {
	if p.UsesSets() {
		return p.askAboutItemsInSets(items, request)
	}
	b := p.belief
	p.referenceGroups = p.referenceGroups[:0]
	for _, group := range b.Groups {
		if b.SetPrior != nil && len(group.Members) > 0 && b.SetPrior.Allows(group.Set) {
			p.referenceGroups = append(p.referenceGroups, group)
		}
	}
	p.plans = state.Extend(p.plans, len(items))
	moveCount = b.Refresh(items, func(w *inference.Worker, index int) { p.planItem(w, items[index], &p.plans[index], &request) })
	for index, item := range items {
		if own := &p.plans[index]; len(own.choices) > 0 && !p.IsWaiting(item) && !p.askAboutItem(item, own, request.Purpose) && p.GetRemainingBudget() > 0 {
			p.items[item].reductionRate = 0
		}
		if !p.IsWaiting(item) {
			p.enlist(item)
		}
	}
	return moveCount
}

func (p *Planner) planItem(w *inference.Worker, item int32, result *plan, request *Request) {
	b, posterior, own := p.belief, &w.Posterior, &p.items[item]
	*result = plan{choices: result.choices[:0], bestBits: state.FoldSet(posterior.GetBestSet()), isConfirming: 1-posterior.Error > tuned.ConfirmationProbability}
	own.referenceCount = 0
	isRequired := request.IsRequired != nil && request.IsRequired(item)
	if !isRequired && (posterior.Error <= request.MinError || posterior.Error*p.getMaxReductionRate() <= request.MinGain) || p.GetRemainingBudget() == 0 {
		return
	}
	var entropy float64
	if !result.isConfirming {
		for i := range posterior.Candidates {
			entropy += model.ComputeEntropyTerm(posterior.Candidates[i].Probability)
		}
	}
	buffer := &p.buffers[w.Index]
	buffer.usedCounts = state.Extend(buffer.usedCounts, len(b.Groups))
	p.countUsed(buffer, w, item, 1)
	p.chooseClusters(buffer, posterior, result)
	if b.SetPrior != nil {
		p.chooseGroups(buffer, posterior, item, result, request)
	}
	p.countUsed(buffer, w, item, -1)
	own.reductionRate, own.linkCount = 0, int32(b.CountAppearances(item))
	if len(result.choices) == 0 {
		return
	}
	rate := min(result.choices[0].worth/b.GetAskedChannel().MeanDivergence, 1) * p.getMaxReductionRate()
	if !result.isConfirming {
		rate = min(result.choices[0].worth/entropy, p.getMaxReductionRate())
	}
	// Questions that have not settled an item so far are unlikely to do so now.
	typicalCount := (math.Log(float64(len(p.items))) + 8) / min(b.GetAskedChannel().MeanDivergence, 3) * float64(p.repeats)
	maxCount := maxEffortRatio * (typicalCount + 1/rate)
	if b.SetPrior == nil {
		// A singleton needs a no from every cluster besides.
		maxCount += float64(len(b.Groups))
	}
	if float64(own.questionCount) > maxCount {
		rate = 0
	}
	if b.IsReviewing && b.IsSingleton(item) && !slices.ContainsFunc(b.Graph.Links[item], func(link state.Link) bool { return b.Graph.Classes[link.Class].IsPositive() }) {
		// Searching is for the first labeler, and verifying for the reviewer.
		rate *= tuned.UnlinkedReviewFactor
	}
	own.reductionRate = float32(rate * p.computeJudgeableProbability(item) * (1 - 0.8*float64(b.Items[item].DifficultProbability)*float64(toIndex(!b.IsReviewing))))
	if !isRequired && p.GetGain(item) <= request.MinGain {
		result.choices = result.choices[:0]
		return
	}
	result.questionCount = p.chooseBatchSize(item, result, request)
}

// maxEffortRatio is how many times the typical number of questions one item may have.
const maxEffortRatio = 12

func (p *Planner) countUsed(buffer *planBuffer, w *inference.Worker, item, sign int32) {
	if group := p.belief.GetGroup(item); group != nil {
		buffer.usedCounts[group.Index] += sign * int32(p.repeats)
	}
	graph := p.belief.Graph
	for index, reference := range w.References {
		if reference.IsAssigned() && (!p.belief.IsReviewing || graph.Classes[graph.Links[item][index].Class].Source != state.SourceLabeler) {
			buffer.usedCounts[reference.GroupIndex()] += sign
		}
	}
}

// chooseBatchSize saves rounds on an item that will need many more questions anyway.
func (p *Planner) chooseBatchSize(item int32, own *plan, request *Request) int {
	channel, progress := p.belief.GetAskedChannel(), &p.items[item]
	if p.belief.IsReviewing {
		return 1
	}
	count := 1 + int(float64(progress.questionCount)*min(channel.MeanDivergence, 1)/tuned.BatchDivergence)
	count = max(count, int(tuned.BatchProbability/(float64(progress.reductionRate)+1e-9)))
	if request.AllowsBatching {
		share, divergence := 0.5, channel.MeanDivergence
		if len(p.items) > 20_000 {
			share = 1
		}
		if own.isConfirming {
			divergence = max(own.choices[0].worth, divergence/4)
		}
		target := max(request.MinError, request.MinGain, 1e-12)
		count = max(count, min(int((math.Log(float64(p.belief.Items[item].Error)/target+1e-9)/divergence+1)*share), 8))
	}
	return min(count, maxChoiceCount)
}

// offer keeps the group if it is among the best few and still has a member to ask.
func (p *Planner) offer(buffer *planBuffer, result *plan, group *state.Group, worth float64) {
	isFull := len(result.choices) == maxChoiceCount
	if isFull && worth <= result.choices[maxChoiceCount-1].worth || int(buffer.usedCounts[group.Index]) >= len(group.Members)*p.repeats {
		return
	}
	if worth *= p.getGroupQuality(group); worth <= 0 || isFull && worth <= result.choices[maxChoiceCount-1].worth {
		return
	}
	if !isFull {
		result.choices = append(result.choices, choice{})
	}
	index := len(result.choices) - 1
	for ; index > 0 && worth > result.choices[index-1].worth; index-- {
		result.choices[index] = result.choices[index-1]
	}
	result.choices[index] = choice{group, worth}
}

// chooseClusters offers each candidate cluster that SetPrior does not cover.
func (p *Planner) chooseClusters(buffer *planBuffer, posterior *inference.Posterior, result *plan) {
	b := p.belief
	// The worth rises with the probability, so a candidate below the least that was kept need not be scored.
	var minProbability float64
	for index := range posterior.Candidates {
		c := &posterior.Candidates[index]
		if len(c.Set) != 1 || c.Probability <= minProbability || b.SetPrior != nil && b.SetPrior.Base.Covers(c.Set[0]) {
			continue
		}
		worth := b.GetAskedChannel().Divergence[1][0]
		if !result.isConfirming {
			worth = b.GetAskedChannel().ComputeInformation(&[model.MaxChannelLevels]float64{1 - c.Probability, c.Probability})
		} else if index != posterior.Best {
			worth = b.GetAskedChannel().Divergence[0][1] * c.Probability / (posterior.Error + 1e-300)
		}
		if len(result.choices) == maxChoiceCount && worth <= result.choices[maxChoiceCount-1].worth && index != posterior.Best {
			minProbability = c.Probability
		}
		p.offer(buffer, result, b.PureGroups[c.Set[0]], worth)
	}
}
