// Package items stores a run's items and vectors. Each item keeps one index for good, whatever is added, removed or
// reordered around it, so that answers can name items by index.
package items

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/store"
)

const (
	itemsPrefix  = "items/"
	rosterPrefix = "roster/"
)

func itemsSeries(head store.Head) string  { return itemsPrefix + head.ItemsVersion }
func rosterSeries(head store.Head) string { return rosterPrefix + head.ItemsVersion }

// Columns names the values that a view has.
func Columns(head store.Head, view oraclev1.ItemView) []string {
	switch {
	case view == oraclev1.ItemView_ITEM_VIEW_IDS:
		return nil
	case view == oraclev1.ItemView_ITEM_VIEW_SHOWN && len(head.GetShow()) > 0:
		return head.GetShow()
	default:
		return head.GetColumns()
	}
}

// Scan passes on the present items in the user's order, in batches that fit a message.
func Scan(ctx context.Context, from *store.Store, head store.Head, view oraclev1.ItemView, visit func([]*oraclev1.Item) error) error {
	var places []int
	for _, name := range Columns(head, view) {
		places = append(places, slices.Index(head.GetColumns(), name))
	}
	return from.Scan(ctx, head, itemsSeries(head), int64(head.GetItems()), func(block store.Block) error {
		var batch oraclev1.ListItemsResponse
		if err := proto.Unmarshal(block.Data, &batch); err != nil {
			return from.Damaged(err)
		}
		if view != oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED {
			for _, item := range batch.GetItems() {
				values := make([]string, len(places))
				for i, place := range places {
					values[i] = item.GetValues()[place]
				}
				item.Values, item.Digest = values, nil
			}
		}
		return visit(batch.GetItems())
	})
}

// Load reads the present items into memory.
func Load(ctx context.Context, from *store.Store, head store.Head, view oraclev1.ItemView) (*catalog.Catalog, error) {
	all := catalog.New(head.Ledger, Columns(head, view))
	return all, Scan(ctx, from, head, view, func(batch []*oraclev1.Item) error {
		all.Add(batch)
		return nil
	})
}
