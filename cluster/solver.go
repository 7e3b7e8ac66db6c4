package cluster

import (
	"context"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/diagnostics"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/stopping"
)

// Solver is the default Algorithm. It needs no hint: it learns the clusters, whether they overlap, and the labelers'
// errors, asks the questions that remove the most error, and stops by itself. docs/how-it-works.md has its model.
type Solver struct {
	problem Problem
	// earlyAnswers holds the answers that come before engine starts.
	earlyAnswers    []answer.Answer
	earlySetAnswers []answer.SetAnswer
	engine          *engine
}

// NewSolver returns a solver for the problem.
func NewSolver(problem Problem) *Solver { return &Solver{problem: problem} }

// NewAlgorithm is NewSolver as a Factory.
func NewAlgorithm(problem Problem) (Algorithm, error) { return NewSolver(problem), nil }

// Solve runs a Solver to its end, and asks reply for each answer.
func Solve(ctx context.Context, problem Problem, reply func(answer.Pair) answer.Verdict) (*RunResult, error) {
	return RunInProcess(ctx, NewAlgorithm, problem, func(pair answer.Pair, _ int) answer.Answer { return answer.Answer{Pair: pair, Verdict: reply(pair)} })
}

// SolveSets is Solve for a problem with a SetSize above 2, and no reviewer. reply returns the groups of each set.
func SolveSets(ctx context.Context, problem Problem, reply func(answer.Set) []answer.Group) (*RunResult, error) {
	problem.HasReviewer, problem.Presorted = false, false
	solver, run := NewSolver(problem), new(RunResult)
	for ; ; run.Rounds++ {
		questions, err := solver.ProposeQuestions(ctx, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		if len(questions) == 0 {
			run.Result, err = solver.Result(ctx)
			return run, err
		}
		for _, question := range questions {
			if question.Set == nil {
				return nil, &ConfigError{Message: "SolveSets needs a SetSize above 2"}
			}
			solver.ObserveSets([]answer.SetAnswer{{Set: *question.Set, Groups: reply(*question.Set)}})
		}
		run.Questions += int64(len(questions))
	}
}

// Observe implements Algorithm.
func (s *Solver) Observe(answers []answer.Answer) {
	if s.engine == nil {
		s.earlyAnswers = append(s.earlyAnswers, answers...)
	} else {
		s.engine.observe(answers)
	}
}

// ObserveSets implements MixedAlgorithm.
func (s *Solver) ObserveSets(answers []answer.SetAnswer) {
	if s.engine == nil {
		s.earlySetAnswers = append(s.earlySetAnswers, answers...)
	} else {
		s.engine.observeSets(answers)
	}
}

// Propose implements Algorithm. It is for a problem with no SetSize and no reviewer.
func (s *Solver) Propose(ctx context.Context, limit int) ([]answer.Pair, error) {
	if s.problem.SetSize > 2 || s.problem.HasReviewer {
		return nil, &ConfigError{Message: "SetSize and HasReviewer need ProposeQuestions instead of Propose"}
	}
	questions, err := s.ProposeQuestions(ctx, limit)
	var pairs []answer.Pair
	for _, question := range questions {
		pairs = append(pairs, question.Pair)
	}
	return pairs, err
}

// ProposeQuestions implements MixedAlgorithm.
func (s *Solver) ProposeQuestions(ctx context.Context, limit int) ([]Question, error) {
	if err := s.start(ctx, false); err != nil {
		return nil, err
	}
	e := s.engine
	if e.planner.IsClosed && e.drift.Failure == "" {
		e.planner.IsClosed, e.isFinished, e.itemLimit, e.idleStepCount = false, false, s.problem.Items, 0
		e.seed.Reopen()
		e.planner.Reset()
		e.rule.Restart()
	}
	if err := e.run(ctx); err != nil {
		return nil, err
	}
	if e.options.Batched {
		e.fillRound()
	}
	var questions []Question
	for _, question := range e.planner.Take(limit) {
		questions = append(questions, Question{Pair: question.Pair, Set: question.Set, IsReview: question.IsReview, Purpose: purposes[question.Purpose], Gain: float64(question.Gain)})
		if s.problem.Trace != nil {
			s.problem.Trace(questions[len(questions)-1])
		}
	}
	return questions, nil
}

// Result implements Algorithm.
func (s *Solver) Result(ctx context.Context) (*Result, error) {
	if err := s.start(ctx, true); err != nil {
		return nil, err
	}
	e := s.engine
	if !e.isFinished || e.itemLimit < s.problem.Items {
		e.planner.Abandon()
		e.isFinished, e.itemLimit = e.seed.HasNoClusters, s.problem.Items
		if err := e.run(ctx); err != nil {
			return nil, err
		}
	}
	return e.buildResult(), nil
}

// start builds the engine, and fits it to the early answers without asking.
func (s *Solver) start(ctx context.Context, isFit bool) error {
	if s.engine != nil {
		return nil
	}
	problem, answers := s.problem, s.earlyAnswers
	b, err := newBelief(&problem)
	if err != nil {
		return err
	}
	b.HasNoResolution = problem.MaxError > 0 && problem.MinCluster == 0
	order := answers
	if problem.UnlistedNo {
		answers = expandGraph(b, answers)
	}
	b.ModelsSelectionBias = isFit && len(s.earlySetAnswers) == 0 && problem.Warm == nil && !problem.UnlistedNo && float64(len(answers)) > 0 && countPairs(answers) < problem.Items*(problem.Items-1)/4
	// The drift monitor expects the answers to be each item's last links.
	b.AddConstraintPairs(problem.Constraints.Together, answer.Yes)
	b.AddConstraintPairs(problem.Constraints.Apart, answer.No)
	order = slices.Clip(order)
	for _, pair := range slices.Concat(problem.Constraints.Together, problem.Constraints.Apart) {
		order = append(order, answer.Answer{Pair: pair})
	}
	b.AddAnswers(answers, func(answer.Answer) bool { return !problem.UnlistedNo })
	queue := acquisition.NewQueue(b, problem.Budget, problem.Repeats)
	queue.IsClosed = true
	e := &engine{options: problem.Options, constraints: problem.Constraints, belief: b, minGain: math.Inf(1)}
	e.rule.Rule = stopping.NewRule(problem.Confidence, problem.MaxError, problem.Items)
	e.rule.Allowance = e.getReviewAllowance()
	planner := acquisition.NewPlanner(queue)
	planner.FinalGain = e.rule.Target / float64(problem.Items+1)
	e.planner = acquisition.NewBlockPlanner(planner, e.rule.CountsItems)
	e.schedule = acquisition.NewSchedule(planner, order, s.earlySetAnswers, problem.InFlight, problem.MaxError)
	if problem.Batched {
		e.schedule.MinWaveSize = min(int(tuned.BatchedWaveShare*float64(problem.Items)), problem.InFlight)
	}
	e.seed = diagnostics.NewSeedSample(b, queue, e.schedule.Order, problem.MinCluster, problem.Clusters, problem.Budget)
	e.screens = diagnostics.NewScreens(b, queue, problem.MinCluster, problem.Budget)
	e.drift = diagnostics.NewDriftMonitor(b)
	if !problem.UnlistedNo && !isFit {
		e.drift.Record(answers, false)
		e.drift.StartSession()
	}
	setAnswers := s.earlySetAnswers
	s.engine, s.earlyAnswers, s.earlySetAnswers = e, nil, nil
	if e.itemLimit = e.schedule.PairedCount; e.itemLimit > 0 && len(answers) >= len(setAnswers) {
		e.adoptWarmStart(problem.Warm)
		if err := e.run(ctx); err != nil {
			return err
		}
		e.screens.SkipEarlierAnswers()
	}
	if problem.SetSize <= 2 && len(setAnswers) == 0 {
		return nil
	}
	return e.startSets(ctx, setAnswers)
}

func countPairs(answers []answer.Answer) int {
	keys := make([]uint64, len(answers))
	for index, a := range answers {
		keys[index] = a.Key()
	}
	slices.Sort(keys)
	return len(slices.Compact(keys))
}

// expandGraph returns the answers that a graph's edge list stands for. A dense graph becomes an answer on every pair,
// which can show overlap. A sparse one is too weak for that and too large, so its noes are counted and not listed.
func expandGraph(b *inference.Belief, edges []answer.Answer) []answer.Answer {
	const maxPairCount, minDensity = 8e6, 0.08
	isListed := make(map[uint64]bool, len(edges))
	var answers []answer.Answer
	for _, edge := range edges {
		// An edge that is listed both ways is one fact.
		if !isListed[edge.Key()] && edge.A != edge.B {
			isListed[edge.Key()], answers = true, append(answers, edge)
		}
	}
	b.Graph.IsEdgeList = true
	itemCount := int32(len(b.Items))
	if pairCount := float64(itemCount) * float64(itemCount-1) / 2; pairCount > maxPairCount || float64(len(answers)) < minDensity*pairCount && b.Hint.Max <= 1 {
		b.UseSparseGraph(answers)
		return answers
	}
	for item := range itemCount {
		for other := range item {
			if pair := (answer.Pair{A: item, B: other}); !isListed[pair.Key()] {
				answers = append(answers, answer.Answer{Pair: pair, Verdict: answer.No})
			}
		}
	}
	return answers
}

// adoptWarmStart starts from the earlier sets of the items that have answers.
func (e *engine) adoptWarmStart(warm [][]int32) {
	var items []int32
	var sets [][]int32
	for _, item := range e.schedule.Order[:e.schedule.PairedCount] {
		if int(item) < len(warm) && warm[item] != nil {
			set := warm[item]
			if e.belief.Hint.Max == 1 {
				set = set[:min(len(set), 1)]
			}
			items, sets = append(items, item), append(sets, set)
		}
	}
	if slices.ContainsFunc(sets, func(set []int32) bool { return len(set) > 0 }) {
		e.belief.Adopt(items, sets, nil)
	} else if len(e.constraints.Labels) == 0 {
		return
	}
	e.restartSchedule(e.schedule.PairedCount)
	e.updatedPlacedCount = 0
}
