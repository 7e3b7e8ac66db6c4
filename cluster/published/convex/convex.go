// Package convex holds the methods of Ailon, Chen and Xu, "Breaking the Small Cluster Barrier of Graph Clustering"
// (ICML 2013), for partitions under noise. Their program CP1 splits the answers A into a low-rank K and a sparse B:
//
//	minimise ‖K‖* + c1·Σ_{A=1} |B| + c2·Σ_{A=0} |B|   subject to K + B = A, 0 ≤ K ≤ 1
//
// Large enough clusters appear as blocks of ones. Removing them makes the next ones large among the remaining items.
package convex

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

// MaxItems keeps the matrices and the answers, about 12 bytes a pair, within 4 GiB.
const MaxItems = 25_000

// rateStep is how much peel-active raises the fraction of pairs asked.
const rateStep = 0.025

// New starts `convex`: one solve of CP1.
func New(problem cluster.Problem) (cluster.Algorithm, error) {
	return newMethod("convex", problem, 1, (*peeling).solveOnce)
}

// NewPeel starts `peel`: RecoverFullObs, on all pairs or on a fixed fraction of them.
func NewPeel(problem cluster.Problem) (cluster.Algorithm, error) {
	return newMethod("peel", problem, 1, (*peeling).peelClusters)
}

// NewPeelActive starts `peel-active`: RecoverPartialObs, which asks more of the pairs of the remaining items until their
// solution is a partial clustering.
func NewPeelActive(problem cluster.Problem) (cluster.Algorithm, error) {
	return newMethod(activeName, problem, rateStep, (*peeling).peelClusters)
}

const activeName = "peel-active"

type method struct {
	answers *staged.AnswerMatrix
	// finalize finds the clusters once no more will be asked.
	finalize func(*peeling, context.Context) error
	state    peeling
	// rate is the fraction of pairs that the current stage asks. It rises only if the method is active.
	rate                 float64
	isActive, hasStarted bool
	lastSolvedCount      staged.BinomialCount
}

func newMethod(name string, problem cluster.Problem, rate float64, finalize func(*peeling, context.Context) error) (cluster.Algorithm, error) {
	m := &method{finalize: finalize, rate: rate, isActive: name == activeName}
	m.state = peeling{options: problem.Options, kappa: cmp.Or(problem.Kappa, 1), b1: 2}
	if problem.Budget > 0 {
		// A sparse sample of all the pairs is more informative than all the pairs of a few items.
		m.rate = min(rate, float64(problem.Budget)/float64(max(1, combinatorics.CountPairs(problem.Items))))
	}
	err := cmp.Or(
		staged.RejectOverlap(name, problem.Options),
		staged.CheckRates(name, problem.YesRates),
		staged.ReadParams(name, problem.Options,
			staged.Param{Name: "rho", Value: &m.rate, Max: 1}, staged.Param{Name: "b1", Value: &m.state.b1, Max: 10}),
	)
	switch {
	case err != nil:
		return nil, err
	case !(m.state.kappa >= 0.1 && m.state.kappa <= 1000):
		return nil, staged.NewConfigError("%s needs --kappa from 0.1 to 1000, not %g; the paper starts at 1", name, m.state.kappa)
	case problem.Items > MaxItems:
		return nil, staged.NewConfigError("%s keeps a matrix of all pairs, so it takes at most %d items, not %d; use --algorithm adaptive", name, MaxItems, problem.Items)
	}
	m.answers, m.state.remaining = staged.NewAnswerMatrix(problem), staged.ListRange(0, problem.Items)
	return staged.NewAlgorithm(m, m.answers, problem.Options), nil
}

func (m *method) GetNextStage(ctx context.Context) (*staged.Stage, error) {
	if m.hasStarted {
		if !m.isActive || m.rate >= 1 {
			return nil, nil
		}
		if hasUnaskedPairs, err := m.peelConfirmedClusters(ctx); err != nil || !hasUnaskedPairs {
			return nil, err
		}
		m.rate = min(1, math.Round((m.rate+rateStep)*1e6)/1e6)
	}
	m.hasStarted = true
	return m.buildStage(), nil
}

// peelConfirmedClusters takes the clusters that the answers so far give, and reports whether any pair is left to ask.
func (m *method) peelConfirmedClusters(ctx context.Context) (hasUnaskedPairs bool, err error) {
	state := &m.state
	state.grid = m.answers.BuildGrid(m.answers.CountItems())
	// A resumed run passes through stages that add no answer, where another solve would give the same.
	if countAnswersWithin(state.grid, state.remaining) != m.lastSolvedCount {
		if err := state.peelAtKappa(ctx); err != nil {
			return false, err
		}
		m.lastSolvedCount = countAnswersWithin(state.grid, state.remaining)
	}
	return m.lastSolvedCount.Total < float64(combinatorics.CountPairs(len(state.remaining))), nil
}

// buildStage draws each pair of the remaining items with probability rate. A pair's draw is fixed, so a higher rate keeps it.
func (m *method) buildStage() *staged.Stage {
	remaining := m.state.remaining
	stage := staged.NewAllPairsStage(fmt.Sprintf("asking %.3g%% of the pairs of %d items", 100*m.rate, len(remaining)), remaining)
	stage.QuestionCount = int64(m.rate * float64(stage.QuestionCount))
	var partners []int32
	stage.GetPartners = func(index int) []int32 {
		partners = partners[:0]
		for _, other := range remaining[:index] {
			pair := answer.Pair{A: m.answers.GetItem(remaining[index]), B: m.answers.GetItem(other)}
			if simulate.DrawUniform(m.state.options.Seed, pair) < m.rate {
				partners = append(partners, other)
			}
		}
		return partners
	}
	return stage
}

// Result works with any set of answers, so the methods also serve a fit.
func (m *method) Result(ctx context.Context) (*cluster.Result, error) {
	state := m.state
	state.grid = m.answers.BuildGrid(m.answers.CountItems())
	if err := m.finalize(&state, ctx); err != nil {
		return nil, err
	}
	return state.buildResult(), nil
}
