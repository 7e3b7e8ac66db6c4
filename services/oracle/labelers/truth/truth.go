// Package truth is the labeler that simulates answers from known clusters.
package truth

import (
	"context"
	"hash/fnv"
	"strconv"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/question"
)

const (
	name             = "truth"
	reviewerSeedMask = 0x7265766965776572
)

// Labeler answers as a function of the seed and the ids of a question's items.
type Labeler struct {
	// Clusters returns the clusters of the items with these ids, each membership set in ascending order.
	Clusters func(ids []string) ([][]int32, error)
	// ClusterNames, if not nil, holds the name of each of those clusters.
	ClusterNames []string
	Noise        simulate.Noise
	// Embeddings, if not nil, holds a vector for each item in the user's order, for Noise.Similar.
	Embeddings *vectors.Matrix
}

// Traits implements labeler.Labeler.
func (Labeler) Traits() labeler.Traits {
	return labeler.Traits{Name: name, InFlight: labeler.ProgramInFlight, Simulated: true}
}

// Label implements labeler.Labeler.
func (l Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	run := queue.Run()
	ids := make([]string, len(run.Order))
	for position, index := range run.Order {
		ids[position] = queue.Item(index).ID
	}
	membershipSets, err := l.Clusters(ids)
	if err != nil {
		return rpc.Invalid("%w", err)
	}
	simulator := simulate.Labeler{
		Truth: make([][]int32, run.IndexLimit), Keys: make([]uint64, run.IndexLimit), Noise: l.Noise, Seed: run.Seed,
	}
	workerPrefix := name
	if run.IsReview {
		// The reviewer's errors are independent of the first labeler's.
		simulator.Seed, workerPrefix = run.Seed^reviewerSeedMask, labeler.AsReviewer(l).Traits().Name
	}
	for position, index := range run.Order {
		hash := fnv.New64a()
		hash.Write([]byte(ids[position]))
		simulator.Truth[index], simulator.Keys[index] = membershipSets[position], hash.Sum64()
	}
	if l.Noise.Similar != nil {
		if simulator.Similarity, err = l.buildSimilarity(ctx, queue); err != nil {
			return err
		}
	}
	workerNames := make([]string, max(1, l.Noise.CountWorkers()))
	for i := range l.Noise.CountWorkers() {
		workerNames[i] = workerPrefix + strconv.Itoa(i+1)
	}
	getAnswer := simulator.NewAnswerFunc(queue.Status().Answers)
	setSimulator := simulate.NewSetLabeler(simulator, l.ClusterNames)
	return labeler.AnswerEach(ctx, queue, func(q labeler.Question) labeler.Answer {
		if setNumber, isSet := question.GetSetNumber(q.ID); isSet {
			reply := setSimulator.Answer(*q.Set, setNumber)
			return labeler.Answer{ID: q.ID, Grouping: &labeler.Grouping{Groups: reply.Groups, Unsure: reply.Unsure}}
		}
		vote := getAnswer(q.Pair, question.GetRepeatIndex(q.ID))
		return q.Reply(vote, workerNames[vote.Labeler])
	})
}
