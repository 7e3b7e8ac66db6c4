package main

import (
	"testing"

	"github.com/akin/akin/internal/database"
)

func TestADamagedResultIsRecomputedFromTheLedger(t *testing.T) {
	for name, assignment := range map[string]string{
		"checksum mismatch":      "checksum = checksum / 2",
		"truncated, no checksum": "data = substr(data, 1, 500), checksum = NULL",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, 40)
			d.solve(0, "--data=data")
			db, err := database.Open(t.Context(), d.path("data"))
			d.must(err)
			d.must(db.Write(t.Context(), func(tx *database.Tx) error {
				_, err := tx.Exec("UPDATE solver_outcomes SET " + assignment)
				return err
			}))
			d.must(db.Close())

			d.akin(1, "runs", "export", "items", "clusters", "--data=data").says("is damaged", "akin solve")
			d.solve(0, "--data=data", "--out=out.csv").says("Continuing the run", "recomputed")
			d.expectExact("out.csv")
			d.akin(0, "runs", "export", "items", "clusters", "--data=data")
		})
	}
}
