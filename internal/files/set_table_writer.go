package files

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"slices"
	"strconv"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/table"
)

// itemColumnPrefix keeps the items' columns apart from those of the set table.
const itemColumnPrefix = "item_"

// SetWriter writes the table of set answers that ReadAnswers reads. A pair is a set of two. It must be flushed.
type SetWriter struct {
	out           *table.Writer
	questionCount int
}

// NewSetWriter starts a table whose items have these columns. A table of answers has none.
func NewSetWriter(w io.Writer, columns []string) *SetWriter {
	header := slices.Clone(setTableHeader)
	for _, column := range columns {
		header = append(header, itemColumnPrefix+column)
	}
	s := &SetWriter{out: table.NewWriter(w)}
	s.out.Write(header...)
	return s
}

// writeQuestion adds a question to fill in, with values[i] as the cells of ids[i]. Each group is "?", since an empty one
// is an answer.
func (s *SetWriter) writeQuestion(ids []string, values [][]string, names []string) {
	question, listedNames := s.startQuestion(names)
	for i, id := range ids {
		s.out.Write(slices.Concat([]string{question, id, unsureGroup, "", "", listedNames}, values[i])...)
		listedNames = ""
	}
}

// WriteSet adds a row for each membership of each item of a set.
func (s *SetWriter) WriteSet(record *oraclev1.SetRecord) {
	question, listedNames := s.startQuestion(record.GetNames())
	for _, id := range record.GetItems() {
		rowCount := 0
		writeRow := func(group, name string) {
			s.out.Write(question, id, group, name, record.GetLabeler(), listedNames)
			rowCount, listedNames = rowCount+1, ""
		}
		for index, group := range record.GetGroups() {
			if slices.Contains(group.GetItems(), id) {
				writeRow(strconv.Itoa(index+1), group.GetName())
			}
		}
		if slices.Contains(record.GetUnsure(), id) {
			writeRow(unsureGroup, "")
		} else if rowCount == 0 {
			writeRow("", "")
		}
	}
}

// WritePair adds a pair as a set of two. Of a count it keeps only whether it is above 0.
func (s *SetWriter) WritePair(record *oraclev1.Record) {
	set := &oraclev1.SetRecord{Items: []string{record.GetA(), record.GetB()}, Labeler: record.GetLabeler()}
	if record.GetVerdict() == labelerv1.Verdict_VERDICT_UNSURE {
		set.Unsure = set.GetItems()
	} else if record.GetVerdict() == labelerv1.Verdict_VERDICT_YES || record.GetShared() > 0 {
		set.Groups = []*labelerv1.Group{{Items: set.GetItems()}}
	}
	s.WriteSet(set)
}

// startQuestion returns the next question's cells for the columns question and listed_names.
func (s *SetWriter) startQuestion(names []string) (question, listedNames string) {
	if s.questionCount++; len(names) > 0 {
		encoded, _ := json.Marshal(names, jsontext.AllowInvalidUTF8(true)) // Strings always encode.
		listedNames = string(encoded)
	}
	return strconv.Itoa(s.questionCount), listedNames
}

// Flush returns the first error of any write.
func (s *SetWriter) Flush() error { return s.out.Flush() }
