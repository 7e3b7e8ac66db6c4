package items

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/store"
)

const (
	maxItemBytes = 4 << 20
	// spillBlocks bounds the memory of an upload: so many blocks are written out at a time.
	spillBlocks = 64
)

// Upload is a run's next set of items. Its blocks go to a series of their own, which counts for nothing until the head
// that Finish returns is written.
type Upload struct {
	to           *store.Writer
	before, head store.Head
	header       *oraclev1.ItemsHeader
	*matcher
	// Added and Removed count items.
	Added, Removed int32
	// order holds the indices in the order that they had, and isReordered says that these items have another.
	order       []int32
	isReordered bool

	batch      oraclev1.ListItemsResponse
	batchBytes int
	blocks     []store.Block
}

// Begin starts an upload. before has no Ledger if the run is new.
func Begin(ctx context.Context, to *store.Writer, before store.Head, header *oraclev1.ItemsHeader) (*Upload, error) {
	head, err := nextHead(before, header)
	if err != nil {
		return nil, err
	}
	if err := headerConflict(before, head); err != nil && before.Logged > 0 {
		return nil, err
	}
	u := &Upload{to: to, before: before, head: head, header: header}
	if u.matcher, err = newMatcher(ctx, to.Store, before, head); err != nil {
		return nil, err
	}
	if header.GetRequireSameContent() {
		u.retainedContents = map[contentHash]struct{}{}
	}
	return u, Scan(ctx, to.Store, before, oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED, func(batch []*oraclev1.Item) error {
		for _, item := range batch {
			u.order = append(u.order, item.GetIndex())
			u.recordPrevious(item)
		}
		if header.GetAppend() {
			return u.Add(ctx, batch)
		}
		return nil
	})
}

// Add takes the next items.
func (u *Upload) Add(ctx context.Context, batch []*oraclev1.Item) error {
	for _, item := range batch {
		if u.head.GetRowNumberIds() && item.GetId() == "" {
			item.Id = strconv.Itoa(int(u.head.Items) + 1)
		}
		size, err := u.check(item)
		if err != nil {
			return err
		}
		if err := u.assignIndex(item); err != nil {
			return err
		}
		u.head.Items++
		u.batch.Items, u.batchBytes = append(u.batch.Items, item), u.batchBytes+size
		if u.batchBytes < store.BlockBytes {
			continue
		}
		if err := u.seal(); err != nil {
			return err
		}
		if len(u.blocks) == spillBlocks {
			if err := u.to.Apply(ctx, store.Change{Blocks: u.blocks}); err != nil {
				return err
			}
			u.blocks = nil
		}
	}
	return nil
}

func (u *Upload) check(item *oraclev1.Item) (size int, err error) {
	const framing = 4
	size, longest := 4*framing+len(item.GetId())+len(item.GetDigest()), max(len(item.GetId()), len(item.GetDigest()))
	for _, value := range item.GetValues() {
		size, longest = size+framing+len(value), max(longest, len(value))
	}
	switch row := u.head.Items + 1; {
	case row > files.MaxItems:
		return 0, rpc.Invalid("there are more items than the limit of %d", files.MaxItems)
	case item.GetId() == "":
		return 0, rpc.Invalid("item %d has no id: give every item one", row)
	case len(item.GetValues()) != len(u.head.GetColumns()):
		return 0, rpc.Invalid("item %d has %d values for %d columns", row, len(item.GetValues()), len(u.head.GetColumns()))
	case longest > table.MaxFieldBytes:
		return 0, rpc.Invalid("item %d is past the limit of %d KiB a field", row, table.MaxFieldBytes>>10)
	case size > maxItemBytes:
		return 0, rpc.Invalid("item %d is past the limit of %d MiB an item", row, maxItemBytes>>20)
	}
	return size, nil
}

