package files

import (
	"io"
	"slices"

	"github.com/akin/akin/internal/table"
)

// Question is a pair or a set, with Values[i] as the cells of the item IDs[i].
type Question struct {
	IsSet  bool
	IDs    []string
	Values [][]string
	// Names are those that a set lists.
	Names []string
}

// WriteQuestions writes a table that ReadAnswers reads once it is filled in: one of sets if any question is a set.
func WriteQuestions(w io.Writer, columns []string, questions []Question) error {
	if slices.ContainsFunc(questions, func(question Question) bool { return question.IsSet }) {
		out := NewSetWriter(w, columns)
		for _, question := range questions {
			out.writeQuestion(question.IDs, question.Values, question.Names)
		}
		return out.Flush()
	}
	header := []string{"a", "b", "answer", "labeler"}
	for _, side := range []string{"a_", "b_"} {
		for _, column := range columns {
			header = append(header, side+column)
		}
	}
	out := table.NewWriter(w)
	out.Write(header...)
	for _, question := range questions {
		out.Write(slices.Concat(question.IDs, []string{"", ""}, question.Values[0], question.Values[1])...)
	}
	return out.Flush()
}
