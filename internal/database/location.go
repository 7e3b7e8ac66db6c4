package database

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/akin/akin/internal/rpc"
)

var (
	// serverPattern matches what is meant as a server, whether or not it is in a form that can be read.
	serverPattern = regexp.MustCompile(`(?i)://|^postgres(ql)?:|(^|[\s;])(host|hostaddr|server|service|dbname|database|user|password|pwd)\s*=`)
	// schemePattern allows the driver suffix that SQLAlchemy adds.
	schemePattern = regexp.MustCompile(`^postgres(ql)?(\+\w+)?://`)
	// keywordPattern matches libpq's form, host=... dbname=...
	keywordPattern = regexp.MustCompile(`^\s*([a-z_]+\s*=\s*('(\\.|[^'\\])*'|[^\s';]+)(\s+|$))+$`)
)

// IsURL reports whether a location names a database server and not a directory. An existing store is always a directory.
func IsURL(location string) bool {
	_, err := os.Stat(filepath.Join(location, FileName))
	return err != nil && serverPattern.MatchString(location)
}

func parseServerLocation(location string) (*pgxpool.Config, error) {
	if schemePattern.MatchString(location) || keywordPattern.MatchString(location) {
		if config, err := pgxpool.ParseConfig(schemePattern.ReplaceAllLiteralString(location, "postgres://")); err == nil {
			return config, nil
		}
	}
	// The cause is left out: it quotes the location, and a malformed one may not have its password hidden.
	return nil, rpc.Invalid("cannot read the database URL: write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, or name a directory")
}
