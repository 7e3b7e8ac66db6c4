package bench

import (
	"context"
	"log/slog"
	"sync"
)

// localQueue runs jobs in this process. It needs no store of its own, since resume rebuilds it from the trials.
type localQueue struct {
	workers int
	work    worker
	logger  *slog.Logger
	ctx     context.Context
	cancel  func()
	group   sync.WaitGroup

	mu      sync.Mutex
	waiting []job
	open    map[job]bool
	busy    int
	faults  map[string]error
}

func newLocalQueue(workers int, work worker, logger *slog.Logger) *localQueue {
	q := &localQueue{workers: workers, work: work, logger: logger, open: map[job]bool{}, faults: map[string]error{}}
	q.ctx, q.cancel = context.WithCancel(context.Background())
	return q
}

func (q *localQueue) start() error { return nil }

func (q *localQueue) add(_ context.Context, jobs []job) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, j := range jobs {
		if !q.open[j] {
			q.open[j] = true
			q.waiting = append(q.waiting, j)
		}
	}
	q.dispatch()
	return nil
}

// dispatch needs the lock.
func (q *localQueue) dispatch() {
	for q.busy < q.workers && len(q.waiting) > 0 && q.ctx.Err() == nil {
		j := q.waiting[0]
		q.waiting = q.waiting[1:]
		q.busy++
		q.group.Go(func() { q.finish(j, q.work(q.ctx, j, 0)) })
	}
}

func (q *localQueue) finish(j job, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err != nil && q.ctx.Err() == nil {
		q.logger.Error("trial dropped until its experiment is run again", "experiment", j.Experiment, "error", err)
		q.faults[j.Experiment] = err
	}
	delete(q.open, j)
	q.busy--
	q.dispatch()
}

func (q *localQueue) fault(experiment string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer delete(q.faults, experiment)
	return q.faults[experiment]
}

func (q *localQueue) close() error {
	q.mu.Lock()
	q.cancel()
	q.mu.Unlock()
	q.group.Wait()
	return nil
}
