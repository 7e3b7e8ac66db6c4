// Package store keeps runs, their outcomes and their clusters' names.
//
// Anyone may record what a run should do: start, or cancel. Only the holder of its lock records what it has done.
package store

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
)

// ErrSuperseded says that a run was started again or deleted since its record was read.
var ErrSuperseded = rpc.Errorf(codes.Aborted, "the run was started again or deleted")

// Record is a stored run.
type Record struct {
	Run *solverv1.Run
	// Ledger is the oracle's id for the run, which tells it from an earlier one of the same name.
	Ledger string
	// Request is new each time that the run is started.
	Request string
	// Cancel asks the run's holder to stop.
	Cancel bool
}

// Running reports whether the run has been started and has not ended.
func (r *Record) Running() bool { return r.Run.GetState() == solverv1.RunState_RUN_STATE_RUNNING }

//go:embed migrations/*.sql
var migrations embed.FS

// Store is safe for concurrent use.
type Store struct {
	db    *database.DB
	cache outcomeCache
}

// Open brings the solver's tables up to date, and returns a store on them.
func Open(ctx context.Context, db *database.DB) (*Store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx, "solver", files); err != nil {
		return nil, err
	}
	return &Store{db: db}, nil
}

func (s *Store) records(ctx context.Context, condition string, args ...any) (records []*Record, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		records = nil
		return tx.Each(func(row *sql.Rows) error {
			record := &Record{Run: new(solverv1.Run)}
			var run []byte
			if err := row.Scan(&record.Ledger, &record.Request, &record.Cancel, &run); err != nil {
				return err
			}
			if err := proto.Unmarshal(run, record.Run); err != nil {
				return s.db.Damaged(err)
			}
			records = append(records, record)
			return nil
		}, "SELECT ledger, request, cancel, run FROM solver_runs WHERE "+condition, args...)
	})
	return records, err
}

func (s *Store) exec(ctx context.Context, query string, args ...any) error {
	return s.db.Write(ctx, func(tx *database.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	})
}

// Get returns a run, or NotFound.
func (s *Store) Get(ctx context.Context, run string) (*Record, error) {
	records, err := s.records(ctx, "name = $1", run)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, rpc.NotFound("there is no run named %.80q: `akin runs list` shows the stored ones", run)
	}
	return records[0], nil
}

// List returns up to limit runs whose names come after the given one, by name.
func (s *Store) List(ctx context.Context, after string, limit int) ([]*Record, error) {
	return s.records(ctx, "name > $1 ORDER BY name LIMIT $2", after, limit)
}

// Running returns the runs that have been started and have not ended.
func (s *Store) Running(ctx context.Context) ([]*Record, error) { return s.records(ctx, "running = 1") }

// Start creates or replaces the record of a running run. The run keeps its outcomes and names.
func (s *Store) Start(ctx context.Context, record *Record) error {
	run, err := proto.Marshal(record.Run)
	if err != nil {
		return err
	}
	return s.exec(ctx, `INSERT INTO solver_runs (name, ledger, request, running, cancel, run) VALUES ($1, $2, $3, 1, 0, $4)
		ON CONFLICT (name) DO UPDATE SET ledger = $2, request = $3, running = 1, cancel = 0, run = $4`,
		record.Run.GetName(), record.Ledger, record.Request, run)
}

// Cancel asks the run's holder to stop.
func (s *Store) Cancel(ctx context.Context, run string) error {
	return s.exec(ctx, "UPDATE solver_runs SET cancel = 1 WHERE name = $1", run)
}

// Delete removes a run with its outcomes and names, and reports whether there was one.
func (s *Store) Delete(ctx context.Context, run string) (existed bool, err error) {
	err = s.db.Write(ctx, func(tx *database.Tx) error {
		deleted, err := tx.Exec("DELETE FROM solver_runs WHERE name = $1", run)
		existed = existed || deleted > 0
		return err
	})
	return existed, err
}

// Name names a cluster, or removes its name if the new one is empty.
func (s *Store) Name(ctx context.Context, run string, cluster int32, name string) error {
	if name == "" {
		return s.exec(ctx, "DELETE FROM solver_cluster_names WHERE run = $1 AND cluster = $2", run, cluster)
	}
	return s.exec(ctx, `INSERT INTO solver_cluster_names (run, cluster, name) VALUES ($1, $2, $3)
		ON CONFLICT (run, cluster) DO UPDATE SET name = $3`, run, cluster, name)
}
