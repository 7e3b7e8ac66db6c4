// Package database opens the place where runs are kept, a folder with SQLite or a PostgreSQL server, so that one set
// of queries serves both. Queries use $1, $2 for arguments, and the types TEXT, BIGINT, DOUBLE PRECISION and BYTEA.
package database

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/akin/akin/internal/rpc"
)

// DB is an open store. It is safe for concurrent use.
type DB struct {
	// name is the location without its secrets.
	name           string
	reader, writer *sql.DB
	locker         locker
	// pool is set for PostgreSQL.
	pool   *pgxpool.Pool
	closed atomic.Bool
}

// Open opens a postgres:// URL, or a folder, which it creates if need be.
func Open(ctx context.Context, location string) (*DB, error) {
	if IsURL(location) {
		return openPostgres(ctx, location)
	}
	return openSQLite(ctx, location)
}

// String is the location, without any password.
func (db *DB) String() string { return db.name }

// Pool is the PostgreSQL pool, or nil for a folder.
func (db *DB) Pool() *pgxpool.Pool { return db.pool }

// Close releases every lock and connection.
func (db *DB) Close() error {
	db.closed.Store(true)
	db.locker.close()
	err := errors.Join(db.reader.Close(), db.writer.Close())
	if db.pool != nil {
		db.pool.Close()
	}
	return err
}

// Read runs queries on one snapshot. After a brief outage it runs them again from the start.
func (db *DB) Read(ctx context.Context, queries func(*Tx) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.pool != nil {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.transact(ctx, db.reader, options, queries)
}

// Write runs queries in a transaction, and returns once it is on disk. After a brief outage it runs them again, even
// if the outage hid a commit that succeeded: they must be safe to repeat.
func (db *DB) Write(ctx context.Context, queries func(*Tx) error) error {
	return db.transact(ctx, db.writer, nil, queries)
}

func (db *DB) transact(ctx context.Context, pool *sql.DB, options *sql.TxOptions, queries func(*Tx) error) error {
	err := rpc.Retry(ctx, func() error {
		tx, err := pool.BeginTx(ctx, options)
		if err == nil {
			defer tx.Rollback() //nolint:errcheck // It does nothing after a commit, and adds nothing after a failure.
			if err = queries(&Tx{ctx, tx}); err == nil {
				err = tx.Commit()
			}
		}
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		return db.explain(err)
	})
	if err != nil && db.closed.Load() {
		return rpc.Unavailable("%s has been closed", db)
	}
	return err
}

// Purge erases deleted rows from a directory's files. PostgreSQL does that in its own vacuum.
func (db *DB) Purge(ctx context.Context) error {
	if _, isDirectory := db.locker.(*fileLocker); !isDirectory {
		return nil
	}
	// VACUUM drops the free pages, which an earlier version did not overwrite. It needs spare disk space, and deleting a
	// run must work without any.
	_, _ = db.writer.ExecContext(ctx, "VACUUM")
	_, err := db.writer.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return db.explain(err)
}

// Tx runs queries within a transaction.
type Tx struct {
	ctx context.Context
	tx  *sql.Tx
}

// Exec runs a statement and returns the number of rows that it changed.
func (t *Tx) Exec(query string, args ...any) (int64, error) {
	result, err := t.tx.ExecContext(t.ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Row runs a query for one row. Its Scan gives sql.ErrNoRows if there is none.
func (t *Tx) Row(query string, args ...any) *sql.Row {
	return t.tx.QueryRowContext(t.ctx, query, args...)
}

// Each runs a query and calls scan for each row.
func (t *Tx) Each(scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := t.tx.QueryContext(t.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
