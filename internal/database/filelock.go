package database

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/akin/akin/internal/retry"
)

// fileLocker holds each lock on a file of its own, which the operating system unlocks when the process ends.
// A release removes the file.
type fileLocker struct {
	directory string
	mu        sync.Mutex
	held      map[*Lock]*flock.Flock
}

// tryLock returns nil if the lock is taken.
func (f *fileLocker) tryLock(name string) (*flock.Flock, error) {
	for {
		file := flock.New(filepath.Join(f.directory, fmt.Sprintf("%.12x", sha256.Sum256([]byte(name)))))
		if isLocked, err := file.TryLock(); err != nil || !isLocked {
			return nil, err
		}
		// The last holder may have removed the file since it was opened here.
		locked, err := file.Stat()
		if current, statErr := os.Stat(file.Path()); err == nil && statErr == nil && os.SameFile(locked, current) {
			return file, nil
		}
		if err := errors.Join(err, file.Unlock()); err != nil {
			return nil, err
		}
	}
}

// removeAndUnlock leaves the file behind if it cannot be removed, which does no harm.
func removeAndUnlock(file *flock.Flock) {
	err := os.Remove(file.Path())
	_ = file.Unlock()
	if err != nil && runtime.GOOS == "windows" { // There a file can be removed only while nobody has it open.
		_ = os.Remove(file.Path())
	}
}

func (f *fileLocker) acquire(_ context.Context, lock *Lock) error {
	file, err := f.tryLock(lock.name)
	if err != nil {
		return err
	}
	if file == nil {
		return &LockedError{Name: lock.name}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.held[lock] = file
	return nil
}

// fence has nothing to check: a file lock cannot be taken from a live process.
func (*fileLocker) fence(*Tx, *Lock) error { return nil }

func (f *fileLocker) release(lock *Lock) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if file := f.held[lock]; file != nil {
		removeAndUnlock(file)
		delete(f.held, lock)
	}
}

func (f *fileLocker) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for lock, file := range f.held {
		lock.lose()
		removeAndUnlock(file)
	}
	clear(f.held)
}

func (f *fileLocker) exclusively(ctx context.Context, work func() error) error {
	for {
		file, err := f.tryLock("")
		if file != nil {
			defer removeAndUnlock(file)
			return work()
		}
		if err := cmp.Or(err, retry.Sleep(ctx, setUpPoll)); err != nil {
			return err
		}
	}
}
