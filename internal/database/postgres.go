package database

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/akin/akin/internal/rpc"
)

const (
	connectTimeout = 5 * time.Second
	// startTimeout is short, since a wrong address is likelier at the start than an outage.
	startTimeout = 5 * time.Second
	poolSize     = 8
)

func openPostgres(ctx context.Context, location string) (*DB, error) {
	config, err := parseServerLocation(location)
	if err != nil {
		return nil, err
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if !strings.Contains(location, "pool_max_conns") {
		config.MaxConns = poolSize
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("postgres://%s/%s", net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))), conn.Database)
	db := &DB{name: name, pool: pool, reader: stdlib.OpenDBFromPool(pool), locker: newSessionLocker(conn)}
	db.writer = db.reader

	startCtx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = rpc.Retry(startCtx, func() error { return db.explain(pool.Ping(ctx)) })
	if err == nil {
		err = db.checkSessions(ctx, conn)
	}
	if err == nil {
		err = db.SetUp(ctx, func() error {
			_, err := pool.Exec(ctx, "CREATE TABLE IF NOT EXISTS locks (name TEXT PRIMARY KEY, token TEXT NOT NULL, address TEXT NOT NULL)")
			return err
		})
	}
	if err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}
