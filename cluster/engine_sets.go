package cluster

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
)

// startSets turns on sets, and replays the earlier answers in growing batches, as a run would have had them.
func (e *engine) startSets(ctx context.Context, answers []answer.SetAnswer) error {
	const batchesPerDoubling = 3
	b := e.belief
	b.UseSets()
	b.NameKeys(e.constraints.Names)
	e.planner.Sets = acquisition.SetOptions{MaxSize: e.options.SetSize, IsPresorted: e.options.Presorted}
	e.seed.IsPending, e.seed.HasNoClusters, e.isFinished = false, false, false
	start := 0
	if b.Constraints == nil && isDenseSample(answers, e.schedule.AnsweredCount) {
		if err := e.seedFromImpliedPairs(ctx, answers); err != nil {
			return err
		}
		start = len(answers)
	}
	for start < len(answers) {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch := answers[start:min(start+start/batchesPerDoubling+1, len(answers))]
		e.observeSets(batch)
		for _, a := range batch {
			for _, item := range a.Items {
				b.Items[item].IsAdmitted, b.Items[item].IsTraining = true, true
			}
		}
		e.absorbSetAnswers()
		b.Update()
		start += len(batch)
	}
	e.planner.SkipEarlierAudits()
	e.itemLimit, e.needsUpdate = e.schedule.AnsweredCount, true
	e.restartSchedule(e.schedule.AnsweredCount)
	if e.itemLimit == 0 {
		return nil
	}
	return e.run(ctx)
}

// isDenseSample reports whether the answers show each item often, and never in a named group or in several.
func isDenseSample(answers []answer.SetAnswer, itemCount int) bool {
	const minShowingCount, maxPairCount = 8, 4_000_000
	var showingCount, pairCount int
	for _, a := range answers {
		var members []int32
		for _, group := range a.Groups {
			if members = append(members, group.Items...); group.Name != "" {
				return false
			}
		}
		if slices.Sort(members); len(slices.Compact(slices.Clone(members))) < len(members) {
			return false
		}
		showingCount, pairCount = showingCount+len(a.Items), pairCount+len(a.Items)*len(a.Items)/2
	}
	return showingCount > minShowingCount*itemCount && pairCount < maxPairCount
}

// seedFromImpliedPairs starts from a fit to the pairs that the answers imply. Under heavy noise, clusters cannot grow
// from single groups. The pairs are only a starting point, since they count one slip many times.
func (e *engine) seedFromImpliedPairs(ctx context.Context, answers []answer.SetAnswer) error {
	b := e.belief
	solver := NewSolver(Problem{Items: len(b.Items), Options: Options{Seed: b.Seed, MaxMemberships: 1}})
	for _, a := range answers {
		for index, x := range a.Items {
			for _, y := range a.Items[:index] {
				implied := answer.Answer{Pair: answer.Pair{A: x, B: y}, Verdict: answer.No}
				if slices.ContainsFunc(a.Groups, func(g answer.Group) bool { return slices.Contains(g.Items, x) && slices.Contains(g.Items, y) }) {
					implied.Verdict = answer.Yes
				}
				if !slices.Contains(a.Unsure, x) && !slices.Contains(a.Unsure, y) {
					solver.Observe([]answer.Answer{implied})
				}
			}
		}
	}
	result, err := solver.Result(ctx)
	if err != nil {
		return err
	}
	items := e.schedule.Order[:e.schedule.AnsweredCount]
	sets := make([][]int32, len(items))
	for index, item := range items {
		sets[index], b.Items[item].IsAdmitted, b.Items[item].IsTraining = result.Memberships[item], true, true
	}
	b.Adopt(items, sets, nil)
	e.observeSets(answers)
	b.AddSetAnswers(answers, e.options.SetSize, true)
	e.setAnswers = nil
	return nil
}

// observeSets closes the questions. The next step adds the answers to the belief, all at once.
func (e *engine) observeSets(answers []answer.SetAnswer) {
	for _, a := range answers {
		e.planner.CloseSet(&a)
		e.setAnswers, e.isFinished, e.idleStepCount = append(e.setAnswers, a), false, 0
	}
}

func (e *engine) absorbSetAnswers() {
	if e.belief.Log == nil {
		e.belief.UseSets()
	}
	e.belief.AddSetAnswers(e.setAnswers, e.options.SetSize, false)
	e.setAnswers = nil
	e.planner.Reset()
}
