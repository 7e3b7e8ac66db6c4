package features

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// runInParallel runs jobs 0 to jobCount-1 on all cores. Each goroutine calls newWorker once, to allocate scratch memory.
func runInParallel(ctx context.Context, jobCount int, newWorker func() func(job int)) error {
	coreCount := runtime.GOMAXPROCS(0)
	chunkSize := min(jobCount/(8*coreCount)+1, 512)
	var nextJob atomic.Int64
	var workers sync.WaitGroup
	for range min(coreCount, jobCount) {
		workers.Go(func() {
			runJob := newWorker()
			for ctx.Err() == nil {
				end := int(nextJob.Add(int64(chunkSize)))
				for job := end - chunkSize; job < min(end, jobCount); job++ {
					runJob(job)
				}
				if end >= jobCount {
					return
				}
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}
