package triangles

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/eigen"
	"github.com/akin/akin/cluster/published/internal/factor"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/simulate"
)

// maxFactorizedItems bounds the part of the sample that is factorized. The rest of it is assigned like any other item.
const maxFactorizedItems = 600

// model reads sizes and overlaps from rates of yeses and of triangles.
type model interface {
	inferSize(yesRate float64) int
	inferOverlap(rate float64, sizeA, sizeB int) int
}

type method struct {
	name    string
	options cluster.Options
	epsilon float64
	noise   simulate.Noise
	// membershipCount is 0 for the i.i.d. ensemble.
	membershipCount int
	isBlind         bool
	model           model

	answers    *staged.AnswerMatrix
	sampleSize int
	stageCount int
	// The sample gives either a failure, or the regression that assigns items.
	failure     *cluster.Result
	regression  *factor.Regression
	isUnique    bool
	diagnostics []cluster.Diagnostic
}

func (m *method) GetNextStage(ctx context.Context) (*staged.Stage, error) {
	if m.noise.Sigma > 0 && m.answers.HasCounts {
		return nil, staged.NewConfigError("triangles-dithered needs dithered yes/no answers, but these are counts: use --algorithm direct")
	}
	var stage *staged.Stage
	switch m.stageCount {
	case 0:
		stage = staged.NewAllPairsStage("asking a sample", staged.ListRange(0, m.sampleSize))
	case 1:
		if err := m.factorizeSample(ctx); err != nil || m.failure != nil {
			return nil, err
		}
		stage = staged.NewBipartiteStage("placing items", staged.ListRange(m.sampleSize, m.answers.CountItems()), staged.ListRange(0, m.sampleSize))
	}
	m.stageCount++
	return stage, nil
}

func (m *method) recordFailure(stop cluster.Stop, reason string) {
	advice := "check the method's settings, or try --algorithm adaptive"
	if m.sampleSize < m.answers.CountItems() {
		advice = "raise --sample, " + advice
	}
	m.failure = staged.NewResult(nil, stop, "%s: %s", reason, advice)
}

// factorizeSample finds the memberships of the sample.
func (m *method) factorizeSample(ctx context.Context) error {
	k := m.options.Clusters
	if m.sampleSize < max(k, 3) {
		m.recordFailure(cluster.Exhausted, "the sample is too small to count triangles in")
		return nil
	}
	c := newTriangleCounter(m.answers.BuildGrid(m.sampleSize), m.model)
	histogram := c.buildHistogram()
	m.diagnostics = []cluster.Diagnostic{newSeries("triangle-counts", histogram, 1), m.buildSampleDiagnostic()}
	if m.isBlind {
		means, ok := splitCounts(histogram, m.membershipCount+1)
		if !ok {
			m.recordFailure(cluster.Misfit, "the triangle counts cannot be split into a group for each overlap")
			return nil
		}
		for i := range means {
			means[i] /= float64(m.sampleSize - 2)
		}
		m.model = uniformModel(means)
		c.model = m.model
	}
	m.diagnostics = append(m.diagnostics, c.buildDiagnostics()...)

	similarities := eigen.NewMatrix(min(m.sampleSize, maxFactorizedItems))
	for i, row := range similarities {
		for j, shared := range c.inferOverlaps(i, len(row)) {
			row[j] = float32(shared)
		}
	}
	factorization, err := factor.FactorizeNoisy(ctx, similarities, k, rand.New(rand.NewPCG(m.options.Seed, 1)))
	if errors.Is(err, factor.ErrNoFactorization) || errors.Is(err, factor.ErrTooLarge) {
		m.recordFailure(cluster.Misfit, "the overlaps inferred in the sample have no binary factorisation that could be found")
		return nil
	}
	if err != nil {
		return err
	}
	m.isUnique = factorization.IsUnique
	regression, ok := factor.NewRegression(factorization.Memberships, k)
	if ok {
		memberships, err := m.assignItems(ctx, c, regression, len(factorization.Memberships), m.sampleSize)
		if err != nil {
			return err
		}
		m.regression, ok = factor.NewRegression(memberships, k)
	}
	if !ok {
		m.recordFailure(cluster.Exhausted, "the sample does not tell all the clusters apart")
	}
	return nil
}

// assignItems finds the memberships of the first itemCount items, from their overlaps with the regression's partners. An item gets
// none while it waits for answers, or if half of them were "unsure".
func (m *method) assignItems(ctx context.Context, c *triangleCounter, regression *factor.Regression, partnerCount, itemCount int) ([][]int32, error) {
	memberships := make([][]int32, itemCount)
	for position := range memberships {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if known := c.grid.Known[position].Len(); known == m.sampleSize || 2*known > m.sampleSize && (position < m.sampleSize || m.stageCount > 2) {
			memberships[position] = regression.PredictMemberships(c.inferOverlaps(position, partnerCount), m.membershipCount)
		}
	}
	return memberships, nil
}

func (m *method) Result(ctx context.Context) (*cluster.Result, error) {
	result, err := m.buildResult(ctx)
	if err != nil {
		return nil, err
	}
	result.Diagnostics = m.diagnostics
	return result, nil
}

func (m *method) buildResult(ctx context.Context) (*cluster.Result, error) {
	if m.failure != nil {
		return staged.NewResult(nil, m.failure.Stop, "%s", m.failure.Reason), nil
	}
	if m.regression == nil {
		return &cluster.Result{}, nil
	}
	grid := m.answers.BuildGrid(m.sampleSize)
	memberships, err := m.assignItems(ctx, newTriangleCounter(grid, m.model), m.regression, m.sampleSize, m.answers.CountItems())
	if err != nil || m.stageCount < 3 {
		return &cluster.Result{Memberships: memberships}, err
	}
	if slices.ContainsFunc(memberships, func(set []int32) bool { return set == nil }) {
		return staged.NewResult(memberships, cluster.Partial, `some items got too many "unsure" answers to be placed; try --algorithm adaptive`), nil
	}
	noise := m.noise
	if m.isBlind {
		rates := grid.EstimateYesRates(memberships)
		noise = simulate.YesRates(rates.Same, rates.Different)
	}
	result := grid.CheckNoisyFit(memberships, staged.NoiseAssumptions{YesProbability: noise.YesProbability, HasFixedMembershipCount: m.membershipCount > 0}, m.options)
	result.Resolution = staged.ComputeResolution(len(memberships), m.sampleSize)
	if !m.isUnique {
		staged.MarkAmbiguous(result)
	}
	return result, nil
}

func (m *method) buildSampleDiagnostic() cluster.Diagnostic {
	items := make([]float64, m.sampleSize)
	for position := range items {
		items[position] = float64(m.answers.GetItem(int32(position)))
	}
	return newSeries("sample", items, 1)
}
