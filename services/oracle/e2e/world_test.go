//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/table"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// world is a folder with items.csv, whose items have one column, "name", and known clusters.
type world struct {
	t     testing.TB
	dir   string
	ids   []string
	truth [][]int32
	rows  map[string][]int32 // by name
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) write(name, content string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// set writes the items. With no names they are named by number, which says nothing of their clusters.
func (w *world) set(truth [][]int32, names ...string) *world {
	w.ids, w.truth, w.rows = nil, truth, map[string][]int32{}
	var items strings.Builder
	items.WriteString("id,name\n")
	for i, row := range truth {
		name := fmt.Sprint("thing", i)
		if names != nil {
			name = names[i]
		}
		w.ids, w.rows[name] = append(w.ids, strconv.Itoa(i)), row
		fmt.Fprintf(&items, "%d,%s\n", i, name)
	}
	w.write("items.csv", items.String())
	return w
}

func newWorld(t testing.TB) *world { return &world{t: t, dir: t.TempDir()} }

func (w *world) together(a, b string) bool { return membership.Shared(w.rows[a], w.rows[b]) > 0 }

func (w *world) solve(env []string, flags ...string) *akintest.Process {
	return akintest.Start(w.t, w.dir, env, append([]string{"solve", "items.csv", "--out", "found.csv", "--json"}, flags...)...)
}

func (w *world) found() [][]int32 {
	return must(must(files.ReadMemberships(filepath.Join(w.dir, "found.csv"), table.Options{})).Align(w.ids))
}

func (w *world) expectExact() {
	w.t.Helper()
	if wrong := membership.Wrong(w.truth, w.found()); len(wrong) > 0 {
		w.t.Errorf("the items %v are wrong", wrong)
	}
}

type summary struct {
	Stop      string
	Questions int
	Spent     struct {
		Questions int
		Cost      float64
	}
}

func summaryOf(p *akintest.Process) (s summary) {
	err := json.Unmarshal([]byte(p.Stdout()), &s)
	return must(s, err)
}
