package rpc

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/retry"
)

// RetryTimeout is how long Retry waits out one outage.
const RetryTimeout = time.Minute

var reconnectPolicy = retry.Policy{InitialBackoff: 50 * time.Millisecond, MaxBackoff: time.Second}

// Retry repeats attempt while it fails as Unavailable, as during a restart or a change of replica, until the delays
// total RetryTimeout. An attempt that lasted, such as a stream that worked for a while, resets that total.
func Retry(ctx context.Context, attempt func() error) error {
	var totalDelay time.Duration
	var startTime time.Time
	return reconnectPolicy.Do(ctx, func() error {
		startTime = time.Now()
		return attempt()
	}, func(err error, backoff time.Duration) (time.Duration, bool) {
		if time.Since(startTime) > RetryTimeout/2 {
			totalDelay = 0
		}
		totalDelay += backoff
		return backoff, status.Code(err) == codes.Unavailable && totalDelay <= RetryTimeout
	})
}
