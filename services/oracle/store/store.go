// Package store keeps what the oracle knows of each run: a head, and named series of packed blocks.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"io/fs"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is the oracle's part of a database. Anyone may read a run, but only the holder of its Writer changes it.
type Store struct{ db *database.DB }

// Open brings the tables up to date.
func Open(ctx context.Context, db *database.DB) (*Store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return &Store{db}, db.Migrate(ctx, "oracle", files)
}

// Head is a run's summary. It is written together with the blocks that it counts.
type Head struct {
	*oraclev1.Ledger
	// ItemsVersion tells the series of the present items from those of an upload under way.
	ItemsVersion string
	// Logged counts every answer ever given to a pair, and Withdrawals every withdrawal of such answers.
	Logged, Withdrawals int64
	// SetEntries is the length of the series of sets.
	SetEntries int64
}

// Clone shares nothing with the original.
func (h Head) Clone() Head {
	h.Ledger = proto.CloneOf(h.Ledger)
	return h
}

const selectHeads = "SELECT ledger, items_version, logged, withdrawals, set_entries FROM oracle_ledgers"

// Head reads one run's head.
func (s *Store) Head(ctx context.Context, run string) (Head, error) {
	heads, err := s.heads(ctx, selectHeads+" WHERE run = $1", run)
	if err != nil {
		return Head{}, err
	}
	if len(heads) == 0 {
		return Head{}, NoSuchRun(run)
	}
	return heads[0], nil
}

// NoSuchRun is the error for a name that no run has.
func NoSuchRun(run string) error {
	return rpc.NotFound("there is no run named %q: `akin runs list` shows those there are", run)
}

// Heads reads them all.
func (s *Store) Heads(ctx context.Context) ([]Head, error) { return s.heads(ctx, selectHeads) }

func (s *Store) heads(ctx context.Context, query string, args ...any) (heads []Head, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		heads = nil
		return tx.Each(func(row *sql.Rows) error {
			head := Head{Ledger: &oraclev1.Ledger{}}
			var ledger []byte
			if err := row.Scan(&ledger, &head.ItemsVersion, &head.Logged, &head.Withdrawals, &head.SetEntries); err != nil {
				return s.Damaged(err)
			}
			if err := proto.Unmarshal(ledger, head.Ledger); err != nil {
				return s.Damaged(err)
			}
			// A ledger from before items_shown has only pairs.
			if spent := head.GetSpent(); spent.GetItemsShown() == 0 && spent.GetQuestions() > 0 && head.SetEntries == 0 {
				spent.ItemsShown = 2 * float64(spent.GetQuestions())
			}
			heads = append(heads, head)
			return nil
		}, query, args...)
	})
	return heads, err
}

// Damaged is the error for stored data that makes no sense.
func (s *Store) Damaged(cause error) error { return s.db.Damaged(cause) }

// Writer is the sole right to change a run.
type Writer struct {
	*Store
	*database.Lock
	Run string
}

// Lock takes a run, which need not exist yet. address is where other replicas can reach this one.
func (s *Store) Lock(ctx context.Context, run, address string) (*Writer, error) {
	lock, err := s.db.Lock(ctx, "oracle/"+run, address)
	if locked, ok := errors.AsType[*database.LockedError](err); ok {
		locked.Name = "the run " + run
	}
	if err != nil {
		return nil, err
	}
	return &Writer{s, lock, run}, nil
}

// Change is applied whole or not at all, in the order of its fields. Applying it twice is the same as once.
type Change struct {
	// Drop lists prefixes of the series to delete, and Keep names series that are spared.
	Drop   []string
	Keep   [2]string
	Blocks []Block
	// Head is left as it is if it has no Ledger.
	Head Head
}

// Apply returns once the change is on disk.
func (w *Writer) Apply(ctx context.Context, change Change) error {
	return w.Write(ctx, func(tx *database.Tx) error {
		for _, prefix := range change.Drop {
			_, err := tx.Exec(`DELETE FROM oracle_blocks WHERE run = $1 AND substr(series, 1, length($2)) = $2
				AND series NOT IN ($3, $4)`, w.Run, prefix, change.Keep[0], change.Keep[1])
			if err != nil {
				return err
			}
		}
		for _, block := range change.Blocks {
			if err := putBlock(tx, w.Run, block); err != nil {
				return err
			}
		}
		if change.Head.Ledger == nil {
			return nil
		}
		return putHead(tx, change.Head)
	})
}

func putHead(tx *database.Tx, head Head) error {
	ledger, err := proto.Marshal(head.Ledger)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO oracle_ledgers VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (run) DO UPDATE SET ledger = $2, items_version = $3, logged = $4, withdrawals = $5, set_entries = $6`,
		head.GetRun(), ledger, head.ItemsVersion, head.Logged, head.Withdrawals, head.SetEntries)
	return err
}

// Delete removes all of the run, from the files too.
func (w *Writer) Delete(ctx context.Context) error {
	err := w.Write(ctx, func(tx *database.Tx) error {
		if _, err := tx.Exec("DELETE FROM oracle_blocks WHERE run = $1", w.Run); err != nil {
			return err
		}
		_, err := tx.Exec("DELETE FROM oracle_ledgers WHERE run = $1", w.Run)
		return err
	})
	if err != nil {
		return err
	}
	return w.db.Purge(ctx)
}
