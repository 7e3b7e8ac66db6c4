package ledger

import (
	"context"
	"encoding/binary"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/services/oracle/store"
)

// entryTag is the type of an entry in the series of sets or of constraints. The values are stored.
type entryTag uint64

const (
	// setTag has an IndexSet, whose number is the count of earlier ones.
	setTag entryTag = 1
	// setAnswerTag has a SetAnswer without its set.
	setAnswerTag entryTag = 2
	// setWithdrawalTag has the index of an answer as its argument.
	setWithdrawalTag entryTag = 3
	// constraintTag has a Constraint.
	constraintTag entryTag = 4
	// constraintWithdrawalTag withdraws the last active constraint.
	constraintWithdrawalTag entryTag = 5
)

// taggedEntry is stored as three unsigned varints (the tag, the argument and the length of message), then message.
type taggedEntry struct {
	tag      entryTag
	argument uint64
	message  []byte
}

// appendTagged adds an entry at a position. message may be nil.
func (t *tail) appendTagged(series func(store.Head) string, head store.Head, position int64, tag entryTag, argument int, message proto.Message) {
	data, _ := proto.Marshal(message) // Its strings came through gRPC, so they are valid UTF-8.
	t.append(series, head, position, uint64(tag), uint64(argument), uint64(len(data)))
	block := &(*t)[len(*t)-1]
	block.Data = append(block.Data, data...)
}

// scanTagged passes on the first length entries of a series. An error from visit means that the store is damaged.
func scanTagged(ctx context.Context, from *store.Store, head store.Head, series string, length int64, visit func(taggedEntry) error) error {
	return from.Scan(ctx, head, series, length, func(block store.Block) error {
		data := block.Data
		for range min(block.Entries, length-block.Position) {
			var header [3]uint64
			for i := range header {
				var size int
				if header[i], size = binary.Uvarint(data); size <= 0 {
					return from.Damaged(errBadBlock)
				}
				data = data[size:]
			}
			if header[2] > uint64(len(data)) {
				return from.Damaged(errBadBlock)
			}
			if err := visit(taggedEntry{entryTag(header[0]), header[1], data[:header[2]]}); err != nil {
				return from.Damaged(err)
			}
			data = data[header[2]:]
		}
		return nil
	})
}
