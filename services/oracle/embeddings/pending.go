package embeddings

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/oracle/labeler"
)

// maxTextBytes keeps a text within the 8,192 tokens that OpenAI's models take, since a token is at least a byte.
const maxTextBytes = 8000

// Pending is the distinct texts of a run's items that a model has not embedded yet.
type Pending struct {
	// Source names the model's vectors for the run's shown columns.
	Source string

	oracle      oraclev1.OracleServiceClient
	run         string
	texts       []string
	itemsByText map[string][]*oraclev1.Item
}

// ListPending buys nothing.
func ListPending(ctx context.Context, oracle oraclev1.OracleServiceClient, run, modelName string) (*Pending, error) {
	var columns []string
	var items []*oraclev1.Item
	err := vectors.ListItems(ctx, oracle, run, oraclev1.ItemView_ITEM_VIEW_SHOWN, func(batch *oraclev1.ListItemsResponse) {
		columns, items = append(columns, batch.Columns...), append(items, batch.Items...)
	})
	if err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		return nil, rpc.Invalid("--embed needs text, but the items have only ids")
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(columns))))
	p := &Pending{Source: fmt.Sprintf("model %s %x", modelName, digest[:8]), oracle: oracle, run: run, itemsByText: map[string][]*oraclev1.Item{}}
	isStored, err := p.listStoredIndices(ctx)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		if !isStored[item.Index] {
			text := formatText(columns, item.Values)
			if p.itemsByText[text] == nil {
				p.texts = append(p.texts, text)
			}
			p.itemsByText[text] = append(p.itemsByText[text], item)
		}
	}
	return p, nil
}

// IsEmpty reports whether every item has its vector.
func (p *Pending) IsEmpty() bool { return len(p.texts) == 0 }

func (p *Pending) listStoredIndices(ctx context.Context) (map[int32]bool, error) {
	stream, err := p.oracle.ListVectors(ctx, &oraclev1.ListVectorsRequest{Run: p.run, Source: p.Source, IndicesOnly: true})
	if err != nil {
		return nil, err
	}
	isStored := map[int32]bool{}
	return isStored, rpc.Each(stream, func(batch *oraclev1.ListVectorsResponse) error {
		for _, index := range batch.Vectors.GetIndices() {
			isStored[index] = true
		}
		return nil
	})
}

// formatText returns an item's only value, or else a "column: value" line for each. Endpoints refuse an empty text.
func formatText(columns, values []string) string {
	var lines []string
	for i, value := range values {
		if value != "" && len(columns) > 1 {
			lines = append(lines, columns[i]+": "+value)
		} else if value != "" {
			lines = append(lines, value)
		}
	}
	if len(lines) == 0 {
		return "(empty)"
	}
	return truncate(strings.Join(lines, "\n"), maxTextBytes)
}

func truncate(text string, maxBytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
}

// save stores a vector for each item that has one of the texts.
func (p *Pending) save(ctx context.Context, batch []embedding) error {
	message := &oraclev1.Vectors{Dimensions: int32(len(batch[0].vector))}
	flush := func() error {
		defer func() { message.Indices, message.Values = nil, nil }()
		return labeler.Save(ctx, func(ctx context.Context) error {
			_, err := p.oracle.PutVectors(ctx, &oraclev1.PutVectorsRequest{Run: p.run, Source: p.Source, Vectors: message})
			return err
		})
	}
	for _, result := range batch {
		for _, item := range p.itemsByText[result.text] {
			if len(message.Values) >= vectors.NumbersPerMessage {
				if err := flush(); err != nil {
					return err
				}
			}
			message.Indices, message.Values = append(message.Indices, item.Index), append(message.Values, result.vector...)
		}
	}
	return flush()
}
