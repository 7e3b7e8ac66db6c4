package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// lockKey keeps deployments in different schemas of one database apart.
	lockKey          = "hashtextextended(current_schema() || '/' || $1, 0)"
	heartbeat        = 500 * time.Millisecond
	setUpLockTimeout = "30s"
	// lockNotAvailable is the SQLSTATE of a lock_timeout.
	lockNotAvailable = "55P03"
	// keepalives make the server notice a vanished machine, and free its locks, within half a minute.
	keepalives = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)

// sessionLocker holds all of a process's locks as advisory locks on one connection, so that they end with it.
// The locks table names each lock's latest holder. That fences out a holder that was cut off, and lets one that comes
// back tell whether anyone has held the lock meanwhile.
type sessionLocker struct {
	config *pgx.ConnConfig
	stop   context.CancelFunc
	done   chan struct{}

	mu   sync.Mutex
	conn *pgx.Conn
	held map[string]*Lock
	// lapsed are the held locks that the present connection has yet to take again.
	lapsed map[string]bool
}

func newSessionLocker(config *pgx.ConnConfig) *sessionLocker {
	ctx, stop := context.WithCancel(context.Background())
	s := &sessionLocker{config: config, stop: stop, done: make(chan struct{}), held: map[string]*Lock{}, lapsed: map[string]bool{}}
	go func() {
		defer close(s.done)
		for ticks := time.Tick(heartbeat); ; {
			select {
			case <-ticks:
				// A failure is met again at the next beat.
				_ = s.use(s.renew)
			case <-ctx.Done():
				return
			}
		}
	}()
	return s
}

// use runs work with the connection to itself. It takes no caller's context, since cancelling a query closes the
// connection, and with it every lock. So does any failure, which leaves no doubt about which locks are held.
func (s *sessionLocker) use(work func(context.Context) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), 4*connectTimeout)
	defer cancel()
	err := work(ctx)
	if err != nil && s.conn != nil {
		_ = s.conn.Close(ctx)
		s.conn = nil
		for name := range s.held {
			s.lapsed[name] = true
		}
	}
	return err
}

func (s *sessionLocker) connect(ctx context.Context) (err error) {
	if s.conn != nil {
		return nil
	}
	if s.conn, err = pgx.ConnectConfig(ctx, s.config); err != nil {
		return err
	}
	_, err = s.conn.Exec(ctx, keepalives)
	return err
}

func (s *sessionLocker) try(ctx context.Context, name string) (taken bool, err error) {
	err = s.conn.QueryRow(ctx, "SELECT pg_try_advisory_lock("+lockKey+")", name).Scan(&taken)
	return taken, err
}

func (s *sessionLocker) unlock(ctx context.Context, name string) error {
	_, err := s.conn.Exec(ctx, "SELECT pg_advisory_unlock("+lockKey+")", name)
	return err
}

func (s *sessionLocker) holder(ctx context.Context, name string) (token, address string, err error) {
	err = s.conn.QueryRow(ctx, "SELECT token, address FROM locks WHERE name = $1", name).Scan(&token, &address)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return token, address, err
}

func (s *sessionLocker) acquire(_ context.Context, lock *Lock) error {
	var refusal error
	err := s.use(func(ctx context.Context) error {
		if holder := s.held[lock.name]; holder != nil {
			refusal = &LockedError{Name: lock.name, Address: holder.address}
			return nil
		}
		if err := s.connect(ctx); err != nil {
			return err
		}
		taken, err := s.try(ctx, lock.name)
		if err != nil {
			return err
		}
		if !taken {
			token, address, err := s.holder(ctx, lock.name)
			refusal = &LockedError{Name: lock.name, Address: address, Changing: token == ""}
			return err
		}
		_, err = s.conn.Exec(ctx, `INSERT INTO locks VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET token = $2, address = $3`, lock.name, lock.token, lock.address)
		if err == nil {
			s.held[lock.name] = lock
		}
		return err
	})
	if err != nil {
		return err
	}
	return refusal
}

// renew checks the connection, and after an outage takes back each lock that nobody else has taken.
func (s *sessionLocker) renew(ctx context.Context) error {
	if len(s.held) == 0 {
		return nil
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	for name := range s.lapsed {
		taken, err := s.try(ctx, name)
		if err != nil {
			return err
		}
		token, _, err := s.holder(ctx, name)
		if err != nil {
			return err
		}
		if taken {
			delete(s.lapsed, name)
		}
		if token != s.held[name].token {
			if err := s.forget(ctx, s.held[name]); err != nil {
				return err
			}
		}
	}
	return s.conn.Ping(ctx)
}

func (s *sessionLocker) forget(ctx context.Context, lock *Lock) error {
	lapsed := s.lapsed[lock.name]
	delete(s.held, lock.name)
	delete(s.lapsed, lock.name)
	lock.lose()
	if lapsed {
		return nil
	}
	if _, err := s.conn.Exec(ctx, "DELETE FROM locks WHERE name = $1 AND token = $2", lock.name, lock.token); err != nil {
		return err
	}
	return s.unlock(ctx, lock.name)
}

func (*sessionLocker) fence(tx *Tx, lock *Lock) error {
	var held int
	err := tx.Row("SELECT 1 FROM locks WHERE name = $1 AND token = $2 FOR SHARE", lock.name, lock.token).Scan(&held)
	if errors.Is(err, sql.ErrNoRows) {
		lock.lose()
		return ErrLockLost
	}
	return err
}

func (s *sessionLocker) release(lock *Lock) {
	// A failure closes the connection, which frees the lock as well.
	_ = s.use(func(ctx context.Context) error {
		if s.held[lock.name] != lock {
			return nil
		}
		return s.forget(ctx, lock)
	})
}

func (s *sessionLocker) exclusively(ctx context.Context, work func() error) error {
	conn, err := pgx.ConnectConfig(ctx, s.config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// A transaction's lock cannot be left behind in a pooler's session.
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '"+setUpLockTimeout+"'"); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock("+lockKey+")", "")
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == lockNotAvailable {
			return fmt.Errorf("the schema's lock stayed taken for %s: another akin is migrating the tables, or a pooler in "+
				"transaction mode has kept the lock; restart that pooler, and %s", setUpLockTimeout, poolerRemedy)
		}
		if err != nil {
			return err
		}
		return work()
	})
}

func (s *sessionLocker) close() {
	s.stop()
	<-s.done
	_ = s.use(func(ctx context.Context) error {
		for _, lock := range s.held {
			if err := s.forget(ctx, lock); err != nil {
				return err
			}
		}
		if s.conn == nil {
			return nil
		}
		return s.conn.Close(ctx)
	})
}
