package database

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/rpc"
)

const setUpPoll = 10 * time.Millisecond

// ErrLockLost says that a lock passed to another process during an outage, or was released.
var ErrLockLost = rpc.Errorf(codes.Aborted, "another process has taken over the run")

// LockedError says that a lock is held, by another process or by this one.
type LockedError struct {
	Name string
	// Address is where the holder said that it can be reached, if the store is PostgreSQL.
	Address string
	// Changing says that the lock is being taken or given up at this moment, so that its holder is not known.
	Changing bool
}

func (e *LockedError) Error() string {
	return fmt.Sprintf("%s is in use by another process: let that one finish, or stop it", e.Name)
}

// GRPCStatus lets the status package read the kind.
func (e *LockedError) GRPCStatus() *status.Status { return status.New(codes.Aborted, e.Error()) }

// Lock is the sole right to something, such as a run. It dies with its process.
type Lock struct {
	db                   *DB
	name, address, token string
	lost                 chan struct{}
	lose                 func()
}

// locker is what differs between the two back ends.
type locker interface {
	acquire(ctx context.Context, lock *Lock) error
	// fence fails a transaction whose lock has passed on, and keeps the lock from passing on until it ends.
	fence(tx *Tx, lock *Lock) error
	release(lock *Lock)
	// exclusively waits until no other process is changing the schema.
	exclusively(ctx context.Context, work func() error) error
	close()
}

// Lock takes a named lock, or returns a *LockedError at once. The address, which may be empty, is given to those who
// find it taken.
func (db *DB) Lock(ctx context.Context, name, address string) (*Lock, error) {
	lock := &Lock{db: db, name: name, address: address, token: rand.Text(), lost: make(chan struct{})}
	lock.lose = sync.OnceFunc(func() { close(lock.lost) })
	if err := rpc.Retry(ctx, func() error { return db.explain(db.locker.acquire(ctx, lock)) }); err != nil {
		return nil, err
	}
	return lock, nil
}

// Write is DB.Write, but changes nothing and returns ErrLockLost if the lock is no longer held.
func (l *Lock) Write(ctx context.Context, queries func(*Tx) error) error {
	return l.db.Write(ctx, func(tx *Tx) error {
		select {
		case <-l.lost:
			return ErrLockLost
		default:
		}
		if err := l.db.locker.fence(tx, l); err != nil {
			return err
		}
		return queries(tx)
	})
}

// Lost is closed once the lock is known to be lost or released. A lock outlives an outage unless another takes it.
func (l *Lock) Lost() <-chan struct{} { return l.lost }

// Release gives the lock up. Calling it again does nothing.
func (l *Lock) Release() {
	l.lose()
	l.db.locker.release(l)
}
