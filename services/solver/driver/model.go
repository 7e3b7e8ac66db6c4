package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
	"github.com/akin/akin/services/solver/report"
)

// historyStep spaces the history's points by this fraction of the answers so far, which keeps them under 1,000.
const historyStep = 64

// model is an algorithm with all that it has been told. It lasts until the ledger changes other than by growing.
type model struct {
	name      string
	algorithm cluster.Algorithm
	items     *input.Items
	features  input.Features
	roster    input.Roster
	rounds    int64
	history   []report.Point
	// questions counts all observed answers, of which setCount are to sets and reviewCount are the reviewer's.
	questions, setCount, reviewCount int64
	// itemsShown sums the items of the first labeler's answers.
	itemsShown int64
	// reviewers lists the labelers that answered as the reviewer, by their numbers in roster.
	reviewers []int32
	// answerHash is hashAnswers of all observed answers.
	answerHash uint64
}

// newModel starts an algorithm, warm from an earlier outcome if there is one.
func newModel(entry registry.Entry, options cluster.Options, items *input.Items, features input.Features,
	constraints cluster.Constraints, earlier *outcome.Outcome,
) (m *model, err error) {
	m = &model{name: entry.Name, items: items, features: features}
	problem := cluster.Problem{Items: len(items.IDs), Options: options, Features: features.Features, Constraints: constraints}
	if earlier != nil {
		m.history = slices.Clone(earlier.History)
		if earlier.Algorithm == entry.Name {
			problem.Warm = earlier.RowsFor(items.Indices)
		}
	}
	m.algorithm, err = entry.New(problem)
	return m, Classify(err)
}

// Classify makes an algorithm's unmet need the caller's fault.
func Classify(err error) error {
	if _, ok := errors.AsType[*cluster.ConfigError](err); ok {
		return rpc.Invalid("%w", err)
	}
	return err
}

// observe takes answers whose labelers are indices into labelers. It changes them.
func (m *model) observe(batch input.Batch, labelers []string) {
	m.roster.RenumberBatch(batch, labelers)
	m.answerHash += hashAnswers(batch.Pairs, m.roster.Names) + hashSetAnswers(batch.Sets, m.roster.Names)
	for _, pair := range batch.Pairs {
		m.countAnswer(2, pair.Labeler, pair.IsReview)
	}
	for _, set := range batch.Sets {
		m.countAnswer(len(set.Items), set.Labeler, set.IsReview)
	}
	m.setCount += int64(len(batch.Sets))
	if len(batch.Pairs) > 0 {
		m.algorithm.Observe(batch.Pairs)
	}
	if len(batch.Sets) > 0 {
		registry.AsMixed(m.algorithm).ObserveSets(batch.Sets)
	}
}

func (m *model) countAnswer(itemCount int, labeler int32, isReview bool) {
	if m.questions++; !isReview {
		m.itemsShown += int64(itemCount)
	} else if m.reviewCount++; !slices.Contains(m.reviewers, labeler) {
		m.reviewers = append(m.reviewers, labeler)
	}
}

// progress also adds to the history. With last, it does so even if the latest point is near.
func (m *model) progress(last bool) *solverv1.Progress {
	p := m.algorithm.Progress()
	if m.setCount > m.questions/2 {
		// The rates on pairs would be mostly the prior.
		p.FalseYes, p.FalseNo = -1, -1
	}
	// After a withdrawal, the history has points beyond the present.
	for len(m.history) > 0 && m.history[len(m.history)-1].Questions >= m.questions {
		m.history = m.history[:len(m.history)-1]
	}
	if last || len(m.history) == 0 || m.questions-m.history[len(m.history)-1].Questions > m.questions/historyStep {
		m.history = append(m.history, report.Point{Questions: m.questions, ExpectedWrong: p.ExpectedWrong, Settled: p.Settled})
	}
	return &solverv1.Progress{
		Phase: p.Phase, Items: int32(len(m.items.IDs)), Settled: int32(p.Settled), Clusters: int32(p.Clusters),
		Questions: m.questions, QuestionsToGo: p.QuestionsToGo, Rounds: m.rounds,
		FalseYes: p.FalseYes, FalseNo: p.FalseNo, ExpectedWrong: p.ExpectedWrong,
	}
}

// checkpoint is nil if the algorithm keeps none.
func (m *model) checkpoint() *outcome.Outcome {
	keeper, ok := m.algorithm.(cluster.Checkpointer)
	if !ok {
		return nil
	}
	result := keeper.Checkpoint()
	if result == nil {
		return nil
	}
	return m.outcome(result)
}

func (m *model) result(ctx context.Context, why interruption) (*outcome.Outcome, *solverv1.Progress, error) {
	result, err := m.algorithm.Result(ctx)
	if err != nil {
		return nil, nil, Classify(err)
	}
	progress := m.progress(true)
	final := m.outcome(result)
	final.Final = true
	final.Typical = typical(result, m.features.Features)
	why.explain(final)
	return final, progress, nil
}

func (m *model) outcome(result *cluster.Result) *outcome.Outcome {
	o := &outcome.Outcome{
		IDs: m.items.IDs, Indices: m.items.Indices, Listing: m.items.Listing, Result: *result,
		Stop: solverv1.Stop_STOP_UNFINISHED, Algorithm: m.name, Features: m.features.Source,
		Labelers: slices.Clone(m.roster.Names), Rounds: m.rounds, History: slices.Clone(m.history),
		Questions: m.questions - m.reviewCount, ItemsShown: m.itemsShown, ReviewQuestions: m.reviewCount,
	}
	for _, reviewer := range m.reviewers {
		o.Reviewers = append(o.Reviewers, m.roster.Names[reviewer])
	}
	// Others read the outcome while the algorithm goes on.
	o.Result.Confidence, o.Result.Unasked = slices.Clone(result.Confidence), slices.Clone(result.Unasked)
	o.Result.Names = slices.Clone(result.Names)
	return o
}

func usesFeatures(entry registry.Entry, settings *solverv1.Settings) bool {
	return entry.Features && !settings.GetNoFeatures()
}
