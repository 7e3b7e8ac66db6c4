// Package staged runs the published methods. Each asks a fixed list of pairs, waits for all their answers, and only
// then decides on the next list, so the bookkeeping of pending and answered pairs is written here once.
//
// A method knows the items by their positions in a random order. Its sample of m items is positions 0 to m−1.
package staged

import (
	"context"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/combinatorics"
)

// maxRoundSize bounds the memory that one call of Propose takes.
const maxRoundSize = 1 << 20

// Method is a published method. It reads its answers from an AnswerMatrix.
type Method interface {
	// GetNextStage returns called when every pair of the earlier stages has an answer. It returns nil once it has finished, and
	// is not called again.
	GetNextStage(ctx context.Context) (*Stage, error)
	// Result gives the clusters so far, with memberships by position. It may be called in the middle of a stage.
	Result(ctx context.Context) (*cluster.Result, error)
}

// Stage asks each of its items against that item's partners.
type Stage struct {
	Phase string
	Items []int32
	// GetPartners returns those of Items[index]. The slice need last only until the next call.
	GetPartners func(index int) []int32
	// QuestionCount is about how many pairs the stage has.
	QuestionCount int64
}

// NewAllPairsStage returns the stage that asks every pair of the items.
func NewAllPairsStage(phase string, items []int32) *Stage {
	return &Stage{phase, items, func(index int) []int32 { return items[:index] }, combinatorics.CountPairs(len(items))}
}

// NewBipartiteStage returns the stage that asks each item against each partner.
func NewBipartiteStage(phase string, items, partners []int32) *Stage {
	return &Stage{phase, items, func(int) []int32 { return partners }, int64(len(items)) * int64(len(partners))}
}

// ListRange lists the positions from start to end−1.
func ListRange(start, end int) []int32 {
	positions := make([]int32, end-start)
	for i := range positions {
		positions[i] = int32(start + i)
	}
	return positions
}

type runner struct {
	method  Method
	answers *AnswerMatrix
	options cluster.Options

	stage      *Stage
	isFinished bool
	// nextIndex is the index of the stage's first item not yet begun, and remainingPartners holds the partners
	// that the previous item has yet to be asked against.
	nextIndex         int
	remainingPartners []int32
	visitedCount      int64
}

// NewAlgorithm makes an algorithm of a method and the answer matrix that it reads.
func NewAlgorithm(method Method, answers *AnswerMatrix, options cluster.Options) cluster.Algorithm {
	return &runner{method: method, answers: answers, options: options, stage: &Stage{Phase: "starting"}}
}

func (r *runner) Observe(answers []answer.Answer) {
	for _, a := range answers {
		r.answers.recordAnswer(a)
	}
}

func (r *runner) Propose(ctx context.Context, limit int) ([]answer.Pair, error) {
	var pairs []answer.Pair
	for len(pairs) < min(limit, maxRoundSize) {
		pair, found, err := r.findUnaskedPair(ctx)
		if err != nil {
			return nil, err
		}
		if !found {
			break
		}
		r.answers.markPending(pair.A, pair.B)
		pairs = append(pairs, answer.Pair{A: r.answers.GetItem(pair.A), B: r.answers.GetItem(pair.B)})
	}
	return pairs, nil
}

// findUnaskedPair moves on to the first pair that is neither pending nor answered, through as many stages as are complete.
func (r *runner) findUnaskedPair(ctx context.Context) (pair answer.Pair, found bool, err error) {
	for !r.isFinished {
		switch {
		case len(r.remainingPartners) > 0:
			pair = answer.Pair{A: r.stage.Items[r.nextIndex-1], B: r.remainingPartners[0]}
			if r.answers.getCell(pair.A, pair.B).state == cellUnasked {
				return pair, true, nil
			}
			r.remainingPartners = r.remainingPartners[1:]
			r.visitedCount++
		case r.nextIndex < len(r.stage.Items) && !r.answers.unlistedNo:
			r.remainingPartners = r.stage.GetPartners(r.nextIndex)
			r.nextIndex++
		case r.answers.pendingCount > 0:
			return pair, false, nil
		default:
			stage, err := r.method.GetNextStage(ctx)
			if err != nil {
				return pair, false, err
			}
			r.stage, r.nextIndex, r.visitedCount, r.isFinished = stage, 0, 0, stage == nil
		}
	}
	return pair, false, nil
}

func (r *runner) Progress() cluster.Progress {
	progress := cluster.Progress{Phase: "finished", Settled: -1, Clusters: -1, FalseYes: -1, FalseNo: -1, ExpectedWrong: -1}
	if !r.isFinished {
		progress.Phase = r.stage.Phase
		progress.QuestionsToGo = max(0, r.stage.QuestionCount-r.visitedCount) + int64(r.answers.pendingCount)
	}
	return progress
}

func (r *runner) Result(ctx context.Context) (*cluster.Result, error) {
	if _, _, err := r.findUnaskedPair(ctx); err != nil {
		return nil, err
	}
	result, err := r.method.Result(ctx)
	if err != nil {
		return nil, err
	}
	memberships := make([][]int32, r.answers.CountItems())
	for position, set := range result.Memberships {
		memberships[r.answers.GetItem(int32(position))] = set
	}
	result.Memberships = memberships
	if result.Stop == cluster.Unfinished && result.Reason == "" {
		result.Reason = "the method needs answers to pairs that have none yet"
	}
	checkHints(result, r.options)
	return result, nil
}
