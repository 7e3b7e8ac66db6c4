// Package embeddings buys vectors for a run's items from an OpenAI-compatible endpoint, within the run's caps.
package embeddings

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	// textsPerRequest stays within what small servers take, and within OpenAI's 300,000 tokens.
	textsPerRequest = 32
	maxConcurrency  = 4
)

// Config describes a purchase.
type Config struct {
	remote.Timing
	Endpoint *openai.Endpoint
	Model    string
	// Price is nil if it is not known.
	Price *oraclev1.TokenPrice
	// OnProgress is told how many of the distinct texts are done, and OnRejected of each item that the model refuses,
	// which gets a zero vector. Calls to them do not overlap.
	OnProgress func(doneCount, totalCount int)
	OnRejected func(itemID, reason string)
}

// GetTraits describes the model to the oracle.
func (c Config) GetTraits() *oraclev1.LabelerTraits {
	return &oraclev1.LabelerTraits{Name: "embed:" + c.Model, Billing: oraclev1.Billing_BILLING_PER_INPUT_TOKEN, TokenPrice: c.Price}
}

// Fetch buys the pending vectors, and stores each response as it comes. It returns labeler.ErrCapReached if max_cost
// does not allow for them all.
func (p *Pending) Fetch(ctx context.Context, config Config) error {
	connection, err := labeler.Connect(context.WithoutCancel(ctx), p.oracle, p.run, oraclev1.SessionRole_SESSION_ROLE_PURCHASER, config.GetTraits())
	if err != nil {
		return err
	}
	defer connection.Close()
	m := newModel(config.Model, openai.NewClient(config.Endpoint, connection, config.Timing, maxConcurrency))
	defer m.client.Close()
	inFlightCtx, cancelInFlight := labeler.WithGracePeriod(ctx, labeler.InFlightGracePeriod)
	defer cancelInFlight()

	var mu sync.Mutex
	doneCount := 0
	save := func(batch []embedding) error {
		if err := p.save(inFlightCtx, batch); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for _, result := range batch {
			if result.rejection != "" {
				for _, item := range p.itemsByText[result.text] {
					config.OnRejected(item.GetId(), result.rejection)
				}
			}
		}
		doneCount += len(batch)
		config.OnProgress(doneCount, len(p.texts))
		return nil
	}
	// After a failure no request starts, but those in flight are paid for, so they finish.
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrency)
	for texts := range slices.Chunk(p.texts, textsPerRequest) {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return m.embedAll(groupCtx, inFlightCtx, texts, save) })
	}
	return m.client.ExplainError(cmp.Or(group.Wait(), ctx.Err()), config.Model)
}
