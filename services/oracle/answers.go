package oracle

import (
	"cmp"
	"context"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/runstate"
)

func pairOf(items *catalog.Catalog, record *oraclev1.Record) (answer.Pair, error) {
	if record.GetA() == record.GetB() {
		return answer.Pair{}, rpc.Invalid("an answer pairs %.80q with itself: name two items", record.GetA())
	}
	a, errA := items.FindIndex(record.GetA())
	b, errB := items.FindIndex(record.GetB())
	return answer.Pair{A: a, B: b}, cmp.Or(errA, errB)
}

// labelerIndex numbers labelers' names in the order first met.
type labelerIndex struct {
	// unnamed stands in for an empty name.
	unnamed string
	*files.Index
}

func newLabelerIndex(unnamed string) labelerIndex { return labelerIndex{unnamed, files.OpenIndex()} }

func (x labelerIndex) intern(name string) (int32, error) {
	knownCount := len(x.IDs)
	number, _ := x.Number(cmp.Or(name, x.unnamed))
	switch {
	case len(x.IDs) == knownCount:
		return number, nil
	case len(x.IDs) > ledger.MaxLabelers:
		return 0, ledger.ErrTooManyLabelers
	default:
		return number, names.Check("labeler", x.IDs[number])
	}
}

// parseVote checks what a labeler said.
func (x labelerIndex) parseVote(verdict labelerv1.Verdict, shared uint32, name string) (answer.Answer, error) {
	vote, err := wire.Vote(verdict, shared)
	if err == nil {
		vote.Labeler, err = x.intern(name)
	}
	return vote, err
}

func parseCorrection(request *oraclev1.CorrectAnswerRequest) (correction runstate.Correction, err error) {
	record, isSet := request.GetAnswer(), question.IsSet(request.GetQuestionId())
	correction = runstate.Correction{QuestionID: request.GetQuestionId(), Only: request.GetOnlyLabeler()}
	labelers := newLabelerIndex(cmp.Or(request.GetOnlyLabeler(), "corrected"))
	switch hasVerdict := record.GetVerdict() != labelerv1.Verdict_VERDICT_UNSPECIFIED; {
	case hasVerdict && isSet:
		return correction, rpc.Invalid("question %d: %w", request.GetQuestionId(), setquestion.ErrNoGroups)
	case request.GetGrouping() != nil && !isSet:
		return correction, rpc.Invalid("a grouping needs the question_id of a set")
	case hasVerdict:
		correction.Answer, err = labelers.parseVote(record.GetVerdict(), record.GetShared(), record.GetLabeler())
	case request.GetGrouping() != nil:
		correction.Grouping = setquestion.UnpackGrouping(request.GetGrouping())
		_, err = labelers.intern(record.GetLabeler())
	default:
		return correction, nil
	}
	if err == nil {
		correction.Labeler = labelers.IDs[0]
	}
	return correction, err
}

// CorrectAnswer implements OracleService.
func (s *Service) CorrectAnswer(ctx context.Context, request *oraclev1.CorrectAnswerRequest) (*oraclev1.CorrectAnswerResponse, error) {
	record := request.GetAnswer()
	correction, err := parseCorrection(request)
	if err != nil {
		return nil, err
	}
	response := &oraclev1.CorrectAnswerResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		if correction.QuestionID == 0 {
			shown, err := run.Shown(ctx)
			if err != nil {
				return err
			}
			if correction.Answer.Pair, err = pairOf(shown, record); err != nil {
				return err
			}
		}
		response.Withdrawn, err = run.Correct(correction)
		return err
	})
}

// DropLabeler implements OracleService.
func (s *Service) DropLabeler(ctx context.Context, request *oraclev1.DropLabelerRequest) (*oraclev1.DropLabelerResponse, error) {
	response := &oraclev1.DropLabelerResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response.Withdrawn, err = run.Drop(request.GetLabeler())
		return err
	})
}
