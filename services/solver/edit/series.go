package edit

import (
	"context"
	"fmt"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
)

// CorrectionLabeler is the labeler under whose name the ledger stores a corrected answer. A correction binds for as
// long as that answer stands, so withdrawing or replacing the answer releases it.
const CorrectionLabeler = "corrected"

// Series is a run's standing constraints. It is immutable.
type Series struct {
	// Revision is the ledger's constraint revision as of which the series was read.
	Revision int64
	// stored has the ledger's constraints, oldest first.
	stored []*constraint
	// active has the binding corrections that are stored only as answers, and then those of stored that bind.
	active []*constraint
}

// NewSeries parses constraints whose items have their indices. It returns an error if one is malformed.
func NewSeries(messages []*oraclev1.Constraint) (*Series, error) {
	s := &Series{}
	for _, message := range messages {
		c, err := parseConstraint(message)
		if err != nil {
			return nil, err
		}
		s.stored = append(s.stored, c)
	}
	s.active = s.stored
	return s, nil
}

// Load reads the standing constraints of the run that ledger describes.
func Load(ctx context.Context, oracle oraclev1.OracleServiceClient, ledger *oraclev1.Ledger) (*Series, error) {
	var messages []*oraclev1.Constraint
	revision := ledger.GetConstraintRevision()
	if ledger.GetConstraints() > 0 {
		stream, err := oracle.ListConstraints(ctx, &oraclev1.ListConstraintsRequest{Run: ledger.GetRun()})
		if err == nil {
			err = rpc.Each(stream, func(batch *oraclev1.ListConstraintsResponse) error {
				messages, revision = append(messages, batch.GetConstraints()...), batch.GetRevision()
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
	}
	s, err := NewSeries(messages)
	if err != nil {
		return nil, err
	}
	s.Revision = revision
	return s, s.loadCorrections(ctx, oracle, ledger)
}

// loadCorrections sets active according to the standing answers of CorrectionLabeler.
func (s *Series) loadCorrections(ctx context.Context, oracle oraclev1.OracleServiceClient, ledger *oraclev1.Ledger) error {
	var corrections []pairStatement
	isTogetherByKey := map[uint64]bool{}
	labeler := slices.IndexFunc(ledger.GetLabelers(), func(l *oraclev1.LabelerCount) bool {
		return l.GetName() == CorrectionLabeler && l.GetAnswers() > 0
	})
	if labeler >= 0 {
		err := visitAnswers(ctx, oracle, ledger.GetRun(), CorrectionLabeler, func(a answer.Answer) {
			if a.Verdict != answer.Unsure {
				corrections, isTogetherByKey[a.Key()] = append(corrections, pairStatement{a.Pair, a.Together()}), a.Together()
			}
		})
		if err != nil {
			return err
		}
	}
	s.active = slices.DeleteFunc(slices.Clone(s.stored), func(c *constraint) bool {
		if c.pair == nil {
			return false
		}
		isTogether, stands := isTogetherByKey[c.pair.Key()]
		return !stands || isTogether != c.pair.isTogether
	})
	for _, c := range s.active {
		if c.pair != nil {
			delete(isTogetherByKey, c.pair.Key())
		}
	}
	if len(isTogetherByKey) == 0 {
		return nil
	}
	// A correction that left earlier answers on its pair standing was limited to one labeler, and does not bind.
	isBinding := map[uint64]bool{}
	err := visitAnswers(ctx, oracle, ledger.GetRun(), "", func(a answer.Answer) {
		_, isCorrected := isTogetherByKey[a.Key()]
		if _, isSeen := isBinding[a.Key()]; isCorrected && !isSeen {
			isBinding[a.Key()] = int(a.Labeler) == labeler
		}
	})
	var unlisted []*constraint
	for _, pair := range corrections {
		if isBinding[pair.Key()] {
			unlisted = append(unlisted, &constraint{kind: kindPair, pair: &pair})
		}
	}
	s.active = append(unlisted, s.active...)
	return err
}

// visitAnswers passes the standing answers on pairs to visit, oldest first. An empty labeler means all.
func visitAnswers(ctx context.Context, oracle oraclev1.OracleServiceClient, run, labeler string, visit func(answer.Answer)) error {
	stream, err := oracle.ListAnswers(ctx, &oraclev1.ListAnswersRequest{Run: run, Packed: true, Labeler: labeler})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		answers, err := wire.Unpack(batch.GetPacked())
		for _, a := range answers {
			visit(a)
		}
		return err
	})
}

// IsEmpty reports whether no constraint binds.
func (s *Series) IsEmpty() bool { return len(s.active) == 0 }

// ListDescriptions returns a line for each constraint that can be undone, oldest first.
func (s *Series) ListDescriptions() []string {
	descriptions := make([]string, len(s.stored))
	for i, c := range s.stored {
		if descriptions[i] = c.description; c.description == "" {
			descriptions[i] = fmt.Sprint("Edit ", i+1)
		}
	}
	return descriptions
}

// add returns the series with c as its last constraint. A corrected pair replaces the earlier corrections of that pair.
func (s *Series) add(c *constraint) *Series {
	active := slices.DeleteFunc(slices.Clone(s.active), func(earlier *constraint) bool {
		return c.pair != nil && earlier.pair != nil && earlier.pair.Key() == c.pair.Key()
	})
	return &Series{stored: append(slices.Clip(s.stored), c), active: append(active, c)}
}

// getMaxID returns the highest cluster id that a constraint mentions, or 0.
func (s *Series) getMaxID() (maxID int32) {
	for _, c := range s.stored {
		for _, id := range c.mergedIDs {
			maxID = max(maxID, id)
		}
		for _, l := range c.labels {
			if len(l.ids) > 0 {
				maxID = max(maxID, l.ids[len(l.ids)-1])
			}
		}
	}
	return maxID
}
