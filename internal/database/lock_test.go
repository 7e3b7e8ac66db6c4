package database_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/database/databasetest"
)

func wantLocked(t *testing.T, db *database.DB, name string) (address string) {
	t.Helper()
	_, err := db.Lock(t.Context(), name, "")
	locked, ok := errors.AsType[*database.LockedError](err)
	if !ok {
		t.Fatalf("got %v, want the lock to be held", err)
	}
	return locked.Address
}

// awaitLock takes a lock whose holder the server may not yet have missed.
func awaitLock(t *testing.T, db *database.DB, name string) *database.Lock {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		lock, err := db.Lock(t.Context(), name, "")
		if err == nil || time.Now().After(deadline) {
			must(t, err)
			return lock
		}
	}
}

func TestALockHasOneHolder(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		one, other := open(t, location), open(t, location)
		lock, err := one.Lock(t.Context(), "run", "one:1")
		must(t, err)
		wantLocked(t, one, "run")
		if address := wantLocked(t, other, "run"); one.Pool() != nil && address != "one:1" {
			t.Errorf("the holder is at %q", address)
		}
		awaitLock(t, other, "another run")

		must(t, lock.Write(t.Context(), insert(1, nil)))
		lock.Release()
		awaitLock(t, other, "run")
		lock.Release()
		wantLocked(t, one, "run")
		if err := lock.Write(t.Context(), insert(2, nil)); !errors.Is(err, database.ErrLockLost) || count(t, one) != 1 {
			t.Fatalf("a released lock wrote: %v", err)
		}
	})
}

func TestALockDiesWithItsProcess(t *testing.T) {
	const holdIn = "AKIN_TEST_HOLD_LOCK_IN"
	if location := os.Getenv(holdIn); location != "" {
		awaitLock(t, open(t, location), "run")
		fmt.Println("held")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	databasetest.Each(t, func(t *testing.T, location string) {
		holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestALockDiesWithItsProcess$")
		holder.Env = append(os.Environ(), holdIn+"="+location)
		_, err := holder.StdinPipe()
		must(t, err)
		output, err := holder.StdoutPipe()
		must(t, err)
		must(t, holder.Start())
		_, err = bufio.NewReader(output).ReadString('\n')
		must(t, err)

		db := open(t, location)
		wantLocked(t, db, "run")
		must(t, holder.Process.Kill())
		_ = holder.Wait()
		awaitLock(t, db, "run")
	})
}

func TestAnOutageIsWaitedOutAndKeepsTheLock(t *testing.T) {
	location := databasetest.Postgres(t)
	db := open(t, location)
	lock := awaitLock(t, db, "run")
	attempts := 0
	must(t, lock.Write(t.Context(), func(tx *database.Tx) error {
		if attempts++; attempts == 1 {
			databasetest.Disconnect(t, location)
		}
		return insert(1, nil)(tx)
	}))
	if attempts != 2 || count(t, db) != 1 {
		t.Fatalf("%d attempts left %d rows", attempts, count(t, db))
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for retaken := false; !retaken; time.Sleep(10 * time.Millisecond) {
		must(t, db.Pool().QueryRow(ctx, `SELECT count(*) > 0 FROM pg_locks JOIN pg_stat_activity USING (pid)
			WHERE locktype = 'advisory' AND application_name = current_setting('application_name')`).Scan(&retaken))
	}
	wantLocked(t, open(t, location), "run")
}

func TestAHolderThatWasReplacedCannotWrite(t *testing.T) {
	location := databasetest.Postgres(t)
	db := open(t, location)
	writer, watcher := awaitLock(t, db, "writer"), awaitLock(t, db, "watcher")
	databasetest.Exec(t, location, "UPDATE locks SET token = 'a successor'")
	if err := writer.Write(t.Context(), insert(1, nil)); !errors.Is(err, database.ErrLockLost) || count(t, db) != 0 {
		t.Fatalf("got %v", err)
	}
	databasetest.Disconnect(t, location)
	<-watcher.Lost()
}
