package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"hash/crc32"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/outcome"
)

// ErrStaleOutcome says that a run's outcomes were replaced since its lineage was read.
var ErrStaleOutcome = rpc.Errorf(codes.Aborted, "the run's result has changed meanwhile")

type outcomeRow struct {
	kind, version string
	data          []byte
}

// encode returns a row for each of outcomes that is not nil, and caches them.
func (c *outcomeCache) encode(outcomes ...*outcome.Outcome) (rows []outcomeRow, err error) {
	for _, o := range outcomes {
		if o == nil {
			continue
		}
		row := outcomeRow{kind: kindCheckpoint, version: rand.Text()}
		if o.Final {
			row.kind = kindResult
		}
		if row.data, err = o.Encode(); err != nil {
			return nil, err
		}
		c.put(row.version, o)
		rows = append(rows, row)
	}
	return rows, nil
}

// readVersion returns the value of outcome.Lineage.Version.
func readVersion(tx *database.Tx, run string) (version string, err error) {
	err = tx.Each(func(row *sql.Rows) error {
		var part string
		err := row.Scan(&part)
		version += part
		return err
	}, "SELECT version FROM solver_outcomes WHERE run = $1 ORDER BY kind", run)
	return version, err
}

// writeOutcomes stores rows in order, if expectedVersion is that of the stored lineage. Each row also removes the
// checkpoint. The transaction must have locked the run's row.
func writeOutcomes(tx *database.Tx, run, expectedVersion string, rows []outcomeRow) error {
	version, err := readVersion(tx, run)
	if err != nil {
		return err
	}
	if version != expectedVersion {
		return ErrStaleOutcome
	}
	for _, row := range rows {
		if _, err := tx.Exec("DELETE FROM solver_outcomes WHERE run = $1 AND kind IN ($2, $3)", run, row.kind, kindCheckpoint); err != nil {
			return err
		}
		_, err = tx.Exec("INSERT INTO solver_outcomes (run, kind, version, data, checksum) VALUES ($1, $2, $3, $4, $5)",
			run, row.kind, row.version, row.data, int64(crc32.ChecksumIEEE(row.data)))
		if err != nil {
			return err
		}
	}
	return nil
}

// ReplaceOutcomes stores lineage.Result and lineage.Checkpoint, and the result's summary in the run's record. It needs
// no lock. It returns ErrStaleOutcome unless lineage.Version is the stored one.
func (s *Store) ReplaceOutcomes(ctx context.Context, name string, lineage outcome.Lineage) error {
	rows, err := s.cache.encode(lineage.Result, lineage.Checkpoint)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *database.Tx) error {
		var data []byte
		err := tx.Row("UPDATE solver_runs SET running = running WHERE name = $1 RETURNING run", name).Scan(&data)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrStaleOutcome
		} else if err != nil {
			return err
		}
		if err := writeOutcomes(tx, name, lineage.Version, rows); err != nil || lineage.Result == nil {
			return err
		}
		run := new(solverv1.Run)
		if err := proto.Unmarshal(data, run); err != nil {
			return s.db.Damaged(err)
		}
		run.Summary, run.UpdateTime = lineage.Result.Summary(), timestamppb.Now()
		if data, err = proto.Marshal(run); err == nil {
			_, err = tx.Exec("UPDATE solver_runs SET run = $1 WHERE name = $2", data, name)
		}
		return err
	})
}
