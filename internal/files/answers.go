package files

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// Answers are the answers and constraints in a file.
type Answers struct {
	// List holds the answers to pairs, and Sets those to sets.
	List []answer.Answer
	Sets []answer.SetAnswer
	// Constraints have the id of each item, and as its index the item's number.
	Constraints []*oraclev1.Constraint
	// Labelers holds the names by answer.Answer.Labeler. The name is empty where the file gives none.
	Labelers []string
	// Edges says that the file has no answer column, so that each row is a yes.
	Edges bool
	// Blank counts the rows left out for an empty answer, and Unknown those left out by Index.SkipUnknown.
	Blank, Unknown int
	// Loops counts the rows left out for naming one item twice.
	Loops int
}

// MarkAsReview makes every answer the reviewer's.
func (a *Answers) MarkAsReview() {
	for i := range a.List {
		a.List[i].IsReview = true
	}
	for i := range a.Sets {
		a.Sets[i].IsReview = true
	}
}

// answerReader holds what the readers of every form of answers share.
type answerReader struct {
	*Answers
	path            string
	options         table.Options
	items, labelers *Index
	// clauses go into the summary of what was read.
	clauses []string
	// singleItemCount counts the rows left out for being alone in their question.
	singleItemCount int
}

// ReadAnswers reads `a,b,answer[,labeler]`, `a,b,shared`, a list of edges `a,b`, the table of SetWriter or the
// JSON Lines of LedgerWriter.
func ReadAnswers(path string, options table.Options, items *Index) (*Answers, error) {
	r := &answerReader{Answers: &Answers{}, path: path, options: options, items: items, labelers: OpenIndex()}
	rows, read, err := r.open()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return nil, err
	}
	r.Labelers = r.labelers.IDs
	options.Report(rows.Summarize(r.describe()...))
	return r.Answers, nil
}

// open returns the file's rows, and the function that reads their form.
func (r *answerReader) open() (*table.Reader, func(*table.Reader) error, error) {
	file, err := table.Load(r.path)
	if err != nil {
		return nil, nil, err
	}
	rows, err := file.Open(r.options, answerLayout)
	if err != nil {
		// The header of a set table may have none of answerLayout's names.
		setRows, setErr := file.Open(r.options, setTableLayout)
		if setErr == nil && isSetTable(setRows) {
			return setRows, r.readSetTable, nil
		} else if setErr == nil {
			setRows.Close()
		}
		return nil, nil, err
	}
	layout, read := setTableLayout, r.readSetTable
	if isLedgerExport(rows) {
		layout, read = ledgerLayout, r.readLedgerExport
	} else if !isSetTable(rows) {
		return rows, r.readPairTable, nil
	}
	rows.Close()
	rows, err = file.Open(r.options, layout)
	return rows, read, err
}

