package files

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/wire"
)

// This file defines the lossless form of a run's ledger: JSON Lines, with a line for each answer and each constraint.

// ledgerLayout keeps nested values as JSON text.
var ledgerLayout = table.Layout{NoConversion: true}

type pairLine struct {
	A          string  `json:"a"`
	B          string  `json:"b"`
	Answer     string  `json:"answer,omitempty"`
	Shared     *uint32 `json:"shared,omitempty"`
	Labeler    string  `json:"labeler"`
	ByReviewer bool    `json:"by_reviewer,omitzero"`
}

func newPairLine(record *oraclev1.Record) pairLine {
	vote, _ := wire.Vote(record.GetVerdict(), record.GetShared()) // The oracle has validated the record.
	line := pairLine{A: record.GetA(), B: record.GetB(), Answer: vote.Verdict.Word(), Labeler: record.GetLabeler(), ByReviewer: record.GetReview()}
	if vote.Verdict == answer.Count {
		line.Shared = new(record.GetShared())
	}
	return line
}

type setLine struct {
	Items      []string           `json:"items"`
	Names      []string           `json:"names,omitempty"`
	Examples   []*labelerv1.Group `json:"examples,omitempty"`
	Suggestion []*labelerv1.Group `json:"suggestion,omitempty"`
	Groups     []*labelerv1.Group `json:"groups"`
	Unsure     []string           `json:"unsure,omitempty"`
	Labeler    string             `json:"labeler"`
	ByReviewer bool               `json:"by_reviewer,omitzero"`
}

// LedgerWriter writes answers and constraints as JSON Lines. It must be flushed.
type LedgerWriter struct {
	out *bufio.Writer
	err error
}

// NewLedgerWriter returns a LedgerWriter.
func NewLedgerWriter(w io.Writer) *LedgerWriter { return &LedgerWriter{out: bufio.NewWriter(w)} }

// WritePair adds an answer to a pair.
func (l *LedgerWriter) WritePair(record *oraclev1.Record) { l.writeLine(newPairLine(record), nil) }

// WriteSet adds an answer to a set.
func (l *LedgerWriter) WriteSet(record *oraclev1.SetRecord) {
	l.writeLine(setLine{
		Items: record.GetItems(), Names: record.GetNames(), Examples: record.GetExamples(), Suggestion: record.GetSuggestion(),
		Groups: record.GetGroups(), Unsure: record.GetUnsure(), Labeler: record.GetLabeler(), ByReviewer: record.GetReview(),
	}, nil)
}

// WriteConstraint adds a constraint, in the API's JSON.
func (l *LedgerWriter) WriteConstraint(constraint *oraclev1.Constraint) {
	encoded, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(constraint)
	l.writeLine(map[string]jsontext.Value{"constraint": encoded}, err)
}

func (l *LedgerWriter) writeLine(line any, err error) {
	if l.err = cmp.Or(l.err, err); l.err == nil {
		l.err = cmp.Or(json.MarshalWrite(l.out, line), l.out.WriteByte('\n'))
	}
}

// Flush returns the first error of any write.
func (l *LedgerWriter) Flush() error { return cmp.Or(l.err, l.out.Flush()) }

// isLedgerExport is false for JSON Lines with only the keys of a table of pairs.
func isLedgerExport(rows *table.Reader) bool {
	hasConstraint := slices.ContainsFunc(rows.Columns, func(name string) bool { return strings.HasPrefix(name+".", "constraint.") })
	return rows.Column("items") >= 0 && rows.Column("groups") >= 0 || rows.Separator == 0 && (hasConstraint || rows.Column("by_reviewer") >= 0)
}

func (r *answerReader) readLedgerExport(rows *table.Reader) error {
	columns := answerColumns{a: rows.Column("a"), b: rows.Column("b"), verdict: rows.Column("answer"), shared: rows.Column("shared"), labeler: rows.Column("labeler")}
	reviewColumn, itemsColumn, constraintColumn := rows.Column("by_reviewer"), rows.Column("items"), rows.Column("constraint")
	if columns.labeler < 0 {
		r.labelers.Number("")
	}
	for rows.Next() {
		var err error
		row := rows.Row()
		switch isReview := strings.EqualFold(getCell(row, reviewColumn), "true"); {
		case getCell(row, constraintColumn) != "":
			err = r.addConstraint(row[constraintColumn])
		case getCell(row, itemsColumn) != "":
			err = r.addSetLine(rows, isReview)
		default:
			err = r.addPair(row, &columns, isReview)
		}
		if err != nil {
			return rows.Errorf("%w", err)
		}
	}
	return rows.Err()
}

func (r *answerReader) addConstraint(text string) error {
	constraint := new(oraclev1.Constraint)
	if err := protojson.Unmarshal([]byte(text), constraint); err != nil {
		return fmt.Errorf("the constraint is not valid: %w", err)
	}
	constraint.Undo = nil // It would refer to the items of another run.
	for _, item := range constraint.GetItems() {
		number, isKnown, err := r.resolveID(item.GetId())
		if !isKnown {
			return err
		}
		item.Id, item.Index = r.items.IDs[number], number
	}
	r.Constraints = append(r.Constraints, constraint)
	return nil
}

func (r *answerReader) addSetLine(rows *table.Reader, isReview bool) (err error) {
	var line setLine
	for _, field := range []struct {
		key    string
		target any
	}{
		{"items", &line.Items}, {"names", &line.Names}, {"examples", &line.Examples},
		{"suggestion", &line.Suggestion}, {"groups", &line.Groups}, {"unsure", &line.Unsure},
	} {
		if cell := getCell(rows.Row(), rows.Column(field.key)); cell != "" && json.Unmarshal([]byte(cell), field.target, json.RejectUnknownMembers(true)) != nil {
			return fmt.Errorf(`%q is not valid: a set has the form {"items": ["x1", "x2", "x3"], "groups": [{"items": ["x1", "x3"]}]}`, field.key)
		}
	}
	if line.Groups == nil {
		r.Blank++
		return nil
	}
	isComplete := true
	resolveIDs := func(ids []string) (items []int32) {
		for _, id := range ids {
			item, isKnown, resolveErr := r.resolveID(id)
			items, isComplete, err = append(items, item), isComplete && isKnown, cmp.Or(err, resolveErr)
		}
		return items
	}
	resolveGroups := func(groups []*labelerv1.Group) (resolved []answer.Group) {
		for _, group := range groups {
			resolved = append(resolved, answer.Group{Items: resolveIDs(group.GetItems()), Name: group.GetName()})
		}
		return resolved
	}
	set := answer.SetAnswer{
		Set:    answer.Set{Items: resolveIDs(line.Items), Names: line.Names, Suggestion: resolveGroups(line.Suggestion)},
		Groups: resolveGroups(line.Groups), Unsure: resolveIDs(line.Unsure), IsReview: isReview,
	}
	for _, examples := range line.Examples {
		set.Examples = append(set.Examples, resolveIDs(examples.GetItems()))
	}
	if !isComplete {
		return err
	}
	describeItem := func(item int32) string { return fmt.Sprintf("%.60q", r.items.IDs[item]) }
	if err := setquestion.NormalizeAnswer(&set, len(r.items.IDs), setquestion.KnownNames{}, describeItem); err != nil {
		return fmt.Errorf("the set is not valid: %w", err)
	}
	set.Labeler, _ = r.labelers.Number(getCell(rows.Row(), rows.Column("labeler")))
	r.Sets = append(r.Sets, set)
	return nil
}
