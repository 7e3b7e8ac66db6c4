package store

import (
	"context"
	"database/sql"
	"errors"
	"hash/crc32"
	"sync"
	"weak"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/services/solver/outcome"
)

const (
	kindResult     = "result"
	kindCheckpoint = "checkpoint"
)

var errDamagedOutcome = errors.New("the stored outcome is damaged")

// Lineage returns a run's outcomes and names. A missing run has none. A damaged outcome is omitted, since it can be
// recomputed from the ledger.
func (s *Store) Lineage(ctx context.Context, run string) (lineage outcome.Lineage, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) (err error) {
		lineage.Result, err = s.readOutcome(tx, run, kindResult)
		if lineage.IsResultDamaged = errors.Is(err, errDamagedOutcome); err != nil && !lineage.IsResultDamaged {
			return err
		}
		if lineage.Checkpoint, err = s.readOutcome(tx, run, kindCheckpoint); err != nil && !errors.Is(err, errDamagedOutcome) {
			return err
		}
		if lineage.Version, err = readVersion(tx, run); err != nil {
			return err
		}
		lineage.Names = map[int32]string{}
		return tx.Each(func(row *sql.Rows) error {
			var cluster int32
			var name string
			err := row.Scan(&cluster, &name)
			lineage.Names[cluster] = name
			return err
		}, "SELECT cluster, name FROM solver_cluster_names WHERE run = $1", run)
	})
	return lineage, err
}

func (s *Store) readOutcome(tx *database.Tx, run, kind string) (*outcome.Outcome, error) {
	const from = " FROM solver_outcomes WHERE run = $1 AND kind = $2"
	var version string
	if err := tx.Row("SELECT version"+from, run, kind).Scan(&version); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if cached := s.cache.get(version); cached != nil {
		return cached, nil
	}
	var data []byte
	var checksum sql.Null[uint32]
	if err := tx.Row("SELECT data, checksum"+from, run, kind).Scan(&data, &checksum); err != nil {
		return nil, err
	}
	if checksum.Valid && checksum.V != crc32.ChecksumIEEE(data) {
		return nil, errDamagedOutcome
	}
	decoded, err := outcome.Decode(data)
	if err != nil {
		return nil, errDamagedOutcome
	}
	s.cache.put(version, decoded)
	return decoded, nil
}

// Lock takes the sole right to drive a run, or fails as Aborted.
func (s *Store) Lock(ctx context.Context, run string) (*Lock, error) {
	lock, err := s.db.Lock(ctx, "solver/"+run, "")
	if err != nil {
		return nil, err
	}
	return &Lock{lock, &s.cache}, nil
}

// Lock is the right to drive one run. It dies with its process.
type Lock struct {
	*database.Lock
	cache *outcomeCache
}

// Save stores a record's Run and, unless it is nil, an outcome: both or neither. A final outcome also removes the
// checkpoint. Save returns ErrSuperseded unless the record's Request is the stored one. With an outcome, it returns
// ErrStaleOutcome unless version is that of the stored lineage.
func (l *Lock) Save(ctx context.Context, record *Record, next *outcome.Outcome, version string) error {
	run, err := proto.Marshal(record.Run)
	if err != nil {
		return err
	}
	name, running := record.Run.GetName(), 0
	if record.Running() {
		running = 1
	}
	rows, err := l.cache.encode(next)
	if err != nil {
		return err
	}
	return l.Write(ctx, func(tx *database.Tx) error {
		changed, err := tx.Exec("UPDATE solver_runs SET running = $1, run = $2 WHERE name = $3 AND request = $4",
			running, run, name, record.Request)
		if err == nil && changed == 0 {
			err = ErrSuperseded
		}
		if err != nil || next == nil {
			return err
		}
		return writeOutcomes(tx, name, version, rows)
	})
}

// outcomeCache saves decoding a large outcome for each small request. It keeps the last one alive, and finds any
// other that is still in use, so that many slow readers of one result share one copy.
type outcomeCache struct {
	mu   sync.Mutex
	last *outcome.Outcome
	all  map[string]weak.Pointer[outcome.Outcome]
}

func (c *outcomeCache) get(version string) *outcome.Outcome {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all[version].Value()
}

func (c *outcomeCache) put(version string, o *outcome.Outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.all == nil {
		c.all = map[string]weak.Pointer[outcome.Outcome]{}
	}
	for version, pointer := range c.all {
		if pointer.Value() == nil {
			delete(c.all, version)
		}
	}
	c.last, c.all[version] = o, weak.Make(o)
}