func (r *answerReader) readPairTable(rows *table.Reader) error {
	columns, err := findAnswerColumns(rows, r.options)
	if err != nil {
		return err
	}
	columns.hasFloatIDs, r.Edges = findFloatIDs(rows, columns, r.items), columns.isEdgeList()
	if columns.labeler < 0 {
		r.labelers.Number("")
	}
	if info, err := os.Stat(r.path); err == nil {
		// Growing the list from nothing would take a third of the time.
		r.List = make([]answer.Answer, 0, min(info.Size()/7, 1<<22))
	}
	for rows.Next() {
		for _, column := range columns.unread {
			if name, cell := rows.Columns[column], rows.Row()[column]; mayMeanNo(cell) {
				return rows.Errorf("%q holds %.40q, but every row counts as a yes, since no column is named answer: "+
					"give %s %q if that column holds yes and no, or else keep only the matching rows and give %s %q",
					name, cell, r.options.Flag("rename"), name+"=answer", r.options.Flag("ignore"), name)
			}
		}
		if err := r.addPair(rows.Row(), &columns, false); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	r.clauses = []string{fmt.Sprintf("ids from %q and %q", rows.Columns[columns.a], rows.Columns[columns.b])}
	if r.Edges {
		r.clauses = append(r.clauses, "no answer column, so each row is a yes")
	}
	if columns.hasFloatIDs != [2]bool{} {
		r.clauses = append(r.clauses, "ids such as 2.0 are read as 2")
	}
	return rows.Err()
}

// describe returns the clauses for the summary of what was read.
func (r *answerReader) describe() []string {
	clauses := r.clauses
	if len(r.Sets)+len(r.Constraints) > 0 {
		clauses = append(clauses, printable.FormatCount(len(r.Sets), "set")+", "+printable.FormatCount(len(r.List), "pair"))
	}
	if len(r.Constraints) > 0 {
		clauses = append(clauses, printable.FormatCount(len(r.Constraints), "constraint"))
	}
	if r.items.isGrowable {
		clauses = append(clauses, describeNearDuplicates("items", r.items.IDs)...)
	}
	addSkipped := func(rowCount int, reason string) {
		if rowCount > 0 {
			clauses = append(clauses, "skipped "+printable.FormatCount(rowCount, "row")+" "+reason)
		}
	}
	addSkipped(r.Blank, "with no answer")
	addSkipped(r.Unknown, "on unknown items")
	addSkipped(r.Loops, "with the same item twice")
	addSkipped(r.singleItemCount, "with no other item in the question")
	return clauses
}

// resolveID returns an item's number. isKnown is false, with no error, for an item that Index.SkipUnknown leaves out.
func (r *answerReader) resolveID(id string) (item int32, isKnown bool, err error) {
	if id == "" {
		return 0, false, errors.New("an item's id is empty")
	}
	switch item, isKnown = r.items.Resolve(id); {
	case isKnown:
	case r.items.isGrowable:
		err = errTooManyItems
	case r.items.SkipUnknown:
		r.Unknown++
	default:
		err = fmt.Errorf("no item has the id %.60q", id)
	}
	return item, isKnown, err
}

// getCell returns "" for the column -1.
func getCell(row []string, column int) string {
	if column < 0 {
		return ""
	}
	return row[column]
}

func (r *answerReader) addPair(row []string, columns *answerColumns, isReview bool) error {
	vote, err := answer.Answer{Verdict: answer.Yes, IsReview: isReview}, error(nil)
	switch {
	case getCell(row, columns.shared) != "":
		vote.Verdict = answer.Count
		vote.Shared, err = parseCount(row[columns.shared])
	case getCell(row, columns.verdict) != "":
		vote.Verdict, err = ParseVerdict(row[columns.verdict])
	case !r.Edges:
		r.Blank++
		return nil
	}
	if err != nil {
		return err
	}
	for side, id := range [2]string{getCell(row, columns.a), getCell(row, columns.b)} {
		if id == "" {
			return fmt.Errorf("the row names no item under %c", "ab"[side])
		}
		if columns.hasFloatIDs[side] && isIntegerAsFloat(id) {
			id = strings.TrimSuffix(id, floatSuffix)
		}
		item, isKnown, err := r.resolveID(id)
		if !isKnown {
			return err
		}
		vote.A, vote.B = vote.B, item
	}
	if vote.A == vote.B {
		r.Loops++
		return nil // A graph's loop says nothing, though it does bring its item.
	}
	if columns.labeler >= 0 {
		vote.Labeler, _ = r.labelers.Number(row[columns.labeler])
	}
	r.List = append(r.List, vote)
	return nil
}

var verdicts = map[string]answer.Verdict{
	"yes": answer.Yes, "y": answer.Yes, "1": answer.Yes, "1.0": answer.Yes, "true": answer.Yes,
	"no": answer.No, "n": answer.No, "0": answer.No, "0.0": answer.No, "false": answer.No,
	"unsure": answer.Unsure, "?": answer.Unsure,
}

// ParseVerdict reads yes, no or unsure as people type them.
func ParseVerdict(word string) (answer.Verdict, error) {
	verdict, ok := verdicts[word]
	if !ok {
		verdict, ok = verdicts[strings.TrimRight(strings.ToLower(width.Fold.String(word)), ".!")]
	}
	if !ok {
		return 0, fmt.Errorf("the answer %.40q is not yes, no or unsure (or 1, 0, true, false); counts go in a column named shared", word)
	}
	return verdict, nil
}

var negativeWord = regexp.MustCompile(`^(?i)(f|no[nt]?([ _-].*|match.*|dup.*)?|diff.*|distinct|(mis|un)match.*|reject.*|negative)$`)

// mayMeanNo reports whether a cell is a negative word, or a score that is nearer to 0 than to 1.
func mayMeanNo(cell string) bool {
	number, isPercentage := strings.CutSuffix(strings.Replace(cell, ",", ".", 1), "%")
	if score, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil {
		return score < 0.5 || isPercentage && score < 50
	}
	verdict, ok := verdicts[strings.ToLower(cell)]
	return ok && verdict != answer.Yes || negativeWord.MatchString(cell)
}

func parseCount(text string) (uint16, error) {
	count, err := strconv.ParseFloat(width.Fold.String(text), 64)
	if err != nil || count != math.Trunc(count) || count < 0 || count > math.MaxUint16 {
		return 0, fmt.Errorf("%.40q is not a count of shared clusters", text)
	}
	return uint16(count), nil
}
