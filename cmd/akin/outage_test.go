package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/akin/akin/internal/database/databasetest"
)

// Each outage frees every lock, so the ledger and the run may each pass to either replica.
func TestReplicasFinishARunThroughOutages(t *testing.T) {
	location := databasetest.Postgres(t)
	d := newDesk(t, 400)
	replicas := d.serve("--data", location) + "," + d.serve("--data", location)
	for runs, left := 0, *kills; left > 0; runs++ {
		name := fmt.Sprint("run", runs)
		solve := d.start("solve", "items.csv", "--server", replicas, "--run", name, "--out", name+".csv", "--no-features",
			"--in-flight=4", d.program(name+".log", "fine"))
		for ended := false; !ended && left > 0; {
			select {
			case <-solve.Exited():
				ended = true
			case <-moment():
				databasetest.Disconnect(t, location)
				left--
			}
		}
		solve.Expect(0)
		d.expectExact(name + ".csv")
		answered := len(d.lines(name + ".log"))
		if kept := strings.Count(d.akin(0, "runs", "export", name, "answers", "--server", replicas).out, "\n") - 1; kept != answered {
			t.Errorf("%d answers were given and %d are kept", answered, kept)
		}
	}
}
