package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"modernc.org/sqlite"

	"github.com/akin/akin/internal/rpc"
)

// Migrate brings one service's tables up to date, from the goose SQL files at the root of migrations. It refuses a
// store that a newer version has migrated.
func (db *DB) Migrate(ctx context.Context, service string, migrations fs.FS) error {
	dialect := goose.DialectSQLite3
	if db.pool != nil {
		dialect = goose.DialectPostgres
	}
	provider, err := goose.NewProvider(dialect, db.writer, migrations, goose.WithTableName(service+"_migrations"))
	if err != nil {
		return err
	}
	err = db.SetUp(ctx, func() error {
		stored, known, err := provider.GetVersions(ctx)
		if err != nil || stored == known {
			return err
		}
		if stored > known {
			return fmt.Errorf("%s was written by a newer akin (%s tables at version %d, this one knows %d): "+
				"upgrade akin, or choose another --data", db, service, stored, known)
		}
		_, err = provider.Up(ctx)
		return err
	})
	// goose takes a table that it cannot read for one that is missing, and reports its failure to create it.
	if _, ok := errors.AsType[*sqlite.Error](err); ok && status.Code(err) == codes.Unknown {
		var verdict string
		failure := db.reader.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict)
		if (failure != nil || verdict != "ok") && ctx.Err() == nil {
			return db.Damaged(errors.New("it fails SQLite's integrity check"))
		}
	}
	return err
}

// SetUp changes the schema, one process at a time.
func (db *DB) SetUp(ctx context.Context, change func() error) error {
	return rpc.Retry(ctx, func() error { return db.explain(db.locker.exclusively(ctx, change)) })
}
