package labeler

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/names"
)

const (
	longPoll = 30 * time.Second
	// setAnswersPerBatch keeps a request within rpc.MaxMessageBytes.
	setAnswersPerBatch = 2048
)

// remoteQueue is the Queue of a session.
type remoteQueue struct{ *Session }

func (q remoteQueue) Run() Run {
	status := q.status.Load()
	return Run{
		Name: q.ledger.GetRun(), ID: q.ledger.GetRunId(), Question: q.ledger.GetQuestion(), Columns: q.items.Columns,
		Items: int(q.ledger.GetItems()), IndexLimit: int(q.ledger.GetIndexLimit()), Order: q.items.Order,
		InFlight: int(cmp.Or(status.GetInFlight(), q.traits.GetInFlight(), 1)), Seed: status.GetSeed(),
		SkippedItems: q.ledger.GetSkippedItems(), IsReview: q.traits.GetReviewer(),
	}
}

func (q remoteQueue) Item(index int32) Item {
	if !q.items.Has(index) {
		return Item{}
	}
	return Item{ID: q.items.ID(index), Values: q.items.Values(index)}
}

func (q remoteQueue) Status() Status {
	status := q.status.Load()
	progress := cmp.Or(status.GetProgress(), &oraclev1.Progress{Settled: -1, Clusters: -1, QuestionsToGo: -1})
	asked, budget := status.GetSpent().GetQuestions(), status.GetCaps().GetBudget()
	if q.traits.GetReviewer() {
		asked, budget = status.GetSpent().GetReviewQuestions(), status.GetCaps().GetReviewBudget()
	}
	return Status{
		Done:  q.finished.Err() != nil,
		Phase: progress.GetPhase(), Settled: int(progress.GetSettled()), Clusters: int(progress.GetClusters()),
		Answers: status.GetAnswers(), QuestionsToGo: progress.GetQuestionsToGo(),
		Asked: asked, Budget: budget,
		Cost: status.GetSpent().GetCost(), MaxCost: status.GetCaps().GetMaxCost(), OutputTokens: status.GetSpent().GetOutputTokens(),
	}
}

func (q remoteQueue) name(labeler string) string { return cmp.Or(labeler, q.traits.GetName()) }

