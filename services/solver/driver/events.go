package driver

import (
	"cmp"
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
)

type replayState uint8

const (
	// replayAwaited: whatever comes now is from before the replay, which will include it.
	replayAwaited replayState = iota
	replayUnderWay
	replayDone
)

// catchUp builds a model from the ledger as it stands.
func (s *session) catchUp(ctx context.Context) error {
	s.current, s.replay, s.hasNewCap = false, replayAwaited, false
	ledger, err := s.load(ctx)
	if err != nil {
		return err
	}
	options := buildOptions(s.Settings, s.started)
	options.HasReviewer = options.HasReviewer && s.Algorithm.IsMixed
	s.hasReviewer = options.HasReviewer
	computeBudgets(ledger.GetCaps(), ledger.GetSpent(), s.hasReviewer, s.reached).applyTo(&options, ledger)
	s.reviewBudget = options.ReviewBudget
	if err := s.rebuild(options); err != nil {
		return err
	}
	s.window, s.progress, s.revision = newWindow(options.InFlight), nil, ledger.GetRevision()
	s.link.send(&oraclev1.AskRequest{Replay: true})
	if err := s.wait(ctx, func() bool { return s.replay == replayDone }); err != nil {
		return err
	}
	if s.latest > s.revision {
		return errRevised
	}
	s.current = true
	return nil
}

func (s *session) handle(response *oraclev1.AskResponse) error {
	answers, err := s.answers.Unpack(cmp.Or(response.GetReplayed(), response.GetAnswers(), response.GetKnown()))
	if err != nil {
		return err
	}
	s.spent = response.GetSpent()
	switch event := response.GetEvent().(type) {
	case *oraclev1.AskResponse_Started:
		s.started, s.labelersAndCapsHash = event.Started, hashLabelersAndCaps(event.Started)
	case *oraclev1.AskResponse_Revised:
		s.latest = max(s.latest, event.Revised)
	case *oraclev1.AskResponse_Replayed:
		s.replay = replayUnderWay
		s.model.observe(s.items.RemapIndices(answers), s.answers.Labelers)
	case *oraclev1.AskResponse_ReplayEnd:
		s.replay, s.latest = replayDone, max(s.latest, event.ReplayEnd.GetRevision())
		s.told = event.ReplayEnd.GetAnswers()
		s.caps = event.ReplayEnd.GetCaps()
		s.budgets = computeBudgets(s.caps, event.ReplayEnd.GetSpent(), s.hasReviewer, s.reached)
	}
	if s.replay == replayAwaited {
		return nil
	}
	switch event := response.GetEvent().(type) {
	case *oraclev1.AskResponse_Answers:
		s.told += int64(answers.Len())
		s.received += answers.Len()
		if s.window.receive(s.items.RemapIndices(answers)); s.progress != nil {
			s.report()
		}
	case *oraclev1.AskResponse_Known:
		s.window.closeKnown(s.items.RemapIndices(answers))
	case *oraclev1.AskResponse_CapReached:
		if s.hasNewCap = true; event.CapReached.GetReview() {
			s.reached.reviewer = capReached(event.CapReached)
		} else {
			s.reached.labeler = capReached(event.CapReached)
		}
	}
	return nil
}
