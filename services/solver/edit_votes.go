package solver

import (
	"context"
	"slices"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/edit"
)

// listPairVotes returns the standing answers on the pair of a correction.
func listPairVotes(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, pair *solverv1.Correction) ([]*oraclev1.Record, error) {
	stream, err := oracle.ListAnswers(ctx, &oraclev1.ListAnswersRequest{Run: run, Item: pair.GetA()})
	if err != nil {
		return nil, err
	}
	var votes []*oraclev1.Record
	err = rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		for _, vote := range batch.GetRecords() {
			if vote.GetA() == pair.GetB() || vote.GetB() == pair.GetB() {
				votes = append(votes, vote)
			}
		}
		return nil
	})
	return votes, err
}

// storeCorrection replaces the answers on a pair, and returns their number.
func storeCorrection(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, pair *solverv1.Correction,
	verdict labelerv1.Verdict,
) (int64, error) {
	response, err := oracle.CorrectAnswer(ctx, &oraclev1.CorrectAnswerRequest{
		Run: run, Answer: &oraclev1.Record{A: pair.GetA(), B: pair.GetB(), Verdict: verdict, Labeler: edit.CorrectionLabeler},
	})
	return response.GetWithdrawn(), err
}

// restorePairVotes replaces the correction on the items a and b by votes, which may be empty.
func restorePairVotes(ctx context.Context, oracle oraclev1.OracleServiceClient, run, a, b string, votes []*oraclev1.Record) error {
	// Every call withdraws the answers of CorrectionLabeler, so an earlier correction is restored last.
	if index := slices.IndexFunc(votes, func(vote *oraclev1.Record) bool { return vote.GetLabeler() == edit.CorrectionLabeler }); index >= 0 {
		votes = slices.Concat(votes[:index], votes[index+1:], votes[index:index+1])
	}
	if len(votes) == 0 {
		votes = []*oraclev1.Record{{}}
	}
	for _, vote := range votes {
		vote.A, vote.B = a, b
		if _, err := oracle.CorrectAnswer(ctx, &oraclev1.CorrectAnswerRequest{Run: run, Answer: vote, OnlyLabeler: edit.CorrectionLabeler}); err != nil {
			return err
		}
	}
	return nil
}
