// Package catalog keeps a run's items in memory, at a few words an item beyond their text.
package catalog

import (
	"strings"
	"sync"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// Catalog holds items by index. Once filled, it is safe for concurrent use.
type Catalog struct {
	// Columns names each item's values.
	Columns []string
	// Order holds the items' indices in the order added.
	Order []int32
	// Largest bounds the bytes of one item as a labeler gets it.
	Largest int

	// text holds each item's id and values end to end, and cuts the places between them.
	text strings.Builder
	cuts []int
	// rows holds each index's place in Order, plus one.
	rows []int32

	indexOnce sync.Once
	indices   map[string]int32
}

// New returns an empty catalog for a ledger's items.
func New(ledger *oraclev1.Ledger, columns []string) *Catalog {
	items := int(ledger.GetItems())
	return &Catalog{
		Columns: columns,
		Order:   make([]int32, 0, items),
		cuts:    make([]int, 1, 1+items*(1+len(columns))),
		rows:    make([]int32, ledger.GetIndexLimit()),
	}
}

// Add takes items as the oracle lists them.
func (c *Catalog) Add(items []*oraclev1.Item) {
	const framing = 16
	names := len(strings.Join(c.Columns, "")) + framing*(1+len(c.Columns))
	for _, item := range items {
		start := c.text.Len()
		c.addText(item.GetId())
		for _, value := range item.GetValues() {
			c.addText(value)
		}
		c.Order = append(c.Order, item.GetIndex())
		c.rows[item.GetIndex()] = int32(len(c.Order))
		c.Largest = max(c.Largest, c.text.Len()-start+names)
	}
}

func (c *Catalog) addText(text string) {
	c.text.WriteString(text)
	c.cuts = append(c.cuts, c.text.Len())
}

// Has reports whether a present item has the index.
func (c *Catalog) Has(index int32) bool {
	return index >= 0 && int(index) < len(c.rows) && c.rows[index] > 0
}

func (c *Catalog) field(index int32, field int) string {
	cut := int(c.rows[index]-1)*(1+len(c.Columns)) + field
	return c.text.String()[c.cuts[cut]:c.cuts[cut+1]]
}

// ID is the id of an item, or empty if it is not present.
func (c *Catalog) ID(index int32) string {
	if !c.Has(index) {
		return ""
	}
	return c.field(index, 0)
}

// Values are those of a present item.
func (c *Catalog) Values(index int32) []string {
	values := make([]string, len(c.Columns))
	for i := range values {
		values[i] = c.field(index, 1+i)
	}
	return values
}

// Index finds an item by its id.
func (c *Catalog) Index(id string) (int32, bool) {
	c.indexOnce.Do(func() {
		c.indices = make(map[string]int32, len(c.Order))
		for _, index := range c.Order {
			c.indices[c.ID(index)] = index
		}
	})
	index, ok := c.indices[id]
	return index, ok
}

// FindIndex is Index with an error for the user.
func (c *Catalog) FindIndex(id string) (int32, error) {
	index, ok := c.Index(id)
	if !ok {
		return 0, rpc.Invalid("the run has no item with the id %.80q", id)
	}
	return index, nil
}

// Message is a present item as a labeler gets it.
func (c *Catalog) Message(index int32) *labelerv1.Item {
	return ItemMessage(c.ID(index), c.Columns, c.Values(index))
}

// ItemMessage names an item's values.
func ItemMessage(id string, columns, values []string) *labelerv1.Item {
	fields := make(map[string]string, len(values))
	for i, value := range values {
		fields[columns[i]] = value
	}
	return &labelerv1.Item{Id: id, Fields: fields}
}
