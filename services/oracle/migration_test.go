package oracle_test

import (
	"cmp"
	"encoding/json/v2"
	"os"
	"testing"
	"testing/fstest"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/services/oracle"
)

// writeFirstSchema fills a store with the rows that akin wrote under the first schema, for a run of five items with
// six answers and a correction.
func writeFirstSchema(t *testing.T, location string) {
	var rows struct {
		Ledgers []struct {
			Run                 string
			Ledger              []byte
			ItemsVersion        string
			Logged, Withdrawals int64
		}
		Blocks []struct {
			Run, Series                 string
			Position, Entries, Checksum int64
			Data                        []byte
		}
	}
	text, err := os.ReadFile("testdata/schema_1.json")
	must(t, err)
	must(t, json.Unmarshal(text, &rows, json.MatchCaseInsensitiveNames(true)))
	migration, err := os.ReadFile("store/migrations/00001_ledgers.sql")
	must(t, err)
	db, err := database.Open(t.Context(), location)
	must(t, err)
	must(t, db.Migrate(t.Context(), "oracle", fstest.MapFS{"00001_ledgers.sql": {Data: migration}}))
	must(t, db.Write(t.Context(), func(tx *database.Tx) error {
		l := rows.Ledgers[0]
		_, err := tx.Exec("INSERT INTO oracle_ledgers VALUES ($1, $2, $3, $4, $5)", l.Run, l.Ledger, l.ItemsVersion, l.Logged, l.Withdrawals)
		for _, b := range rows.Blocks {
			_, blockErr := tx.Exec("INSERT INTO oracle_blocks VALUES ($1, $2, $3, $4, $5, $6)", b.Run, b.Series, b.Position, b.Entries, b.Checksum, b.Data)
			err = cmp.Or(err, blockErr)
		}
		return err
	}))
	must(t, db.Close())
}

func TestAStoreOfTheFirstSchemaOpensWholeAndTakesSets(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		writeFirstSchema(t, location)
		s := serve(t, location, oracle.Config{})
		expectedPairs := []string{
			"x0 x1 YES ann", "x3 x1 UNSURE bo", "x3 x0 UNSURE unrecorded", "x4 x1 UNSURE unrecorded", "x4 x0 YES ann", "x4 x3 UNSURE unrecorded",
			"x0 x2 NO corrected",
		}
		equal(t, s.answers(), expectedPairs)
		equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 6, ItemsShown: 12})

		s.ask(budget(7)).askSets(newSet(1, 2, 3))
		must(t, s.submitGroups("ann", s.lease("ann", 1, 0)[0], newGroup("cars", "x2", "x3")))
		s.appendConstraints(newMove("x4", "1"))
		s.crash()
		equal(t, s.answers(), expectedPairs)
		equal(t, s.listSetAnswers(), []string{"ann: [x1 x2 x3] cars[x2 x3]"})
		equal(t, len(s.listConstraints()), 1)
		equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 7, ItemsShown: 15})
	})
}
