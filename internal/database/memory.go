package database

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"sync"
)

// OpenMemory opens an empty store that lasts until it is closed. It runs one transaction at a time.
func OpenMemory(ctx context.Context) (*DB, error) {
	pool, err := sql.Open("sqlite", "file:"+rand.Text()+"?mode=memory&cache=shared&_pragma=foreign_keys(1)&_pragma=auto_vacuum(FULL)")
	if err != nil {
		return nil, err
	}
	// The data lasts as long as some connection does, and the pool drops one whose query was cancelled.
	anchor, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	pool.SetMaxOpenConns(2)
	return &DB{name: "memory", reader: pool, writer: pool, locker: &memoryLocker{anchor: anchor}}, nil
}

type memoryLocker struct {
	anchor *sql.Conn
	held   sync.Map
	setUp  sync.Mutex
}

func (m *memoryLocker) acquire(_ context.Context, lock *Lock) error {
	if _, taken := m.held.LoadOrStore(lock.name, lock); taken {
		return &LockedError{Name: lock.name}
	}
	return nil
}

func (*memoryLocker) fence(*Tx, *Lock) error { return nil }
func (m *memoryLocker) release(lock *Lock)   { m.held.CompareAndDelete(lock.name, lock) }
func (m *memoryLocker) close()               { _ = m.anchor.Close() }

func (m *memoryLocker) exclusively(_ context.Context, work func() error) error {
	m.setUp.Lock()
	defer m.setUp.Unlock()
	return work()
}
