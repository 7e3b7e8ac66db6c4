package oracle

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/runstate"
)

var errFinished = errors.New("the solver has finished")

// Ask implements OracleService.
func (s *Service) Ask(stream oraclev1.OracleService_AskServer) error {
	first, err := receiveFirst(stream)
	if err != nil {
		return err
	}
	return s.withRun(stream.Context(), first.GetStart().GetRun(), mustExist, func(run *ownedRun) error {
		ctx, stop := context.WithCancelCause(stream.Context())
		defer stop(nil)
		hosted, err := s.host(stream.Context(), run, first.GetStart().GetLabeler(), false, stop)
		if err != nil {
			return err
		}
		defer hosted.stop()
		reviewer, err := s.host(stream.Context(), run, first.GetStart().GetReviewer(), true, stop)
		if err != nil {
			return err
		}
		defer reviewer.stop()
		subscription, ledger, err := run.Ask(first.GetStart(), hosted.traits, reviewer.traits)
		if err != nil {
			return err
		}
		go func() { stop(listen(subscription, first, stream)) }()

		started := &oraclev1.AskStarted{
			Ledger: ledger, Labeler: hosted.traits, LabelerNames: run.ListLabelerNames(hosted.traits), Reviewer: cmp.Or(reviewer.traits, run.FindReviewer()),
		}
		err = stream.Send(&oraclev1.AskResponse{Event: &oraclev1.AskResponse_Started{Started: started}, Spent: ledger.GetSpent()})
		if err == nil {
			err = (&eventSender{stream: stream, subscription: subscription}).sendEvents(ctx)
		}
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		err = cmp.Or(subscription.GetAbortCause(), err)
		if !errors.Is(err, errFinished) {
			if err := subscription.End(false); err != nil && !run.Failed() {
				s.config.Logger.Error("saving the open questions failed", "run", run.name, "error", err)
			}
			return err
		}
		if err := subscription.End(true); err != nil {
			return err
		}
		<-hosted.done
		<-reviewer.done
		return nil
	})
}

func listen(subscription *runstate.Subscription, first *oraclev1.AskRequest, stream oraclev1.OracleService_AskServer) error {
	err := receiveAll(first, stream, subscription.Request)
	if err == nil {
		return errFinished
	}
	return err
}

// eventSender sends a solver its events. Only this goroutine waits for a solver that is slow to read.
type eventSender struct {
	stream         oraclev1.OracleService_AskServer
	subscription   *runstate.Subscription
	spent          *oraclev1.Spending
	unsentLabelers []string
}

func (t *eventSender) sendEvents(ctx context.Context) error {
	for {
		pending, err := t.subscription.Next(ctx)
		if err != nil {
			return err
		}
		t.spent, t.unsentLabelers = pending.Spent, append(t.unsentLabelers, pending.Labelers...)
		if pending.Replay.Ledger != nil {
			if err := t.replay(ctx, pending); err != nil {
				return err
			}
		}
		if err := t.sendUpdates(pending); err != nil {
			return err
		}
	}
}

func (t *eventSender) sendUpdates(pending runstate.PendingEvents) error {
	err := t.sendAnswers(pending.Answers, pending.SetAnswers, func(batch *oraclev1.Answers) *oraclev1.AskResponse {
		return &oraclev1.AskResponse{Event: &oraclev1.AskResponse_Answers{Answers: batch}}
	})
	if err == nil {
		err = t.sendAnswers(pending.Known, pending.KnownSets, func(batch *oraclev1.Answers) *oraclev1.AskResponse {
			return &oraclev1.AskResponse{Event: &oraclev1.AskResponse_Known{Known: batch}}
		})
	}
	if err == nil && pending.Revised > 0 {
		err = t.send(&oraclev1.AskResponse{Event: &oraclev1.AskResponse_Revised{Revised: pending.Revised}})
	}
	for _, reached := range pending.Caps {
		if err == nil {
			err = t.send(&oraclev1.AskResponse{Event: &oraclev1.AskResponse_CapReached{CapReached: reached}})
		}
	}
	return err
}

func (t *eventSender) replay(ctx context.Context, pending runstate.PendingEvents) error {
	from, head, isPresent := t.subscription.Store(), pending.Replay, pending.Present.Has
	constraints, err := readConstraints(ctx, from, head)
	if err != nil {
		return err
	}
	for _, constraint := range constraints {
		if err := t.send(&oraclev1.AskResponse{Event: &oraclev1.AskResponse_Constraint{Constraint: constraint}}); err != nil {
			return err
		}
	}
	buildEvent := func(batch *oraclev1.Answers) *oraclev1.AskResponse {
		return &oraclev1.AskResponse{Event: &oraclev1.AskResponse_Replayed{Replayed: batch}}
	}
	hasItems := func(a answer.Answer) bool { return isPresent(a.A) && isPresent(a.B) }
	if err := ledger.Scan(ctx, from, head, hasItems, func(answers []answer.Answer) error { return t.sendAnswers(answers, nil, buildEvent) }); err != nil {
		return err
	}
	setAnswers, err := ledger.ReadSetAnswers(ctx, from, head, isPresent)
	if err != nil {
		return err
	}
	if err := t.sendAnswers(nil, setAnswers, buildEvent); err != nil {
		return err
	}
	return t.send(&oraclev1.AskResponse{Event: &oraclev1.AskResponse_ReplayEnd{ReplayEnd: head.Ledger}})
}

func (t *eventSender) sendAnswers(answers []answer.Answer, setAnswers []*oraclev1.SetAnswer, buildEvent func(*oraclev1.Answers) *oraclev1.AskResponse) error {
	sendBatch := func(batch *oraclev1.Answers) error {
		batch.NewLabelers, t.unsentLabelers = t.unsentLabelers, nil
		return t.send(buildEvent(batch))
	}
	for batch := range slices.Chunk(answers, wire.Batch) {
		if err := sendBatch(wire.Pack(batch)); err != nil {
			return err
		}
	}
	return sendInBatches(setAnswers, func(batch []*oraclev1.SetAnswer) error { return sendBatch(&oraclev1.Answers{Sets: batch}) })
}

func (t *eventSender) send(event *oraclev1.AskResponse) error {
	event.Spent = t.spent
	return t.stream.Send(event)
}
