// Package databasetest gives tests an empty store of each kind.
package databasetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/akin/akin/internal/database"
)

// Each runs a test on a new folder and on a new PostgreSQL schema.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, t.TempDir()) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Postgres returns the URL of a new schema in the database at AKIN_TEST_POSTGRES, or skips the test if that is not set.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("AKIN_TEST_POSTGRES")
	if server == "" {
		t.Skip("set AKIN_TEST_POSTGRES to a postgres:// URL to test on PostgreSQL")
	}
	location, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	Exec(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { Exec(t, server, "DROP SCHEMA "+schema+" CASCADE") })

	query := location.Query()
	query.Set("search_path", schema)
	query.Set("application_name", schema)
	location.RawQuery = query.Encode()
	return location.String()
}

// Disconnect ends every connection made with a URL from Postgres, as a restart of the server would.
func Disconnect(t testing.TB, location string) {
	t.Helper()
	Exec(t, location, `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
		WHERE application_name = current_setting('application_name') AND pid <> pg_backend_pid()`)
}

// Exec runs one statement on a connection of its own to PostgreSQL.
func Exec(t testing.TB, location, statement string) {
	t.Helper()
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, location)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Error(err)
	}
	if err := conn.Close(ctx); err != nil {
		t.Error(err)
	}
}

// Open opens a store until the test ends.
func Open(t testing.TB, location string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
