// Package input turns a run's items, vectors and answers, as they travel, into what an algorithm takes.
package input

import (
	"cmp"
	"context"
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// Items are a run's items by position, which is how algorithms number them. Positions follow from the ids alone,
// so the order of the rows in a file changes nothing.
type Items struct {
	IDs []string
	// Indices holds the oracle's lasting number for each item.
	Indices []int32
	// Listing holds the positions in the order in which the user gave the items.
	Listing []int32
	Columns []string
	// Cells holds the items' text, by column and then by position.
	Cells [][]string

	positions []int32
}

// Position is the position of the item with the given index, or -1 if there is none.
func (it *Items) Position(index int32) int32 {
	if index < 0 || int(index) >= len(it.positions) {
		return -1
	}
	return it.positions[index]
}

// ListItems reads a run's present items, and the ledger as of that moment.
func ListItems(ctx context.Context, oracle oraclev1.OracleServiceClient, run string) (*Items, *oraclev1.Ledger, error) {
	stream, err := oracle.ListItems(ctx, &oraclev1.ListItemsRequest{Run: run})
	if err != nil {
		return nil, nil, err
	}
	var ledger *oraclev1.Ledger
	items := new(Items)
	err = rpc.Each(stream, func(batch *oraclev1.ListItemsResponse) error {
		if ledger == nil {
			ledger, items.Columns = batch.GetLedger(), batch.GetColumns()
			items.Cells = make([][]string, len(items.Columns))
		}
		for _, item := range batch.GetItems() {
			items.IDs = append(items.IDs, item.GetId())
			items.Indices = append(items.Indices, item.GetIndex())
			for column, value := range item.GetValues() {
				items.Cells[column] = append(items.Cells[column], value)
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	items.arrange(ledger.GetRowNumberIds())
	return items, ledger, nil
}

// CompareIDs is the order of positions. Comparing lengths first puts numbers in their natural order.
func CompareIDs(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return cmp.Compare(a, b)
}

// arrange moves the items from the user's order to their positions. Where ids are only row numbers, content decides.
func (it *Items) arrange(byContent bool) {
	rows := count(len(it.IDs))
	slices.SortFunc(rows, func(a, b int32) int {
		if !byContent {
			return CompareIDs(it.IDs[a], it.IDs[b])
		}
		for _, cells := range it.Cells {
			if order := cmp.Compare(cells[a], cells[b]); order != 0 {
				return order
			}
		}
		return cmp.Compare(it.Indices[a], it.Indices[b])
	})
	it.IDs, it.Indices = pick(it.IDs, rows), pick(it.Indices, rows)
	for column, cells := range it.Cells {
		it.Cells[column] = pick(cells, rows)
	}
	it.Listing, it.positions = Invert(rows), Invert(it.Indices)
}

func count(length int) []int32 {
	numbers := make([]int32, length)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

func pick[T any](values []T, places []int32) []T {
	picked := make([]T, len(places))
	for i, place := range places {
		picked[i] = values[place]
	}
	return picked
}

// Invert returns the place of each number among distinct numbers, or -1 for one that is absent.
func Invert(numbers []int32) []int32 {
	if len(numbers) == 0 {
		return nil
	}
	places := slices.Repeat([]int32{-1}, int(slices.Max(numbers))+1)
	for place, number := range numbers {
		places[number] = int32(place)
	}
	return places
}
