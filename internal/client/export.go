package client

import (
	"context"
	"io"
	"strconv"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
)

// WriteQuestions writes a run's open questions as CSV, with the columns that labelers are shown.
func (c Client) WriteQuestions(ctx context.Context, run string, w io.Writer) error {
	stored, err := c.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: run})
	if err != nil {
		return err
	}
	columns := stored.GetLedger().GetShow()
	if len(columns) == 0 {
		columns = stored.GetLedger().GetColumns()
	}
	stream, err := c.Oracle.ListQuestions(ctx, &oraclev1.ListQuestionsRequest{Run: run})
	if err != nil {
		return err
	}
	var questions []*labelerv1.Question
	err = rpc.Each(stream, func(batch *oraclev1.ListQuestionsResponse) error {
		questions = append(questions, batch.GetQuestions()...)
		return nil
	})
	if err != nil {
		return err
	}
	rows := make([]files.Question, len(questions))
	for i, question := range questions {
		items := question.GetItems()
		if rows[i].IsSet, rows[i].Names = len(items) > 0, question.GetNames(); !rows[i].IsSet {
			items = []*labelerv1.Item{question.GetA(), question.GetB()}
		}
		for _, item := range items {
			values := make([]string, len(columns))
			for column, name := range columns {
				values[column] = item.GetFields()[name]
			}
			rows[i].IDs, rows[i].Values = append(rows[i].IDs, item.GetId()), append(rows[i].Values, values)
		}
	}
	return files.WriteQuestions(w, columns, rows)
}

// WriteReport writes a run's results page as one HTML file.
func (c Client) WriteReport(ctx context.Context, run string, allColumns bool, w io.Writer) error {
	stream, err := c.Solver.ExportReport(ctx, &solverv1.ExportReportRequest{Run: run, AllColumns: allColumns})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(piece *solverv1.ExportReportResponse) error {
		_, err := w.Write(piece.GetHtml())
		return err
	})
}

// WriteSimilarity writes the number of clusters that each two items share, as a CSV matrix.
func (c Client) WriteSimilarity(ctx context.Context, run string, w io.Writer) error {
	results, err := c.Solver.GetResult(ctx, &solverv1.GetResultRequest{Run: run})
	if err != nil {
		return err
	}
	cells := []string{"id"}
	err = rpc.Each(results, func(response *solverv1.GetResultResponse) error {
		for _, item := range response.GetPage().GetItems() {
			cells = append(cells, item.GetId())
		}
		return nil
	})
	if err != nil {
		return err
	}
	rows, err := c.Solver.StreamSimilarity(ctx, &solverv1.StreamSimilarityRequest{Run: run})
	if err != nil {
		return err
	}
	out := table.NewWriter(w)
	out.Write(cells...)
	err = rpc.Each(rows, func(row *solverv1.StreamSimilarityResponse) error {
		cells = append(cells[:0], row.GetId())
		for _, shared := range row.GetShared() {
			cells = append(cells, strconv.Itoa(int(shared)))
		}
		out.Write(cells...)
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
