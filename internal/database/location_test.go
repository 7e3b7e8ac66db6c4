package database

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestServerLocationsAreUnderstoodOrRefused(t *testing.T) {
	for location, expectedHost := range map[string]string{
		"postgresql://akin:secret@db.example/akin":         "db.example",
		"postgresql+psycopg://akin:secret@db.example/akin": "db.example",
		"host=db.example password='a secret' dbname=akin":  "db.example",
		"Server=db.example;Password=secret":                "",
		"jdbc:postgresql://db.example/akin":                "",
		"postgres:/akin:secret@db.example/akin":            "",
		"postgresx://akin:secret@db.example/akin":          "",
	} {
		config, err := parseServerLocation(location)
		if !IsURL(location) || err == nil && config.ConnConfig.Host != expectedHost || err != nil && (expectedHost != "" || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%s: %v", location, err)
		}
	}
	for _, directory := range []string{".akin", "postgres", "runs/date=2026-01-01", `C:\runs`} {
		if IsURL(directory) {
			t.Errorf("%s is taken for a server", directory)
		}
	}
}

func TestAnEmptyOrMissingFileIsDamage(t *testing.T) {
	for _, contents := range []map[string]string{{FileName: ""}, {FileName + "-wal": "answers"}} {
		directory := t.TempDir()
		for name, content := range contents {
			if err := os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Open(t.Context(), directory); status.Code(err) != codes.DataLoss {
			t.Errorf("with %q: %v", contents, err)
		}
	}
}

func TestSQLiteAsksForAFullSync(t *testing.T) {
	db, err := Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, pragma := range []string{"fullfsync", "checkpoint_fullfsync"} {
		var isOn bool
		if err := db.writer.QueryRow("PRAGMA " + pragma).Scan(&isOn); err != nil || !isOn {
			t.Errorf("%s is off (%v)", pragma, err)
		}
	}
}
