package registry

import (
	"context"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
)

// AsMixed returns algorithm if it is a cluster.MixedAlgorithm, and otherwise one that proposes its pairs and ignores sets.
func AsMixed(algorithm cluster.Algorithm) cluster.MixedAlgorithm {
	if mixed, isMixed := algorithm.(cluster.MixedAlgorithm); isMixed {
		return mixed
	}
	return pairsOnly{algorithm}
}

type pairsOnly struct{ cluster.Algorithm }

func (pairsOnly) ObserveSets([]answer.SetAnswer) {}

func (p pairsOnly) ProposeQuestions(ctx context.Context, limit int) ([]cluster.Question, error) {
	pairs, err := p.Propose(ctx, limit)
	questions := make([]cluster.Question, len(pairs))
	for i, pair := range pairs {
		questions[i].Pair = pair
	}
	return questions, err
}
