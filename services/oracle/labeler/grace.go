package labeler

import (
	"context"
	"time"

	"github.com/akin/akin/internal/retry"
	"github.com/akin/akin/internal/rpc"
)

const (
	// InFlightGracePeriod is how long paid calls may go on once a run stops.
	InFlightGracePeriod = 5 * time.Second
	// saveGracePeriod is how long to keep trying to record their results.
	saveGracePeriod = 10 * time.Second
)

// WithGracePeriod returns a context that ends gracePeriod after ctx does.
func WithGracePeriod(ctx context.Context, gracePeriod time.Duration) (context.Context, context.CancelFunc) {
	extendedCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = retry.Sleep(extendedCtx, gracePeriod)
		cancel()
	})
	return extendedCtx, func() {
		stop()
		cancel()
	}
}

// Save makes a call to the oracle that records something paid for, and so goes on for a while after ctx ends.
func Save(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := WithGracePeriod(ctx, saveGracePeriod)
	defer cancel()
	return rpc.Retry(ctx, func() error { return call(ctx) })
}
