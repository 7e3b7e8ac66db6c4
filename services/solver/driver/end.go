package driver

import (
	"context"
	"time"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/solver/input"
)

// farewell bounds the wait for labelers to end.
const farewell = 30 * time.Second

// end lets the labelers finish, and gives the model the answers that came meanwhile.
func (s *session) end(ctx context.Context) error {
	_ = s.link.stream.CloseSend()
	ended := false
	for timeout := time.After(farewell); !ended; {
		select {
		case event, ok := <-s.link.events:
			if ended = !ok; ok && s.handle(event) != nil {
				s.current = false
			}
		case <-timeout:
			s.link.hangUp()
		}
	}
	if !s.current {
		return ctx.Err()
	}
	s.model.observe(s.window.take(true), s.answers.Labelers)
	// If this fails, a refit makes up for it.
	s.current = s.readUntold(ctx) == nil
	return ctx.Err()
}

// readUntold gives the model the answers that were committed too late for the stream to bring them.
func (s *session) readUntold(ctx context.Context) error {
	response, err := s.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: s.Run})
	switch ledger := response.GetLedger(); {
	case err != nil:
		return err
	case ledger.GetRevision() != s.revision:
		return errRevised
	case ledger.GetAnswers() == s.told:
		return nil
	}
	seenPairCount, seenSetCount := int(s.model.questions-s.model.setCount), int(s.model.setCount)
	return s.items.ListBatches(ctx, s.Oracle, s.Run, func(batch input.Batch, labelers []string) {
		skippedPairCount, skippedSetCount := min(seenPairCount, len(batch.Pairs)), min(seenSetCount, len(batch.Sets))
		seenPairCount, seenSetCount = seenPairCount-skippedPairCount, seenSetCount-skippedSetCount
		s.model.observe(input.Batch{Pairs: batch.Pairs[skippedPairCount:], Sets: batch.Sets[skippedSetCount:]}, labelers)
	})
}
