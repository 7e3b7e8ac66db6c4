package table

import (
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

const typesPath = "testdata/types.parquet"

func TestParquetTypesBecomeText(t *testing.T) {
	assertRows(t, typesPath, Options{}, withID, [][]string{
		strings.Fields("id date local utc time price half open tags user.name user.scores links.to image kind uuid"),
		{
			"1", "2024-01-05", "1960-01-05 03:04:05.0006", "1970-01-01 00:00:00+00:00", "01:02:03", "-1.50", "0.5", "true",
			`["é",null]`, "Ann", "[0.25,2]", "[1,2]", "", "p", "00000000-0000-0000-0000-000000000005",
		},
		{"9223372036854775809", "", "", "1970-01-01 00:00:01+00:00", "", "3.00", "", "", "", "", "", "", "", "q", ""},
	})
}

func TestDamagedParquetGivesAnErrorAndNoPanic(t *testing.T) {
	content, err := os.ReadFile(typesPath)
	if err != nil {
		t.Fatal(err)
	}
	random, errorCount := rand.New(rand.NewPCG(1, 2)), 0
	for range 200 {
		damaged := []byte(string(content))
		damaged[random.IntN(len(damaged))] ^= 1 << random.IntN(8)
		_, err := readAll(writeTestFile(t, "t.parquet", string(damaged)), Options{}, withID)
		if _, namesFile := errors.AsType[*Error](err); namesFile {
			errorCount++
		} else if err != nil {
			t.Errorf("%v does not name the file", err)
		}
	}
	if errorCount == 0 {
		t.Error("no damage was detected")
	}
}
