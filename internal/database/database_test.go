package database_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/database/databasetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	first  = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE notes (id BIGINT PRIMARY KEY, body BYTEA);")}
	second = &fstest.MapFile{Data: []byte("-- +goose Up\nCREATE TABLE more (id BIGINT);")}
	old    = fstest.MapFS{"1_notes.sql": first}
	newer  = fstest.MapFS{"1_notes.sql": first, "2_more.sql": second}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v, want one line with %q", err, phrase)
	}
}

func open(t *testing.T, location string) *database.DB {
	t.Helper()
	db := databasetest.Open(t, location)
	must(t, db.Migrate(t.Context(), "test", old))
	return db
}

func insert(id int, body []byte) func(*database.Tx) error {
	return func(tx *database.Tx) error {
		_, err := tx.Exec("INSERT INTO notes VALUES ($1, $2) ON CONFLICT DO NOTHING", id, body)
		return err
	}
}

func count(t *testing.T, db *database.DB) (n int) {
	t.Helper()
	must(t, db.Read(t.Context(), func(tx *database.Tx) error { return tx.Row("SELECT count(*) FROM notes").Scan(&n) }))
	return n
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		db, failure := open(t, location), errors.New("no")
		must(t, db.Write(t.Context(), insert(1, []byte("1"))))
		err := db.Write(t.Context(), func(tx *database.Tx) error { return errors.Join(insert(2, nil)(tx), failure) })
		if !errors.Is(err, failure) || count(t, db) != 1 {
			t.Fatalf("got %v and %d rows", err, count(t, db))
		}
	})
}

func TestProcessesMayStartTogether(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				db, err := database.Open(t.Context(), location)
				if err == nil {
					err = errors.Join(db.Migrate(t.Context(), "test", newer), db.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestANewerStoreIsRefused(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		db := open(t, location)
		must(t, db.Write(t.Context(), insert(1, nil)))
		must(t, db.Migrate(t.Context(), "test", newer))
		wantError(t, db.Migrate(t.Context(), "test", old), "newer akin")
		if count(t, db) != 1 {
			t.Fatal("a row was lost")
		}
	})
}

func TestFilesArePrivateWhateverTheFolderIsCalled(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	folder := filepath.Join(t.TempDir(), "my runs?#%41")
	db := open(t, folder)
	must(t, db.Write(t.Context(), insert(1, nil)))
	_, err := db.Lock(t.Context(), "../run", "")
	must(t, err)
	must(t, filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	if _, err := os.Stat(filepath.Join(folder, database.FileName+"-wal")); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedFileIsLeftAsItIs(t *testing.T) {
	folder := t.TempDir()
	path, rubbish := filepath.Join(folder, database.FileName), strings.Repeat("not a database ", 500)
	must(t, os.WriteFile(path, []byte(rubbish), 0o600))
	_, err := database.Open(t.Context(), folder)
	wantError(t, err, "is damaged")
	if after, _ := os.ReadFile(path); string(after) != rubbish {
		t.Fatal("the file was changed")
	}
}

func TestDamagePastTheFirstPageIsNamedToo(t *testing.T) {
	const page = 4096
	folder := t.TempDir()
	path := filepath.Join(folder, database.FileName)
	must(t, open(t, folder).Close())
	content, err := os.ReadFile(path)
	must(t, err)
	copy(content[page:], strings.Repeat("?", len(content)))
	must(t, os.WriteFile(path, content, 0o600))
	wantError(t, databasetest.Open(t, folder).Migrate(t.Context(), "test", old), "is damaged")
}

func TestAFolderThatCannotBeMade(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	_, err := database.Open(t.Context(), file)
	wantError(t, err, "choose another --data")
}

func TestFullAndReadOnlyStoresKeepWhatTheyHave(t *testing.T) {
	for pragma, phrase := range map[string]string{"max_page_count = 16": "disk is full", "query_only = 1": "make it writable"} {
		db := open(t, t.TempDir())
		must(t, db.Write(t.Context(), insert(1, nil)))
		wantError(t, db.Write(t.Context(), func(tx *database.Tx) error {
			_, err := tx.Exec("PRAGMA " + pragma)
			return errors.Join(err, insert(2, make([]byte, 1<<20))(tx))
		}), phrase)
		if count(t, db) != 1 {
			t.Fatal("a row was lost")
		}
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	t.Parallel()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	go func() {
		for conn, err := server.Accept(); err == nil; conn, err = server.Accept() {
			_ = conn.Close()
		}
	}()
	for location, code := range map[string]codes.Code{
		"postgres://u:hunter2@" + server.Addr().String() + "/akin": codes.Unavailable,
		"postgres://u:hunter2@[bad/akin":                           codes.InvalidArgument,
		"mysql://u:hunter2@" + server.Addr().String() + "/akin":    codes.InvalidArgument,
	} {
		_, err := database.Open(t.Context(), location)
		wantError(t, err, "database")
		if status.Code(err) != code || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v: %v", location, status.Code(err), err)
		}
	}
}

func TestMemoryStoresAreSeparate(t *testing.T) {
	for range 2 {
		db, err := database.OpenMemory(t.Context())
		must(t, err)
		t.Cleanup(func() { must(t, db.Close()) })
		must(t, db.Migrate(t.Context(), "test", old))
		if count(t, db) != 0 {
			t.Fatal("a new store has rows")
		}
		must(t, db.Write(t.Context(), insert(1, nil)))
	}
}
