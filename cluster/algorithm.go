// Package cluster infers clusters from a labeler's answers, in process.
// An Algorithm proposes pairs and observes answers. It depends on no RPC framework, database, file format or clock.
package cluster

import (
	"context"

	"github.com/akin/akin/cluster/answer"
)

// Algorithm infers clusters from answers. Its methods are called from one goroutine.
type Algorithm interface {
	// Observe takes answers, proposed or not. The answers that a run already has arrive before the first
	// Propose, oldest first. The slice is not kept.
	Observe(answers []answer.Answer)

	// Propose returns at most limit pairs to ask next, none of them open or already answered as often as
	// Options.Repeats allows. It may be called while earlier pairs are open, and returns none if it needs their
	// answers first. No pairs while none are open means that it has finished.
	Propose(ctx context.Context, limit int) ([]answer.Pair, error)

	// Progress is cheap enough to call after every round.
	Progress() Progress

	// Result returns the best clusters given the answers so far. With no Propose before it, it is a fit.
	Result(ctx context.Context) (*Result, error)
}

// MixedAlgorithm is an Algorithm that also has questions on sets, a reviewer and Problem.Constraints.
type MixedAlgorithm interface {
	Algorithm

	// ObserveSets is Observe for sets. An answer closes the open question with the same items and names.
	// The slices inside the answers are kept, and must not change.
	ObserveSets(answers []answer.SetAnswer)

	// ProposeQuestions replaces Propose, on the same terms. It may return pairs and sets together.
	ProposeQuestions(ctx context.Context, limit int) ([]Question, error)
}

// Checkpointer is an Algorithm that can start faster from its own earlier state.
type Checkpointer interface {
	// Checkpoint returns each item's present clusters, nil for an item not yet placed, with no further inference.
	// It is fit for Problem.Warm, and for showing a run that is under way.
	Checkpoint() *Result
}

// Factory starts an algorithm. It returns a *ConfigError, before anything is asked, if the problem does not suit it.
type Factory func(Problem) (Algorithm, error)

// Progress is what a person watching a run wants to know. A negative number is unknown.
type Progress struct {
	Phase    string
	Settled  int
	Clusters int
	// FalseYes and FalseNo are the estimated error rates of the answers.
	FalseYes, FalseNo float64
	// ExpectedWrong is the expected number of items with a wrong set of clusters.
	ExpectedWrong float64
	QuestionsToGo int64
}

// ConfigError says that an algorithm lacks a parameter or was given the wrong kind of answers.
type ConfigError struct{ Message string }

func (e *ConfigError) Error() string { return e.Message }
