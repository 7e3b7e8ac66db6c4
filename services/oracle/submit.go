package oracle

import (
	"cmp"
	"context"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/runstate"
)

// Submit implements OracleService.
func (s *Service) Submit(ctx context.Context, request *oraclev1.SubmitRequest) (*oraclev1.SubmitResponse, error) {
	response := &oraclev1.SubmitResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error {
		var answers []labeler.Answer
		var setErr error
		for _, message := range request.GetAnswers() {
			switch parsed, err := parseAnswer(ctx, run, message); {
			case err == nil:
				answers = append(answers, parsed)
			case question.IsSet(message.GetId()):
				setErr = cmp.Or(setErr, err)
			default:
				return err
			}
		}
		addedCount, err := submitAnswers(run, request, request.GetPacked(), labeler.PackAnswers(answers...))
		response.Added = int32(addedCount)
		return cmp.Or(err, setErr)
	})
}

// parseAnswer validates an answer that names its items by id.
func parseAnswer(ctx context.Context, run *ownedRun, message *labelerv1.Answer) (labeler.Answer, error) {
	var set *answer.Set
	var getID func(int32) string
	if question.IsSet(message.GetId()) {
		shown, err := run.Shown(ctx)
		if err != nil {
			return labeler.Answer{}, err
		}
		if set, err = run.GetSet(message.GetId()); err != nil {
			return labeler.Answer{}, err
		}
		getID = shown.ID
	}
	parsed, err := labeler.AnswerFromMessage(message, set, getID)
	if err != nil {
		return parsed, rpc.Invalid("%w", err)
	}
	return parsed, nil
}

// submitAnswers commits batches with the settings of request, and returns the number of new answers.
func submitAnswers(run *ownedRun, request *oraclev1.SubmitRequest, batches ...*oraclev1.PackedAnswers) (int, error) {
	submission := runstate.Submission{
		Traits: request.GetTraits(), Late: request.GetLate(), IsUnbilled: request.GetUnbilled(), SkippedItems: request.GetSkippedItems(),
	}
	labelers := newLabelerIndex(cmp.Or(request.GetLabeler(), request.GetTraits().GetName(), unnamed))
	for _, batch := range batches {
		if err := addToSubmission(&submission, batch, labelers); err != nil {
			return 0, err
		}
	}
	submission.Names = labelers.IDs
	return run.Submit(submission)
}

func addToSubmission(submission *runstate.Submission, packed *oraclev1.PackedAnswers, labelers labelerIndex) error {
	count, groupings := len(packed.GetIds()), packed.GetGroupings()
	if len(packed.GetVerdicts()) != count || !wire.Fits(packed.GetShared(), count) || !wire.Fits(packed.GetLabelers(), count) {
		return wire.ErrRagged
	}
	for i, id := range packed.GetIds() {
		verdict, name := packed.GetVerdicts()[i], wire.Sparse(packed.GetLabelers(), i)
		if !question.IsSet(id) {
			vote, err := labelers.parseVote(verdict, wire.Sparse(packed.GetShared(), i), name)
			if err != nil {
				return err
			}
			submission.IDs, submission.Answers = append(submission.IDs, id), append(submission.Answers, ledger.Entry{Answer: vote})
			continue
		}
		if verdict != labelerv1.Verdict_VERDICT_UNSPECIFIED || len(groupings) == 0 {
			return rpc.Invalid("question %d: %w", id, setquestion.ErrNoGroups)
		}
		number, err := labelers.intern(name)
		if err != nil {
			return err
		}
		submission.SetAnswers = append(submission.SetAnswers, runstate.SetSubmission{ID: id, Grouping: setquestion.UnpackGrouping(groupings[0]), Labeler: number})
		groupings = groupings[1:]
	}
	if len(groupings) > 0 {
		return wire.ErrRagged
	}
	return nil
}
