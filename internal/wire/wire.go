// Package wire converts pairs and answers to and from the packed messages that carry them.
package wire

import (
	"math"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// Batch is how many pairs or answers to put in a message.
const Batch = 1 << 16

// Verdict is the API's name for a verdict. The two lists have the same order, after the API's "unspecified".
func Verdict(verdict answer.Verdict) labelerv1.Verdict {
	return labelerv1.Verdict(verdict) + labelerv1.Verdict_VERDICT_UNSURE
}

// Vote checks what a client said, and returns it as an answer with no pair or labeler.
func Vote(verdict labelerv1.Verdict, shared uint32) (answer.Answer, error) {
	switch {
	case verdict < labelerv1.Verdict_VERDICT_UNSURE || verdict > labelerv1.Verdict_VERDICT_COUNT:
		return answer.Answer{}, rpc.Invalid("an answer has no verdict: give yes, no, unsure or a count")
	case verdict != labelerv1.Verdict_VERDICT_COUNT:
		shared = 0
	case shared > math.MaxUint16:
		return answer.Answer{}, rpc.Invalid("a count of %d shared clusters is past the limit of %d", shared, math.MaxUint16)
	}
	return answer.Answer{Verdict: answer.Verdict(verdict - labelerv1.Verdict_VERDICT_UNSURE), Shared: uint16(shared)}, nil
}

// PackPairs turns pairs into a message.
func PackPairs(pairs []answer.Pair) *oraclev1.Pairs {
	packed := &oraclev1.Pairs{A: make([]int32, len(pairs)), B: make([]int32, len(pairs))}
	for i, pair := range pairs {
		packed.A[i], packed.B[i] = pair.A, pair.B
	}
	return packed
}

// UnpackPairs undoes PackPairs. It does not check the indices.
func UnpackPairs(packed *oraclev1.Pairs) ([]answer.Pair, error) {
	if len(packed.GetA()) != len(packed.GetB()) {
		return nil, rpc.Invalid("the arrays of a batch of pairs differ in length")
	}
	pairs := make([]answer.Pair, len(packed.GetA()))
	for i := range pairs {
		pairs[i] = answer.Pair{A: packed.A[i], B: packed.B[i]}
	}
	return pairs, nil
}

// Pack turns answers into a message, but for its NewLabelers.
func Pack(answers []answer.Answer) *oraclev1.Answers {
	n := len(answers)
	packed := &oraclev1.Answers{A: make([]int32, n), B: make([]int32, n), Verdicts: make([]labelerv1.Verdict, n)}
	for i, a := range answers {
		packed.A[i], packed.B[i], packed.Verdicts[i] = a.A, a.B, Verdict(a.Verdict)
		SetSparse(&packed.Shared, n, i, uint32(a.Shared))
		SetSparse(&packed.Labelers, n, i, a.Labeler)
		SetSparse(&packed.Review, n, i, a.IsReview)
	}
	return packed
}

// Unpack undoes Pack, and leaves Sets to UnpackSetAnswers. It checks neither the items' indices nor the labelers' numbers.
func Unpack(packed *oraclev1.Answers) ([]answer.Answer, error) {
	n := len(packed.GetA())
	if len(packed.GetB()) != n || len(packed.GetVerdicts()) != n || !Fits(packed.GetShared(), n) || !Fits(packed.GetLabelers(), n) ||
		!Fits(packed.GetReview(), n) {
		return nil, ErrRagged
	}
	answers := make([]answer.Answer, n)
	for i := range answers {
		vote, err := Vote(packed.Verdicts[i], Sparse(packed.Shared, i))
		if err != nil {
			return nil, err
		}
		vote.Pair, vote.Labeler = answer.Pair{A: packed.A[i], B: packed.B[i]}, Sparse(packed.Labelers, i)
		vote.IsReview = Sparse(packed.Review, i)
		answers[i] = vote
	}
	return answers, nil
}

// ErrRagged refuses a batch of answers whose arrays are not parallel.
var ErrRagged = rpc.Invalid("the arrays of a batch of answers differ in length")

// SetSparse sets element i of an array of length n that stays empty while all its elements are zero.
func SetSparse[T comparable](array *[]T, n, i int, value T) {
	var zero T
	if value == zero {
		return
	}
	if *array == nil {
		*array = make([]T, n)
	}
	(*array)[i] = value
}

// Sparse reads such an array.
func Sparse[T any](array []T, i int) (value T) {
	if len(array) > 0 {
		value = array[i]
	}
	return value
}

// Fits reports whether such an array may have length n.
func Fits[T any](array []T, n int) bool { return len(array) == 0 || len(array) == n }
