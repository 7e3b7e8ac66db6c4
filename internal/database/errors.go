package database

import (
	"database/sql/driver"
	"errors"
	"io"
	"io/fs"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/grpc/codes"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/akin/akin/internal/rpc"
)

// Damaged is the error for stored data that cannot be read.
func (db *DB) Damaged(cause error) error {
	return rpc.Errorf(codes.DataLoss, "%s is damaged (%w): nothing was changed; restore it from a backup, or choose another --data", db, cause)
}

func (db *DB) full(cause error) error {
	return rpc.Errorf(codes.Internal, "cannot write to %s, whose disk is full or failing (%w): every saved answer is kept; "+
		"free some space and run the same command again", db, cause)
}

func (db *DB) readOnly(cause error) error {
	return rpc.Errorf(codes.Internal, "cannot write to %s (%w): make it writable, or choose another --data", db, cause)
}

func (db *DB) unreachable(cause error) error {
	// A failure to connect lists each attempt on a line of its own.
	text := cause.Error()
	return rpc.Unavailable("cannot reach the database at %s (%s): check that it is running, and the address in --data",
		db, strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]))
}

// explain turns a driver's error into one that names the cause and the way forward. Passing faults become Unavailable.
func (db *DB) explain(err error) error {
	if _, ok := errors.AsType[*rpc.Error](err); ok || err == nil {
		return err
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return db.explainSQLite(cause)
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return db.explainPostgres(cause)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		if errors.Is(cause, syscall.ENOSPC) {
			return db.full(cause)
		}
		return db.readOnly(cause)
	}
	if db.pool != nil && isConnectionFault(err) {
		return db.unreachable(err)
	}
	return err
}

func isConnectionFault(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

func (db *DB) explainSQLite(err *sqlite.Error) error {
	const primaryCode = 0xff
	switch err.Code() & primaryCode {
	case sqlitelib.SQLITE_FULL, sqlitelib.SQLITE_IOERR:
		return db.full(err)
	case sqlitelib.SQLITE_READONLY, sqlitelib.SQLITE_CANTOPEN, sqlitelib.SQLITE_PERM:
		return db.readOnly(err)
	case sqlitelib.SQLITE_CORRUPT, sqlitelib.SQLITE_NOTADB:
		return db.Damaged(err)
	case sqlitelib.SQLITE_BUSY:
		return rpc.Unavailable("%s is kept busy by another process (%w)", db, err)
	default:
		return err
	}
}

// The codes are from appendix A of PostgreSQL's manual.
func (db *DB) explainPostgres(err *pgconn.PgError) error {
	is := func(prefix string) bool { return strings.HasPrefix(err.Code, prefix) }
	switch {
	case is("08"), is("57P"), is("40"), is("53300"): // connection, shutdown or start-up, rollback, too many clients
		return db.unreachable(err)
	case is("53100"):
		return db.full(err)
	case is("25006"), is("42501"): // a standby, no privilege
		return db.readOnly(err)
	case is("28"), is("3D"), is("3F"): // authorisation, no such database, no such schema
		return rpc.Invalid("the database at %s refused the connection (%s): check the user, password and database in --data", db, err.Message)
	case is("XX001"), is("XX002"):
		return db.Damaged(err)
	default:
		return err
	}
}
