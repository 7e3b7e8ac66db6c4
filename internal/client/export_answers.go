package client

import (
	"context"
	"io"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/rpc"
)

// visitAnswers passes each of a run's standing answers to the function for its kind.
func (c Client) visitAnswers(ctx context.Context, run string, includeRemoved bool,
	visitPair func(*oraclev1.Record), visitSet func(*oraclev1.SetRecord),
) error {
	stream, err := c.Oracle.ListAnswers(ctx, &oraclev1.ListAnswersRequest{Run: run, IncludeRemoved: includeRemoved})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		for _, record := range batch.GetRecords() {
			visitPair(record)
		}
		for _, record := range batch.GetSetRecords() {
			visitSet(record)
		}
		return nil
	})
}

// WriteLedger writes a run's standing answers and constraints as JSON Lines, with no loss.
func (c Client) WriteLedger(ctx context.Context, run string, includeRemoved bool, w io.Writer) error {
	out := files.NewLedgerWriter(w)
	if err := c.visitAnswers(ctx, run, includeRemoved, out.WritePair, out.WriteSet); err != nil {
		return err
	}
	constraints, _, err := c.listConstraints(ctx, run, includeRemoved)
	if err != nil {
		return err
	}
	for _, constraint := range constraints {
		out.WriteConstraint(constraint)
	}
	return out.Flush()
}

// WriteAnswers writes a run's standing answers as CSV: a table of sets if it has any, and otherwise one of pairs.
// omissions describes what the table cannot hold.
func (c Client) WriteAnswers(ctx context.Context, run string, includeRemoved bool, w io.Writer) (omissions []string, err error) {
	stored, err := c.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: run})
	if err != nil {
		return nil, err
	}
	ledger := stored.GetLedger()
	var (
		out interface {
			WritePair(*oraclev1.Record)
			Flush() error
		}
		setWriter *files.SetWriter
	)
	if ledger.GetSetAnswers() > 0 {
		setWriter = files.NewSetWriter(w, nil)
		out = setWriter
	} else {
		out = files.NewPairWriter(w)
	}
	var sharedCountAnswers, presortedSets, newerSets int64
	err = c.visitAnswers(ctx, run, includeRemoved, func(record *oraclev1.Record) {
		if out.WritePair(record); setWriter != nil && record.GetVerdict() == labelerv1.Verdict_VERDICT_COUNT {
			sharedCountAnswers++
		}
	}, func(record *oraclev1.SetRecord) {
		if setWriter == nil {
			newerSets++
		} else if setWriter.WriteSet(record); len(record.GetSuggestion())+len(record.GetExamples()) > 0 {
			presortedSets++
		}
	})
	if err != nil {
		return nil, err
	}
	addOmission := func(count int64, prefix, noun string) {
		if count > 0 {
			omissions = append(omissions, prefix+printable.FormatCount(count, noun))
		}
	}
	addOmission(int64(ledger.GetConstraints()), "", "constraint")
	addOmission(ledger.GetReviewAnswers(), "the reviewer's role in ", "answer")
	addOmission(sharedCountAnswers, "the shared counts of ", "answer")
	addOmission(presortedSets, "the suggestions and examples shown with ", "set")
	addOmission(newerSets, "the answers, given during the export, to ", "set")
	return omissions, out.Flush()
}