// assignIndex gives an item the index that it had before, or the next one.
func (u *Upload) assignIndex(item *oraclev1.Item) error {
	index, isRepeated := u.match(item)
	switch {
	case isRepeated:
		return rpc.Invalid("item %d repeats the id %.80q: give each item its own", u.head.Items+1, item.GetId())
	case index == question.IndexLimit:
		return rpc.Invalid("run %q has had more items than the limit of %d, removed ones included: start another", u.to.Run, question.IndexLimit)
	case !u.wasPresent.Has(index):
		u.Added++
	}
	u.isReordered = u.isReordered || int(u.head.Items) >= len(u.order) || u.order[u.head.Items] != index
	item.Index = index
	return nil
}

func (u *Upload) seal() error {
	entries := int64(len(u.batch.Items))
	if entries == 0 {
		return nil
	}
	data, err := proto.Marshal(&u.batch)
	u.blocks = append(u.blocks, store.Block{Series: itemsSeries(u.head), Position: int64(u.head.Items) - entries, Entries: entries, Data: data})
	u.batch.Items, u.batchBytes = nil, 0
	return err
}

// Finish returns the change that makes the upload the run's items. Its head has the counts of answers from Begin.
func (u *Upload) Finish(ctx context.Context) (store.Change, error) {
	if u.head.Items == 0 {
		return store.Change{}, rpc.Invalid("there are no items")
	}
	u.Removed = u.before.GetItems() + u.Added - u.head.Items
	u.head.IndexLimit = int32(len(u.roster))
	if err := u.seal(); err != nil {
		return store.Change{}, err
	}
	removedIDs, err := u.encodeRemovedIDs(ctx)
	if err != nil {
		return store.Change{}, err
	}
	// Before the first answer it is not recorded which columns were shown, and so embedded.
	stale := u.Edited
	if u.before.Logged == 0 {
		stale = u.changed
	}
	vectors, err := removeVectors(ctx, u.to.Store, u.before, stale)
	change := Sweep(u.head)
	change.Blocks, change.Head = slices.Concat(u.blocks, encodeRoster(rosterSeries(u.head), u.finishRoster()), removedIDs, vectors), u.head
	return change, err
}

// Sweep is the change that deletes the blocks of every upload but the head's own.
func Sweep(head store.Head) store.Change {
	return store.Change{Drop: []string{itemsPrefix, rosterPrefix}, Keep: [2]string{itemsSeries(head), rosterSeries(head)}}
}

// CheckInput says why the run's answers, if it has any, are not about the finished upload's items or question.
func (u *Upload) CheckInput() error {
	switch err := headerConflict(u.before, u.head); {
	case err != nil:
		return err
	case u.head.Items == u.head.IndexLimit-u.before.GetIndexLimit():
		return rpc.Conflict("none of these items is in run %q, which has answers: give it its own items, "+anotherRun, u.to.Run)
	case u.header.GetRequireSameContent() && len(u.retainedContents) <= max(1, int(min(u.before.GetItems(), u.head.Items))/2):
		return rpc.Conflict("run %q holds the answers for %s, and nothing shows that these are the same items: "+
			"if they are, continue it with --run %q, "+anotherRun, u.to.Run, cmp.Or(u.before.GetInput().GetAbsolute(), "a pipe"), u.to.Run)
	default:
		return nil
	}
}

// CheckEdits refuses to withdraw the answers on the Edited items, unless the header allows it.
func (u *Upload) CheckEdits(answerCount int64) error {
	if answerCount == 0 || u.header.GetWithdrawEdited() {
		return nil
	}
	examples := strings.Join(u.editExamples, ", ")
	if len(u.Edited) > len(u.editExamples) {
		examples += ", ..."
	}
	return rpc.Conflict("a shown value has changed in %d of the items of run %q (%s): add --withdraw-edited to set aside the answers "+
		"on them (%d) and keep the rest, undo the edits, "+anotherRun, len(u.Edited), u.to.Run, examples, answerCount)
}

// Differs reports whether the finished upload changes anything but the input's paths.
func (u *Upload) Differs() bool {
	return u.isReordered || u.Removed > 0 || len(u.changed) > 0 || headerConflict(u.before, u.head) != nil ||
		!slices.Equal(u.before.GetShow(), u.head.GetShow()) || !slices.Equal(u.before.GetColumns(), u.head.GetColumns())
}
