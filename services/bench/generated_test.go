package bench_test

import (
	"strings"
	"testing"

	"github.com/akin/akin/services/bench"
)

func TestGeneratedDataRunsWithCorrelatedErrors(t *testing.T) {
	u, _ := start(t, t.TempDir(), bench.Config{})
	u.create(`
seeds: 1
truth:
  - generated: {items: 60, clusters: 20, zipf: 2, outliers: [0.1, 0.9], second-cluster: 0.1, text: 0.6, text-families: 2}
  - generated: {items: 60, duplicates: 5, text: 0.9}
labeler: "yes=0.9,0.001&similar=1,0.1&families=2,0.01&item-effect=0.2&workers=3,0.1&drift=50,0.8,0.001"
algorithm: {budget: 200}
plot: {show: f1, against: outliers}
`)
	rows := u.report().rows(t, "summary.csv")
	if len(rows) != 3 || !strings.HasPrefix(rows[1]["instance"], "generated, items=60, clusters=20, zipf=2, outliers=0.9") {
		t.Fatalf("the summary is %v", rows)
	}
	for _, row := range rows {
		if row["failed"] != "0" {
			t.Errorf("a trial failed: %v", row)
		}
	}
}
