package database

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/akin/akin/internal/rpc"
)

const poolerRemedy = "connect to PostgreSQL directly, or through a pooler in session mode"

// checkSessions refuses a pooler in transaction mode, where an advisory lock would stay with whichever server session
// took it. There a second connection takes over the idle session of the first.
func (db *DB) checkSessions(ctx context.Context, config *pgx.ConnConfig) error {
	ctx, cancel := context.WithTimeout(ctx, 4*connectTimeout)
	defer cancel()
	var conns [2]*pgx.Conn
	for i := range conns {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err != nil {
			return db.explain(err)
		}
		defer conn.Close(ctx)
		conns[i] = conn
	}
	var firstPID, secondPID, firstPIDAgain int
	readPID := func(conn *pgx.Conn, pid *int) error {
		return conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(pid)
	}
	err := readPID(conns[0], &firstPID)
	if err == nil {
		err = pgx.BeginFunc(ctx, conns[1], func(pgx.Tx) error {
			if err := readPID(conns[1], &secondPID); err != nil || secondPID == firstPID {
				return err
			}
			return readPID(conns[0], &firstPIDAgain)
		})
	}
	if err == nil && firstPIDAgain != firstPID {
		return rpc.Invalid("%s is behind a pooler in transaction mode, where locks do not hold: %s", db, poolerRemedy)
	}
	return db.explain(err)
}
