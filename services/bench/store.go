package bench

import (
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"io/fs"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench/grid"
)

//go:embed migrations/*.sql
var migrations embed.FS

// experiment is a stored experiment at one revision.
type experiment struct {
	*grid.Grid
	revision string
}

type store struct {
	db *database.DB
	// latest saves decoding an experiment for each of its trials.
	latest atomic.Pointer[experiment]
}

func openStore(ctx context.Context, db *database.DB) (*store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	return &store{db: db}, db.Migrate(ctx, "bench", files)
}

// put stores an experiment and forgets its failed trials. If that changes nothing the revision stays, and with it the
// trials that are queued or under way.
func (s *store) put(ctx context.Context, g *grid.Grid) error {
	definition, err := proto.MarshalOptions{Deterministic: true}.Marshal(g.Experiment)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		forgotten, err := tx.Exec(`DELETE FROM bench_trials WHERE experiment = $1 AND error <> ''`, g.GetName())
		if err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT INTO bench_experiments (name, revision, definition) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET revision = excluded.revision, definition = excluded.definition
			WHERE $4 OR bench_experiments.definition <> excluded.definition`,
			g.GetName(), rand.Text(), definition, forgotten > 0)
		return err
	})
}

func noExperiment(name string) error {
	return rpc.NotFound("there is no experiment %q: `akin bench list` shows those that are stored", name)
}

func (s *store) get(ctx context.Context, name string) (found *experiment, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		var revision string
		err := tx.Row(`SELECT revision FROM bench_experiments WHERE name = $1`, name).Scan(&revision)
		if errors.Is(err, sql.ErrNoRows) {
			return noExperiment(name)
		}
		if found = s.latest.Load(); err != nil || found != nil && found.revision == revision {
			return err
		}
		var encoded []byte
		var definition benchv1.Experiment
		if err := tx.Row(`SELECT definition FROM bench_experiments WHERE name = $1`, name).Scan(&encoded); err != nil {
			return err
		}
		if err := proto.Unmarshal(encoded, &definition); err != nil {
			return err
		}
		g, err := grid.New(&definition)
		if err == nil {
			found = &experiment{g, revision}
			s.latest.Store(found)
		}
		return err
	})
	return found, err
}

func (s *store) names(ctx context.Context) (names []string, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		names = nil
		return tx.Each(func(rows *sql.Rows) error {
			names = append(names, "")
			return rows.Scan(&names[len(names)-1])
		}, `SELECT name FROM bench_experiments ORDER BY name`)
	})
	return names, err
}

func (s *store) remove(ctx context.Context, name string) error {
	if _, err := s.get(ctx, name); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		if _, err := tx.Exec(`DELETE FROM bench_experiments WHERE name = $1`, name); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM bench_trials WHERE experiment = $1`, name)
		return err
	})
}

// addTrial keeps the first outcome of a trial that ran twice, and none if the experiment has been deleted.
func (s *store) addTrial(ctx context.Context, name, setup string, trial *benchv1.Trial) error {
	light := proto.CloneOf(trial)
	light.Diagnostics = nil
	outcome, err := proto.Marshal(light)
	if err != nil {
		return err
	}
	// The seed keeps the message from being empty, which a driver would store as NULL.
	diagnostics, err := proto.Marshal(&benchv1.Trial{Seed: trial.GetSeed(), Diagnostics: trial.GetDiagnostics()})
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		_, err := tx.Exec(`INSERT INTO bench_trials (experiment, setup, seed, error, outcome, diagnostics)
			SELECT name, $2, $3, $4, $5, $6 FROM bench_experiments WHERE name = $1 ON CONFLICT DO NOTHING`,
			name, setup, trial.GetSeed(), trial.GetError(), outcome, diagnostics)
		return err
	})
}

func (s *store) hasTrial(ctx context.Context, name, setup string, seed int32) (found bool, err error) {
	err = s.db.Read(ctx, func(tx *database.Tx) error {
		return tx.Row(`SELECT count(*) > 0 FROM bench_trials WHERE experiment = $1 AND setup = $2 AND seed = $3`,
			name, setup, seed).Scan(&found)
	})
	return found, err
}

// What withTrials reads of each trial. Messages that follow each other decode as one.
const (
	outcomesOnly    = "outcome, NULL"
	withDiagnostics = "outcome, diagnostics"
)

// withTrials calls read, perhaps more than once, with one snapshot of an experiment's trials.
func (s *store) withTrials(ctx context.Context, name, columns string, read func(grid.Stored)) error {
	return s.db.Read(ctx, func(tx *database.Tx) (err error) {
		read(func(setup string) map[int32]*benchv1.Trial {
			trials := map[int32]*benchv1.Trial{}
			if err != nil {
				return trials
			}
			err = tx.Each(func(rows *sql.Rows) error {
				var outcome, diagnostics []byte
				var trial benchv1.Trial
				if err := rows.Scan(&outcome, &diagnostics); err != nil {
					return err
				}
				err := proto.Unmarshal(append(outcome, diagnostics...), &trial)
				trials[trial.GetSeed()] = &trial
				return err
			}, `SELECT `+columns+` FROM bench_trials WHERE experiment = $1 AND setup = $2`, name, setup)
			return trials
		})
		return err
	})
}
