// Package pool runs the concurrent workers of a labeler that pays for each call.
package pool

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/remote"
)

// Work answers leased questions. It makes its calls under inFlightCtx, and starts none, not even a retry, once ctx ends.
type Work func(ctx, inFlightCtx context.Context, questions []labeler.Question) error

// CountWorkers returns the number of concurrent calls that Run makes.
func CountWorkers(queue labeler.Queue, batchSize int) int {
	return min(max(1, queue.Run().InFlight/batchSize), remote.MaxConcurrency)
}

// Run fills the run's window with calls of up to batchSize questions each. At the first error, the queue's own included,
// it lets the calls in flight finish, and returns that error.
func Run(ctx context.Context, queue labeler.Queue, batchSize int, work Work) error {
	inFlightCtx, cancelInFlight := labeler.WithGracePeriod(ctx, labeler.InFlightGracePeriod)
	defer cancelInFlight()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	lease := labeler.Lease{Limit: min(batchSize, queue.Run().InFlight)}
	var group sync.WaitGroup
	for range CountWorkers(queue, batchSize) {
		group.Go(func() {
			for ctx.Err() == nil {
				questions, err := queue.Lease(ctx, lease)
				if errors.Is(err, labeler.ErrCapReached) {
					return // The questions that other workers hold are charged already, so they may finish them.
				}
				if err == nil {
					err = work(ctx, inFlightCtx, questions)
				}
				if err != nil {
					stop(err)
				}
				if errors.Is(err, labeler.ErrDone) {
					time.AfterFunc(labeler.InFlightGracePeriod, cancelInFlight)
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(context.Cause(ctx), labeler.ErrCapReached)
}
