package database_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/database/databasetest"
)

func TestOnlyASessionModePoolerIsAccepted(t *testing.T) {
	location := databasetest.Postgres(t)
	if _, err := exec.LookPath("pgbouncer"); err != nil {
		t.Skip("install pgbouncer to test behind a pooler")
	}
	server, err := pgx.ParseConfig(location)
	if err != nil {
		t.Fatal(err)
	}
	for mode, expectedError := range map[string]string{"session": "", "transaction": "transaction mode"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		port, directory := listener.Addr().(*net.TCPAddr).Port, t.TempDir()
		_ = listener.Close()
		config := fmt.Sprintf("[databases]\nakin = host=%s port=%d dbname=%s user=%s connect_query='SET search_path = %s'\n"+
			"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\nauth_type = any\npool_mode = %s\n",
			server.Host, server.Port, server.Database, server.User, server.RuntimeParams["search_path"], port, mode)
		if os.Geteuid() == 0 {
			config += "user = nobody\n"
		}
		if err := os.WriteFile(filepath.Join(directory, "pooler.ini"), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		akintest.StartProgram(t, directory, nil, "pgbouncer", "pooler.ini").Await("process up")

		// The second start would meet any lock that the first had leaked.
		for range 2 {
			db, err := database.Open(t.Context(), fmt.Sprintf("host=127.0.0.1 port=%d dbname=akin sslmode=disable", port))
			if err == nil {
				err = db.Close()
			}
			if (err == nil) != (expectedError == "") || err != nil && !strings.Contains(err.Error(), expectedError) {
				t.Errorf("in %s mode: %v", mode, err)
			}
		}
	}
}
