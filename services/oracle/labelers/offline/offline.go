// Package offline hands a round of questions to people who answer them away from akin, such as in a spreadsheet.
package offline

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/oracle/labeler"
)

// Labeler writes the open questions to a CSV file and answers none. The replies come back as an import.
type Labeler struct {
	Path string
	// Written is told the number of questions.
	Written func(questions int)
}

// Check refuses a file that exists, since it may hold replies.
func (l Labeler) Check() error {
	if _, err := os.Stat(l.Path); err == nil {
		return rpc.Invalid("%s exists and may hold replies: import it with --answers, and give the next questions another name", l.Path)
	}
	return table.CheckWritable(l.Path)
}

// Traits implements labeler.Labeler.
func (Labeler) Traits() labeler.Traits { return labeler.Traits{Name: "offline", InFlight: 4096} }

// Label implements labeler.Labeler.
func (l Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	leased, err := queue.Lease(ctx, labeler.Lease{Limit: queue.Run().InFlight})
	if err != nil {
		return err
	}
	var questions []files.Question
	for _, question := range leased {
		// One item with no name to compare it with is no question.
		if described := describeQuestion(queue, question); len(described.IDs)+len(described.Names) > 1 {
			questions = append(questions, described)
		}
	}
	err = table.WriteFile(l.Path, func(w io.Writer) error {
		// Without a byte-order mark, Excel reads a CSV file in a legacy code page.
		if _, err := io.WriteString(w, "\ufeff"); err != nil {
			return err
		}
		return files.WriteQuestions(w, queue.Run().Columns, questions)
	})
	if err != nil {
		return err
	}
	l.Written(len(questions))
	return labeler.ErrDeferred
}

// describeQuestion leaves out the listed groups that have only a placeholder, since the table cannot show their members.
func describeQuestion(queue labeler.Queue, question labeler.Question) files.Question {
	described, indices := files.Question{IsSet: question.Set != nil}, []int32{question.A, question.B}
	if question.Set != nil {
		indices = question.Set.Items
		for _, name := range question.Set.Names {
			if _, label := answer.SplitName(name); label != "" && !slices.Contains(described.Names, label) {
				described.Names = append(described.Names, label)
			}
		}
	}
	for _, index := range indices {
		item := queue.Item(index)
		described.IDs, described.Values = append(described.IDs, item.ID), append(described.Values, item.Values)
	}
	return described
}
