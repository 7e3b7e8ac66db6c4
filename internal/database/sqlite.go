package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const (
	// FileName is the database file within a data directory.
	FileName = "akin.db"

	// With synchronous FULL a commit survives a power cut as well as a crash. On macOS that takes fullfsync too.
	sqliteOptions = "_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
		"&_pragma=journal_size_limit(67108864)&_pragma=secure_delete(ON)&_pragma=fullfsync(ON)&_pragma=checkpoint_fullfsync(ON)"
	sqliteReaders = 4
)

func openSQLite(ctx context.Context, directory string) (*DB, error) {
	locks := filepath.Join(directory, "locks")
	db := &DB{name: directory, locker: &fileLocker{directory: locks, held: map[*Lock]*flock.Flock{}}}
	path, err := filepath.Abs(filepath.Join(directory, FileName))
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(locks, 0o700); err != nil {
		return nil, db.explain(err)
	}
	if err := db.SetUp(ctx, func() error { return db.createFile(ctx, path) }); err != nil {
		return nil, err
	}
	if db.reader, err = sql.Open("sqlite", formatURI(path)); err != nil {
		return nil, err
	}
	db.reader.SetMaxOpenConns(sqliteReaders)
	db.reader.SetMaxIdleConns(sqliteReaders)
	if db.writer, err = sql.Open("sqlite", formatURI(path)+"&_txlock=immediate"); err != nil {
		return nil, err
	}
	// Writers queue here rather than poll SQLite's lock.
	db.writer.SetMaxOpenConns(1)

	// A restored backup may be in another journal mode.
	if err = db.SetUp(ctx, func() error { return enableWAL(ctx, db.writer) }); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func formatURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: sqliteOptions}).String()
}

func enableWAL(ctx context.Context, pool *sql.DB) error {
	_, err := pool.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// createFile puts a new database in place only once it has its header, so an empty file is always damage. SQLite would
// take one for a new database, and delete its write-ahead log.
func (db *DB) createFile(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if log, logErr := os.Stat(path + "-wal"); err == nil && info.Size() == 0 || errors.Is(err, fs.ErrNotExist) && logErr == nil && log.Size() > 0 {
		return db.Damaged(fmt.Errorf("%s is empty or missing", FileName))
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// SQLite copies the file's mode to the journal.
	temporaryPath := path + ".new"
	if err := os.WriteFile(temporaryPath, nil, 0o600); err != nil {
		return err
	}
	pool, err := sql.Open("sqlite", formatURI(temporaryPath))
	if err != nil {
		return err
	}
	if err := cmp.Or(enableWAL(ctx, pool), pool.Close()); err != nil {
		return err
	}
	return os.Rename(temporaryPath, path)
}
