package remote

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func newTestCaller(maxConcurrency int) *Caller {
	return NewCaller(Config{Name: "server", InitialConcurrency: 1, MaxConcurrency: maxConcurrency, ReportFailure: func(Kind) {}})
}

// callConcurrently makes callCount calls from workerCount goroutines, and returns the simulated time that they took.
func callConcurrently(t *testing.T, workerCount, callCount int, attempt func() error) time.Duration {
	caller, startTime := newTestCaller(workerCount), time.Now()
	var group sync.WaitGroup
	for range workerCount {
		group.Go(func() {
			for range callCount / workerCount {
				if err := caller.Call(t.Context(), attempt); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	return time.Since(startTime)
}

func TestConcurrencyAdaptsToTheServer(t *testing.T) {
	const workerCount, callCount = 8, 128
	for _, c := range []struct {
		slotCount       int
		serviceTime     time.Duration
		maxTimeoutCount int32
	}{
		{1, 5 * time.Second, 0}, {1, 20 * time.Second, 0}, {1, 45 * time.Second, 0}, {1, 70 * time.Second, callCount / 10},
		{2, 40 * time.Second, callCount / 20}, {8, time.Second, 0}, {8, 100 * time.Second, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			slots := make(chan struct{}, c.slotCount)
			var timeoutCount atomic.Int32
			elapsed := callConcurrently(t, workerCount, callCount, func() error {
				deadline := time.After(DefaultTimeout)
				select {
				case slots <- struct{}{}:
					defer func() { <-slots }()
					select {
					case <-time.After(c.serviceTime):
						return nil
					case <-deadline:
					}
				case <-deadline:
				}
				timeoutCount.Add(1)
				return &Error{Kind: Timeout}
			})
			if ideal := callCount * c.serviceTime / time.Duration(c.slotCount); timeoutCount.Load() > c.maxTimeoutCount || elapsed > ideal*3/2 {
				t.Errorf("%+v: %d timeouts, and %v where %v is ideal", c, timeoutCount.Load(), elapsed, ideal)
			}
		})
	}
}

func TestARateLimitLowersTheConcurrency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const callCount = 640
		var activeCount, rejectedCount atomic.Int32
		callConcurrently(t, 64, callCount, func() error {
			defer activeCount.Add(-1)
			if activeCount.Add(1) > 6 {
				rejectedCount.Add(1)
				return ClassifyResponse(http.StatusTooManyRequests, nil, nil)
			}
			time.Sleep(time.Second)
			return nil
		})
		if rejectedCount.Load() > callCount/8 {
			t.Errorf("%d of %d calls were rejected", rejectedCount.Load(), callCount)
		}
	})
}

func TestTheServersDelayIsKeptWithJitter(t *testing.T) {
	const delay = 20 * time.Second
	for name, response := range map[string]func() (http.Header, string){
		"milliseconds": func() (http.Header, string) {
			return http.Header{"Retry-After-Ms": {"20000"}, "Retry-After": {"1"}}, ""
		},
		"seconds": func() (http.Header, string) { return http.Header{"Retry-After": {"20"}}, "" },
		"date": func() (http.Header, string) {
			return http.Header{"Retry-After": {time.Now().Add(delay).UTC().Format(http.TimeFormat)}}, ""
		},
		"message": func() (http.Header, string) {
			return nil, `{"error":{"message":"Please try again in 20s. Or buy credits."}}`
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			attemptCount := 0
			elapsed := callConcurrently(t, 1, 1, func() error {
				if attemptCount++; attemptCount > 1 {
					return nil
				}
				header, body := response()
				return ClassifyResponse(http.StatusTooManyRequests, header, []byte(body))
			})
			if elapsed <= delay || elapsed > delay+time.Second {
				t.Errorf("%s: the retry came after %v", name, elapsed)
			}
		})
	}
}

func FuzzClassifyResponse(f *testing.F) {
	f.Add(200, []byte(`[{"error":{"code":429,"message":"retry in 1.5s","metadata":{"raw":1}}}]`))
	f.Add(400, []byte(`{"error":null}`))
	f.Fuzz(func(t *testing.T, statusCode int, body []byte) {
		if failure := ClassifyResponse(statusCode, nil, body); failure.Kind == "" || failure.Message == "" {
			t.Errorf("got %+v", failure)
		}
	})
}
