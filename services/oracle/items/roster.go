package items

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/store"
)

// key is a hash of what an item is known by: its id, or else its content and which copy of that content it is.
type key [16]byte

type contentHash [8]byte

// entry is what is remembered of an index, even after its item is removed, so that the item can come back to its answers.
type entry struct {
	key key
	// content covers every column while the item is present. At its removal it is reduced to the columns that labelers saw.
	content contentHash
	present bool
}

const entryBytes = len(key{}) + len(entry{}.content) + 1

func hashOf(text []byte) key {
	sum := sha256.Sum256(text)
	return key(sum[:])
}

// contentHasher hashes some of an item's columns, whatever their order, and ignores those that the item leaves empty.
type contentHasher struct {
	columns []string
	// included holds indices into columns, by name.
	included []int
	buffer   []byte
}

// newContentHasher includes those of the columns that are in sortedNames.
func newContentHasher(columns, sortedNames []string) *contentHasher {
	h := &contentHasher{columns: columns}
	for index, name := range columns {
		if _, isIncluded := slices.BinarySearch(sortedNames, name); isIncluded {
			h.included = append(h.included, index)
		}
	}
	slices.SortFunc(h.included, func(a, b int) int { return cmp.Compare(columns[a], columns[b]) })
	return h
}

func (h *contentHasher) includesAll() bool { return len(h.included) == len(h.columns) }

func (h *contentHasher) hash(item *oraclev1.Item) key {
	h.buffer = h.buffer[:0]
	appendField := func(text string) { h.buffer = append(binary.AppendUvarint(h.buffer, uint64(len(text))), text...) }
	appendField(string(item.GetDigest()))
	for _, column := range h.included {
		if value := item.GetValues()[column]; value != "" {
			appendField(h.columns[column])
			appendField(value)
		}
	}
	return hashOf(h.buffer)
}

func encodeRoster(series string, roster []entry) []store.Block {
	var blocks []store.Block
	var position int64
	for part := range slices.Chunk(roster, store.BlockBytes/entryBytes) {
		data := make([]byte, 0, len(part)*entryBytes)
		for _, e := range part {
			data = append(append(append(data, e.key[:]...), e.content[:]...), 0)
			if e.present {
				data[len(data)-1] = 1
			}
		}
		blocks = append(blocks, store.Block{Series: series, Position: position, Entries: int64(len(part)), Data: data})
		position += int64(len(part))
	}
	return blocks
}

func scanRoster(ctx context.Context, from *store.Store, head store.Head, visit func(entry)) error {
	return from.Scan(ctx, head, rosterSeries(head), int64(head.GetIndexLimit()), func(block store.Block) error {
		if int64(len(block.Data)) != block.Entries*int64(entryBytes) {
			return from.Damaged(errors.New("a block of the roster has the wrong length"))
		}
		for data := range slices.Chunk(block.Data, entryBytes) {
			visit(entry{key(data), contentHash(data[len(key{}):]), data[entryBytes-1] == 1})
		}
		return nil
	})
}

// Present says, by index, whether an item is in the run now.
type Present []bool

// Has reports whether a present item has the index.
func (p Present) Has(index int32) bool { return index >= 0 && int(index) < len(p) && p[index] }

// ReadPresent finds which indices are in use.
func ReadPresent(ctx context.Context, from *store.Store, head store.Head) (Present, error) {
	if head.GetItems() == head.GetIndexLimit() {
		return slices.Repeat(Present{true}, int(head.GetItems())), nil
	}
	present := make(Present, 0, head.GetIndexLimit())
	err := scanRoster(ctx, from, head, func(e entry) { present = append(present, e.present) })
	return present, err
}
