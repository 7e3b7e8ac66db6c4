// Package retry is the one retry loop, with exponential backoff and jitter.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Policy is a backoff that doubles from InitialBackoff to MaxBackoff. Each interval is varied by up to half.
type Policy struct{ InitialBackoff, MaxBackoff time.Duration }

// Do calls attempt until it succeeds, getDelay declines or ctx ends, and returns the last attempt's error.
// getDelay is given each error with the policy's next backoff, and returns the delay before the next attempt.
func (p Policy) Do(ctx context.Context, attempt func() error, getDelay func(err error, backoff time.Duration) (time.Duration, bool)) error {
	intervals := backoff.ExponentialBackOff{
		InitialInterval: p.InitialBackoff, MaxInterval: p.MaxBackoff, Multiplier: 2, RandomizationFactor: backoff.DefaultRandomizationFactor,
	}
	intervals.Reset()
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if delay, shouldRetry := getDelay(err, intervals.NextBackOff()); !shouldRetry || Sleep(ctx, delay) != nil {
			return err
		}
	}
}

// Sleep waits for duration or until ctx ends, and returns ctx's error.
func Sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
