package client

import (
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
)

// PutItems creates a run, or brings its items up to date. It fills in the header's columns.
func (c Client) PutItems(ctx context.Context, header *oraclev1.ItemsHeader, items *files.Items) (*oraclev1.PutItemsResponse, error) {
	header.Columns, header.RowNumberIds = items.Columns, items.Numbered
	stream, err := c.Oracle.PutItems(ctx)
	if err != nil {
		return nil, err
	}
	build := func(i int) *oraclev1.Item {
		item := &oraclev1.Item{Id: items.IDs[i], Values: items.Values(i)}
		if items.Digests != nil {
			item.Digest = items.Digests[i]
		}
		return item
	}
	err = rpc.SendBatches(len(items.IDs), build, func(batch []*oraclev1.Item) error {
		request := &oraclev1.PutItemsRequest{Header: header, Items: batch}
		header = nil
		return stream.Send(request)
	})
	if len(items.IDs) == 0 {
		err = stream.Send(&oraclev1.PutItemsRequest{Header: header})
	}
	return settle(err, stream.CloseAndRecv)
}

// Items returns a run's items in the user's order.
func (c Client) Items(ctx context.Context, run string, view oraclev1.ItemView) (*files.Items, error) {
	items := &files.Items{}
	return items, c.eachItemBatch(ctx, run, view, func(batch *oraclev1.ListItemsResponse) {
		if batch.GetLedger() != nil {
			items.Numbered = batch.GetLedger().GetRowNumberIds()
			items.Columns, items.Cells = batch.GetColumns(), make([][]string, len(batch.GetColumns()))
		}
		for _, item := range batch.GetItems() {
			items.IDs = append(items.IDs, item.GetId())
			for column, value := range item.GetValues() {
				items.Cells[column] = append(items.Cells[column], value)
			}
		}
	})
}

func (c Client) eachItemBatch(ctx context.Context, run string, view oraclev1.ItemView, visit func(*oraclev1.ListItemsResponse)) error {
	stream, err := c.Oracle.ListItems(ctx, &oraclev1.ListItemsRequest{Run: run, View: view})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(batch *oraclev1.ListItemsResponse) error {
		visit(batch)
		return nil
	})
}
