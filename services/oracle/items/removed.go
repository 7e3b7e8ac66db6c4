package items

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/store"
)

// removedIDsSeries holds the id and index of every item that has been removed, so that its answers can be exported.
const removedIDsSeries = "removed-ids"

func (u *Upload) encodeRemovedIDs(ctx context.Context) (blocks []store.Block, err error) {
	if u.Removed == 0 || u.before.GetRowNumberIds() {
		return nil, nil
	}
	position, err := u.to.Length(ctx, u.to.Run, removedIDsSeries)
	if err != nil {
		return nil, err
	}
	err = Scan(ctx, u.to.Store, u.before, oraclev1.ItemView_ITEM_VIEW_IDS, func(batch []*oraclev1.Item) error {
		batch = slices.DeleteFunc(batch, func(item *oraclev1.Item) bool { return !u.isRemoved(item.GetIndex()) })
		if len(batch) == 0 {
			return nil
		}
		data, err := proto.Marshal(&oraclev1.ListItemsResponse{Items: batch})
		blocks = append(blocks, store.Block{Series: removedIDsSeries, Position: position, Entries: int64(len(batch)), Data: data})
		position += int64(len(batch))
		return err
	})
	return blocks, err
}

// RemovedIDs names removed items by index.
type RemovedIDs map[int32]string

// Get makes up an id for an item that had none, or that was removed before ids were kept.
func (r RemovedIDs) Get(index int32) string { return cmp.Or(r[index], fmt.Sprint("removed-", index)) }

// ReadRemovedIDs may include items that have since come back.
func ReadRemovedIDs(ctx context.Context, from *store.Store, head store.Head) (RemovedIDs, error) {
	var stored oraclev1.ListItemsResponse
	err := from.ReadMessage(ctx, head, removedIDsSeries, &stored)
	ids := RemovedIDs{}
	for _, item := range stored.GetItems() {
		ids[item.GetIndex()] = item.GetId()
	}
	return ids, err
}
