package remote

import (
	"context"
	"sync"
	"time"
)

const (
	// latencyTargetFraction of the timeout is the latency that the limit aims to stay below.
	latencyTargetFraction = 0.75
	// queuedLatencyRatio times the lowest latency seen is the sign that the server queues requests.
	queuedLatencyRatio = 1.5
	// timeoutCooldown is the number of successes after a timeout before the limit grows again.
	timeoutCooldown = 16
)

// limiter is a concurrency limit with slow start, additive increase and multiplicative decrease. It also keeps latency
// below the timeout, since a server that runs one request at a time queues the others without any error.
type limiter struct {
	maxLimit      float64
	latencyTarget time.Duration

	mu sync.Mutex
	// released is closed and replaced whenever a slot is released.
	released      chan struct{}
	limit         float64
	activeCount   int
	minLatency    time.Duration
	cooldownCount int
	// decreaseCount lets the failures of one burst halve the limit once.
	decreaseCount int
	resumeTime    time.Time
}

// slot is the permission to make one attempt.
type slot struct {
	startTime time.Time
	// concurrency includes the attempt itself.
	concurrency, decreaseCount int
}

func newLimiter(initialLimit, maxLimit int, timeout time.Duration) *limiter {
	return &limiter{
		limit: float64(initialLimit), maxLimit: float64(maxLimit), released: make(chan struct{}),
		latencyTarget: time.Duration(latencyTargetFraction * float64(timeout)), minLatency: timeout,
	}
}

func (l *limiter) acquire(ctx context.Context) (slot, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil {
		delay := time.Until(l.resumeTime)
		if delay <= 0 && l.activeCount < int(l.limit) {
			l.activeCount++
			return slot{time.Now(), l.activeCount, l.decreaseCount}, nil
		}
		var resumed <-chan time.Time
		if delay > 0 {
			resumed = time.After(delay)
		}
		released := l.released
		l.mu.Unlock()
		select {
		case <-released:
		case <-resumed:
		case <-ctx.Done():
		}
		l.mu.Lock()
	}
	return slot{}, ctx.Err()
}

// release adjusts the limit to an attempt's error, and holds all attempts back for pause.
func (l *limiter) release(acquired slot, err error, pause time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.activeCount--
	if resumeTime := time.Now().Add(pause); resumeTime.After(l.resumeTime) {
		l.resumeTime = resumeTime
	}
	switch kind := GetKind(err); {
	case err == nil:
		l.recordSuccess(time.Since(acquired.startTime), float64(acquired.concurrency))
	case (kind == Overloaded || kind == Timeout) && acquired.decreaseCount == l.decreaseCount:
		l.limit, l.decreaseCount = max(1, l.limit/2), l.decreaseCount+1
		if kind == Timeout {
			l.cooldownCount = timeoutCooldown
		}
	}
	close(l.released)
	l.released = make(chan struct{})
}

func (l *limiter) recordSuccess(latency time.Duration, concurrency float64) {
	l.minLatency = min(l.minLatency, latency)
	// At safeLimit, a server that runs one request at a time would just meet the latency target.
	safeLimit := max(1, concurrency*float64(l.latencyTarget)/float64(max(latency, 1)))
	if float64(latency) <= queuedLatencyRatio*float64(l.minLatency) {
		safeLimit = max(safeLimit, concurrency+1)
	} else if latency > l.latencyTarget {
		l.limit = min(l.limit, safeLimit)
		return
	}
	if l.cooldownCount > 0 {
		l.cooldownCount--
		return
	}
	increment := 1.0
	if l.decreaseCount > 0 {
		increment /= l.limit
	}
	l.limit = max(l.limit, min(l.limit+increment, safeLimit, l.maxLimit))
}
