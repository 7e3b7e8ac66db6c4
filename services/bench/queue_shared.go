package bench

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
)

const (
	// wrapUp is the time that a job has, past its trial's timeout, to store the outcome.
	wrapUp        = 2 * time.Minute
	sweepInterval = 2 * time.Second
	faultPause    = 5 * time.Second
	// fetchCooldown idles a worker between two trials. River's 100 ms is longer than many trials.
	fetchCooldown = 5 * time.Millisecond
	insertBatch   = 2000
	riverPoolSize = 4
)

// Kind implements river.JobArgs.
func (job) Kind() string { return "akin_trial" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}

// sharedQueue keeps jobs in River, where every process on the database takes them.
type sharedQueue struct {
	river.WorkerDefaults[job]
	work   worker
	logger *slog.Logger
	pool   *pgxpool.Pool
	client *river.Client[pgx.Tx]
	ctx    context.Context
	cancel func()
	group  sync.WaitGroup
}

func newSharedQueue(ctx context.Context, db *database.DB, workers int, work worker, logger *slog.Logger) (queue, error) {
	// The connections carry the client's id, so that sweep can tell a living worker from a dead one.
	id := "akin-bench-" + rand.Text()
	config := db.Pool().Config()
	config.ConnConfig.RuntimeParams["application_name"] = id
	config.MaxConns = riverPoolSize
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	q := &sharedQueue{work: work, logger: logger, pool: pool}
	q.ctx, q.cancel = context.WithCancel(context.Background())
	registry := river.NewWorkers()
	river.AddWorker(registry, q)
	driver := riverpgxv5.New(pool)
	quiet := slog.New(warningsOnly{logger.Handler()})
	q.client, err = river.NewClient(driver, &river.Config{
		ID: id, Workers: registry, Logger: quiet, FetchCooldown: fetchCooldown, RescueStuckJobsAfter: wrapUp,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
	})
	if err == nil {
		err = migrateRiver(ctx, db, driver, quiet)
	}
	if err != nil {
		q.cancel()
		pool.Close()
		return nil, err
	}
	return q, nil
}

// migrateRiver takes a lock, since replicas start together and River's migrator takes none.
func migrateRiver(ctx context.Context, db *database.DB, driver *riverpgxv5.Driver, logger *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	return rpc.Retry(ctx, func() error {
		lock, err := db.Lock(ctx, "bench/migrations", "")
		if err != nil {
			return rpc.Unavailable("cannot set up the queue of trials: %w", err)
		}
		defer lock.Release()
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// warningsOnly drops River's account of its routine.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (q *sharedQueue) start() error {
	q.group.Go(q.sweep)
	return q.client.Start(q.ctx)
}

// Timeout implements river.Worker.
func (q *sharedQueue) Timeout(j *river.Job[job]) time.Duration { return j.Args.Timeout + wrapUp }

// Work implements river.Worker. A snooze uses up no attempt, so attempts count only the deaths of workers.
func (q *sharedQueue) Work(ctx context.Context, j *river.Job[job]) error {
	err := q.work(ctx, j.Args, j.Attempt-1)
	switch {
	case err == nil:
		return nil
	case q.ctx.Err() != nil:
		return river.JobSnooze(0)
	default:
		q.logger.Error("trial put off", "experiment", j.Args.Experiment, "error", err)
		return river.JobSnooze(faultPause)
	}
}

// sweep frees the jobs of workers that have no connection left, for which River alone would wait out the trial's
// timeout, and drops the jobs of experiments that were changed or deleted.
func (q *sharedQueue) sweep() {
	for ticks := time.Tick(sweepInterval); ; {
		select {
		case <-q.ctx.Done():
			return
		case <-ticks:
		}
		_, err := q.pool.Exec(q.ctx, `WITH outdated AS (
				DELETE FROM river_job WHERE kind = $1 AND state = 'available'
				AND args->>'revision' NOT IN (SELECT revision FROM bench_experiments))
			UPDATE river_job SET state = 'available' WHERE kind = $1 AND state = 'running'
			AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = attempted_by[cardinality(attempted_by)])`,
			job{}.Kind())
		if err != nil && q.ctx.Err() == nil {
			q.logger.Warn("cannot look for the trials of dead workers", "error", err)
		}
	}
}

func (q *sharedQueue) add(ctx context.Context, jobs []job) error {
	// River refuses a batch that holds a unique job twice, as when two panels have the same cell.
	seen := map[job]bool{}
	var params []river.InsertManyParams
	for _, j := range jobs {
		if !seen[j] {
			seen[j] = true
			params = append(params, river.InsertManyParams{Args: j})
		}
	}
	for batch := range slices.Chunk(params, insertBatch) {
		if _, err := q.client.InsertMany(ctx, batch); err != nil {
			return rpc.Unavailable("cannot queue trials: %w", err)
		}
	}
	return nil
}

func (q *sharedQueue) fault(string) error { return nil }

func (q *sharedQueue) close() error {
	q.cancel()
	patience, cancel := context.WithTimeout(context.Background(), rpc.RetryTimeout)
	defer cancel()
	err := q.client.Stop(patience)
	q.group.Wait()
	q.pool.Close()
	return err
}