func (q remoteQueue) Lease(ctx context.Context, lease Lease) ([]Question, error) {
	request := &oraclev1.LeaseRequest{
		Run: q.ledger.GetRun(), Labeler: q.name(lease.Holder), Limit: int32(min(lease.Limit, wire.Batch)),
		Ttl: durationpb.New(lease.TTL), Resume: lease.Resume, Packed: true,
	}
	if !lease.NoWait {
		request.Wait = durationpb.New(longPoll)
	}
	for {
		var response *oraclev1.LeaseResponse
		err := q.callInSession(ctx, func(session string) (err error) {
			request.Session = session
			response, err = q.oracle.Lease(ctx, request)
			q.recordStatus(response.GetStatus())
			if err != nil && lease.TTL == 0 && !lease.Resume {
				q.hasFailedLease.Store(true)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		pairs, err := wire.UnpackPairs(response.GetPacked().GetPairs())
		if err != nil {
			return nil, err
		}
		questions := make([]Question, len(pairs))
		for i, pair := range pairs {
			questions[i] = Question{ID: response.GetPacked().GetIds()[i], Pair: pair}
			if set := response.GetPacked().GetSets()[questions[i].ID]; set != nil {
				questions[i].Set = new(wire.UnpackSet(set))
			}
		}
		if lease.TTL == 0 && !lease.Resume {
			questions = q.removeHeld(questions)
		}
		if len(questions) > 0 || lease.NoWait {
			return questions, nil
		}
	}
}

func (q remoteQueue) removeHeld(questions []Question) []Question {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.DeleteFunc(questions, func(question Question) bool {
		before := len(q.unanswered)
		q.unanswered[question.ID] = struct{}{}
		return len(q.unanswered) == before
	})
}

func (q remoteQueue) forget(ids []uint64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, id := range ids {
		delete(q.unanswered, id)
	}
}

func (q remoteQueue) Submit(ctx context.Context, answers ...Answer) error {
	batchSize := wire.Batch
	if slices.ContainsFunc(answers, func(a Answer) bool { return a.Grouping != nil }) {
		batchSize = setAnswersPerBatch
	}
	for batch := range slices.Chunk(answers, batchSize) {
		if err := q.submit(ctx, &oraclev1.SubmitRequest{Labeler: q.name(""), Packed: PackAnswers(batch...)}); err != nil {
			return err
		}
	}
	return nil
}

func (q remoteQueue) Skip(ctx context.Context, question Question, isUnbilled bool, reasons map[string]string) error {
	return q.submit(ctx, &oraclev1.SubmitRequest{
		Labeler: names.SkippedLabeler, Unbilled: isUnbilled, SkippedItems: reasons, Packed: PackAnswers(question.ReplyUnsure("")),
	})
}

// PackAnswers turns answers into a message.
func PackAnswers(answers ...Answer) *oraclev1.PackedAnswers {
	n := len(answers)
	packed := &oraclev1.PackedAnswers{Ids: make([]uint64, n), Verdicts: make([]labelerv1.Verdict, n)}
	for i, a := range answers {
		packed.Ids[i] = a.ID
		wire.SetSparse(&packed.Labelers, n, i, a.Labeler)
		if a.Grouping != nil {
			packed.Groupings = append(packed.Groupings, a.Grouping.Pack())
			continue
		}
		packed.Verdicts[i] = wire.Verdict(a.Verdict)
		wire.SetSparse(&packed.Shared, n, i, uint32(a.Shared))
	}
	return packed
}

func (q remoteQueue) submit(ctx context.Context, request *oraclev1.SubmitRequest) error {
	request.Run, request.Late, request.Traits = q.ledger.GetRun(), true, q.traits
	return Save(ctx, func(ctx context.Context) error {
		_, err := q.oracle.Submit(ctx, request)
		if err == nil {
			q.forget(request.GetPacked().GetIds())
		}
		return err
	})
}

func (q remoteQueue) Refund(ctx context.Context, questions ...Question) error {
	for batch := range slices.Chunk(questions, wire.Batch) {
		request := &oraclev1.ReleaseRequest{}
		for _, question := range batch {
			request.Ids = append(request.Ids, question.ID)
		}
		q.forget(request.Ids)
		if err := q.refund(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// refundUndelivered refunds the questions that the oracle charged for a Lease whose response never arrived.
func (q remoteQueue) refundUndelivered(ctx context.Context) error {
	q.mu.Lock()
	keptIDs := slices.Collect(maps.Keys(q.unanswered))
	q.mu.Unlock()
	return q.refund(ctx, &oraclev1.ReleaseRequest{Session: *q.sessionID.Load(), KeptIds: keptIDs})
}

func (q remoteQueue) refund(ctx context.Context, request *oraclev1.ReleaseRequest) error {
	request.Run, request.Labeler, request.Unbilled = q.ledger.GetRun(), q.name(""), true
	return Save(ctx, func(ctx context.Context) error {
		_, err := q.oracle.Release(ctx, request)
		return err
	})
}

func (q remoteQueue) Release(ctx context.Context, holder string, ids ...uint64) error {
	q.forget(ids)
	return rpc.Retry(ctx, func() error {
		_, err := q.oracle.Release(ctx, &oraclev1.ReleaseRequest{Run: q.ledger.GetRun(), Labeler: q.name(holder), Ids: ids})
		return err
	})
}

func (q remoteQueue) Correct(ctx context.Context, correction Answer) error {
	request := q.newWithdrawal(correction.Labeler, correction.ID)
	if correction.Grouping != nil {
		request.Grouping = correction.Grouping.Pack()
	} else {
		request.Answer.Verdict, request.Answer.Shared = wire.Verdict(correction.Verdict), uint32(correction.Shared)
	}
	return q.correct(ctx, request)
}

func (q remoteQueue) Withdraw(ctx context.Context, labeler string, id uint64) error {
	return q.correct(ctx, q.newWithdrawal(labeler, id))
}

func (q remoteQueue) newWithdrawal(labeler string, id uint64) *oraclev1.CorrectAnswerRequest {
	name := q.name(labeler)
	return &oraclev1.CorrectAnswerRequest{Run: q.ledger.GetRun(), Answer: &oraclev1.Record{Labeler: name}, OnlyLabeler: name, QuestionId: id}
}

func (q remoteQueue) correct(ctx context.Context, request *oraclev1.CorrectAnswerRequest) error {
	return Save(ctx, func(ctx context.Context) error {
		_, err := q.oracle.CorrectAnswer(ctx, request)
		return err
	})
}
