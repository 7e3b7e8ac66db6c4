package items

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/oracle/store"
)

// DefaultQuestion is asked when the user gives none.
const DefaultQuestion = "Do these two belong to a common group?"

const (
	maxColumns     = 1 << 14
	maxHeaderBytes = 1 << 20
	anotherRun     = "or start afresh under another --run name"
)

// nextHead is the head that an upload leads to, but for its counts. before has no Ledger if the run is new.
func nextHead(before store.Head, header *oraclev1.ItemsHeader) (store.Head, error) {
	head := before.Clone()
	if before.Ledger == nil {
		head.Ledger = &oraclev1.Ledger{
			Run: header.GetRun(), RunId: rand.Text(), InMemory: header.GetInMemory(), CreateTime: timestamppb.Now(),
			Caps: &oraclev1.Caps{}, Spent: &oraclev1.Spending{},
		}
	}
	head.ItemsVersion, head.Items = rand.Text(), 0
	head.Question = cmp.Or(strings.TrimSpace(header.GetQuestion()), head.GetQuestion(), DefaultQuestion)
	head.Columns, head.RowNumberIds = header.GetColumns(), header.GetRowNumberIds()
	head.Input = cmp.Or(header.GetInput(), head.GetInput())
	if head.FormerlyShown = nil; before.Logged > 0 {
		head.FormerlyShown = listSeenColumns(before)
	}
	if len(header.GetShow()) > 0 {
		head.Show = header.GetShow()
	}

	switch columns := head.GetColumns(); {
	case len(head.GetQuestion()) > table.MaxFieldBytes:
		return head, rpc.Invalid("the question is longer than the limit of %d KiB", table.MaxFieldBytes>>10)
	case len(columns) > maxColumns || len(strings.Join(columns, "")) > maxHeaderBytes:
		return head, rpc.Invalid("the columns are past the limit of %d, or of %d KiB for their names", maxColumns, maxHeaderBytes>>10)
	case repeats(columns) || repeats(head.GetShow()):
		return head, rpc.Invalid("a column is named twice: give each its own name, and show it once")
	case header.GetAppend() && before.Ledger != nil && (!slices.Equal(columns, before.GetColumns()) || head.GetRowNumberIds() != before.GetRowNumberIds()):
		return head, rpc.Invalid("items to append need the run's own columns, %q, and its kind of ids", before.GetColumns())
	}
	for _, name := range head.GetShow() {
		if !slices.Contains(head.GetColumns(), name) {
			return head, rpc.Invalid("the column %q is to be shown, but the items have only %.200q: name some of those with --show",
				name, strings.Join(head.GetColumns(), ","))
		}
	}
	return head, nil
}

// listSeenColumns returns, sorted, the columns whose values a run's answers may depend on.
func listSeenColumns(head store.Head) []string {
	columns := slices.Concat(head.GetFormerlyShown(), Columns(head, oraclev1.ItemView_ITEM_VIEW_SHOWN))
	slices.Sort(columns)
	return slices.Compact(columns)
}

func repeats(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

// headerConflict says why a run's answers would not hold under a new head, if they would not.
func headerConflict(before, after store.Head) error {
	switch {
	case before.Ledger == nil:
		return nil
	case before.GetQuestion() != after.GetQuestion():
		return rpc.Conflict("the answers of run %q are to another question, %.200q: keep that question, "+anotherRun,
			before.GetRun(), before.GetQuestion())
	case before.GetRowNumberIds() && !after.GetRowNumberIds():
		return rpc.Conflict("the items of run %q had no ids when they were answered: leave the ids out, "+anotherRun, before.GetRun())
	case !before.GetRowNumberIds() && after.GetRowNumberIds():
		return rpc.Conflict("the items of run %q had ids when they were answered: name their column with --id, "+anotherRun, before.GetRun())
	default:
		return nil
	}
}
