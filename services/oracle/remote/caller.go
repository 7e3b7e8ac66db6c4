package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/akin/akin/internal/retry"
)

const (
	// DefaultTimeout bounds the wait for a reply.
	DefaultTimeout = 2 * time.Minute
	// MaxConcurrency bounds the calls in flight to one service.
	MaxConcurrency = 1024
	// MaxAttempts failures of one call in a row end the run, after about three minutes of backoff.
	MaxAttempts = 12

	defaultInitialBackoff = 500 * time.Millisecond
	// maxBackoffRatio and outageRatio are multiples of the initial backoff: 30 seconds and 3 minutes.
	maxBackoffRatio, outageRatio = 60, 360
	// maxRetryAfter is the longest Retry-After that a run waits out.
	maxRetryAfter = 15 * time.Minute
)

// Timing is how long to wait for a service. A zero field takes its default.
type Timing struct{ Timeout, InitialBackoff time.Duration }

// GetTimeout applies the default.
func (t Timing) GetTimeout() time.Duration { return cmp.Or(t.Timeout, DefaultTimeout) }

// Config describes the service that a Caller calls.
type Config struct {
	Timing
	// Name stands for the service in errors.
	Name                               string
	InitialConcurrency, MaxConcurrency int
	// ReportFailure is told of every failed attempt.
	ReportFailure func(Kind)
}

// Caller makes one run's calls to a service. It is safe for concurrent use.
type Caller struct {
	config  Config
	limiter *limiter
	// isReached tells an outage from a wrong address.
	isReached    atomic.Bool
	successCount atomic.Int64
}

// NewCaller returns a Caller that has made no call.
func NewCaller(config Config) *Caller {
	config.InitialBackoff = cmp.Or(config.InitialBackoff, defaultInitialBackoff)
	return &Caller{config: config, limiter: newLimiter(config.InitialConcurrency, config.MaxConcurrency, config.GetTimeout())}
}

// Call repeats attempt, within the concurrency limit, while it returns an *Error that a retry may fix.
// It starts no attempt once ctx has ended.
func (c *Caller) Call(ctx context.Context, attempt func() error) error {
	policy := retry.Policy{InitialBackoff: c.config.InitialBackoff, MaxBackoff: maxBackoffRatio * c.config.InitialBackoff}
	var stopCause error
	var totalDelay time.Duration
	failureCount, successCount := 0, c.successCount.Load()
	err := policy.Do(ctx, func() error { return c.runAttempt(ctx, attempt) }, func(err error, backoff time.Duration) (time.Duration, bool) {
		failure, ok := errors.AsType[*Error](err)
		if !ok || !c.isRetryable(failure.Kind) {
			stopCause = err
			return 0, false
		}
		if failure.RetryAfter != nil {
			// The limiter waits out RetryAfter itself. This is only the jitter after it.
			backoff = *failure.RetryAfter + rand.N(backoff/8+1)
		}
		// A rate limit is no outage while other calls succeed.
		if latestCount := c.successCount.Load(); failure.Kind == Overloaded && latestCount > successCount {
			failureCount, totalDelay, successCount = 0, 0, latestCount
		}
		failureCount, totalDelay = failureCount+1, totalDelay+backoff
		switch {
		case backoff > maxRetryAfter:
			stopCause = fmt.Errorf("%s asks for a pause of %v (%s): run the same command then to continue",
				c.config.Name, failure.RetryAfter.Round(time.Second), formatMessage(failure))
		case failureCount >= MaxAttempts && (failure.Kind != Overloaded || totalDelay >= outageRatio*c.config.InitialBackoff):
			stopCause = fmt.Errorf("%s failed %d times in a row (%s): every answer is saved, so run the same command to continue",
				c.config.Name, failureCount, formatMessage(failure))
		}
		return backoff, stopCause == nil
	})
	if err == nil {
		return nil
	}
	return cmp.Or(stopCause, ctx.Err())
}

func formatMessage(failure *Error) string { return fmt.Sprintf("%.300q", failure.Message) }

func (c *Caller) isRetryable(kind Kind) bool {
	return kind == Transient || kind == Overloaded || kind == Timeout || kind == Unreachable && c.isReached.Load()
}

func (c *Caller) runAttempt(ctx context.Context, attempt func() error) error {
	acquired, err := c.limiter.acquire(ctx)
	if err != nil {
		return err
	}
	err = attempt()
	var pause time.Duration
	if failure, ok := errors.AsType[*Error](err); ok {
		c.config.ReportFailure(failure.Kind)
		if failure.Kind != Unreachable {
			c.isReached.Store(true)
		}
		if failure.Kind == Overloaded && failure.RetryAfter != nil {
			pause = *failure.RetryAfter
		}
	} else if err == nil {
		c.isReached.Store(true)
		c.successCount.Add(1)
	}
	c.limiter.release(acquired, err, pause)
	return err
}
