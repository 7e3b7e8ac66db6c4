package embeddings

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	// minTextBytes fits the 256 tokens of the smallest models, so a shorter text is not rejected for its length.
	minTextBytes = 250
	// specialTokensPerText allows for the markers that a tokenizer puts around a text.
	specialTokensPerText = 4
	// controlText is one that every model accepts.
	controlText = "example"
)

// model embeds texts, and learns how long they may be. It is safe for concurrent use.
type model struct {
	name         string
	client       *openai.Client
	maxTextBytes atomic.Int64
}

type embedding struct {
	text   string
	vector []float32
	// rejection is the server's reason to refuse the text, whose vector is then zero.
	rejection string
}

func newModel(name string, client *openai.Client) *model {
	m := &model{name: name, client: client}
	m.maxTextBytes.Store(maxTextBytes)
	return m
}

// embedAll passes an embedding of each text to save. It bisects a batch that the server rejects.
func (m *model) embedAll(ctx, inFlightCtx context.Context, texts []string, save func([]embedding) error) error {
	maxBytes := int(m.maxTextBytes.Load())
	batch, err := m.embed(ctx, inFlightCtx, texts, maxBytes)
	if remote.GetKind(err) == remote.Rejected {
		if middle := len(texts) / 2; middle > 0 {
			if err := m.embedAll(ctx, inFlightCtx, texts[:middle], save); err != nil {
				return err
			}
			return m.embedAll(ctx, inFlightCtx, texts[middle:], save)
		}
		batch, err = m.embedRejected(ctx, inFlightCtx, texts[0], maxBytes, err)
	}
	if err != nil {
		return err
	}
	return save(batch)
}

// embedRejected shortens a text until the server accepts it. If none does, controlText shows whether the text is at fault.
func (m *model) embedRejected(ctx, inFlightCtx context.Context, text string, maxBytes int, rejection error) ([]embedding, error) {
	for maxBytes = min(maxBytes, len(text)); maxBytes > minTextBytes; {
		maxBytes = max(minTextBytes, maxBytes*3/4)
		batch, err := m.embed(ctx, inFlightCtx, []string{text}, maxBytes)
		if err == nil {
			m.maxTextBytes.Store(min(m.maxTextBytes.Load(), int64(maxBytes)))
		}
		if remote.GetKind(err) != remote.Rejected {
			return batch, err
		}
	}
	control, err := m.embed(ctx, inFlightCtx, []string{controlText}, minTextBytes)
	if err != nil {
		return nil, err
	}
	return []embedding{{text, make([]float32, len(control[0].vector)), rejection.Error()}}, nil
}

type responseEntry struct {
	Index     int       `json:"index"`
	Embedding []float32 `json:"embedding"`
}

// embed makes one call, with each text cut to maxBytes.
func (m *model) embed(ctx, inFlightCtx context.Context, texts []string, maxBytes int) ([]embedding, error) {
	inputs := make([]string, len(texts))
	var maxTokens labeler.Tokens
	for i, text := range texts {
		inputs[i] = truncate(text, maxBytes)
		maxTokens.Input += int64(len(inputs[i]) + specialTokensPerText)
	}
	var response struct {
		Data []responseEntry `json:"data"`
	}
	_, err := m.client.Post(ctx, inFlightCtx, openai.Request{Path: "embeddings", Charge: &openai.Charge{}, Build: func() (any, labeler.Tokens) {
		return map[string]any{"model": m.name, "input": inputs, "encoding_format": "float"}, maxTokens
	}}, &response)
	if err != nil {
		return nil, err
	}
	batch, err := matchToTexts(response.Data, texts)
	if err != nil {
		return nil, fmt.Errorf("the model %s sent an unusable reply: %w", m.name, err)
	}
	return batch, nil
}

func matchToTexts(entries []responseEntry, texts []string) ([]embedding, error) {
	if len(entries) != len(texts) {
		return nil, fmt.Errorf("%d vectors for %d texts", len(entries), len(texts))
	}
	// Gemini sends no index, and keeps the order.
	hasIndices := slices.ContainsFunc(entries, func(entry responseEntry) bool { return entry.Index != 0 })
	batch := make([]embedding, len(texts))
	for index, entry := range entries {
		if hasIndices {
			index = entry.Index
		}
		if index < 0 || index >= len(texts) || batch[index].vector != nil {
			return nil, fmt.Errorf("the index %d is repeated or out of range", index)
		}
		if length := len(entry.Embedding); length == 0 || length > vectors.MaxDimensions || length != len(entries[0].Embedding) {
			return nil, fmt.Errorf("vector %d has %d numbers, and the first has %d", index, length, len(entries[0].Embedding))
		}
		batch[index] = embedding{text: texts[index], vector: entry.Embedding}
	}
	return batch, nil
}
