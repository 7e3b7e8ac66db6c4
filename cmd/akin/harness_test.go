package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
)

// TestMain lets the test binary stand in for akin, and for a program that labels.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "as-akin":
		os.Args = os.Args[1:]
		main()
	case len(os.Args) > 1 && os.Args[1] == "as-labeler":
		labelByPrefix(os.Args[2], os.Args[3])
	default:
		os.Exit(m.Run())
	}
}

const stalled = "the labeler has stalled"

// labelByPrefix says yes if two items' fields start alike, and logs each answered pair. It groups a set in the same
// way, under names such as "letter p", and logs "set" and its ids. After so many answers it
// stalls, dies or prints garbage, if trouble is such as "stall:100".
func labelByPrefix(logPath, trouble string) {
	log, err := os.OpenFile(logPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		panic(err)
	}
	kind, after, _ := strings.Cut(trouble, ":")
	limit, _ := strconv.Atoi(after)
	type item struct {
		ID     string
		Fields map[string]string
	}
	for questions, n := json.NewDecoder(os.Stdin), 0; ; n++ {
		var q struct {
			ID    uint64
			A, B  item
			Items []item
		}
		if questions.Decode(&q) != nil {
			return
		}
		switch isWorking := kind == "fine" || n < limit; {
		case isWorking && q.Items != nil:
			var ids []string
			var groups []map[string]any
			for _, next := range q.Items {
				ids = append(ids, next.ID)
				groups = append(groups, map[string]any{"items": []string{next.ID}, "name": "letter " + next.Fields["text"][:1]})
			}
			_, _ = fmt.Fprintln(log, "set", strings.Join(slices.Sorted(slices.Values(ids)), " "))
			_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"id": q.ID, "groups": groups})
		case isWorking:
			_, _ = fmt.Fprintln(log, min(q.A.ID, q.B.ID), max(q.A.ID, q.B.ID))
			verdict := map[bool]string{true: "yes", false: "no"}[q.A.Fields["text"][0] == q.B.Fields["text"][0]]
			fmt.Printf(`{"id": %d, "answer": %q}`+"\n", q.ID, verdict)
		case kind == "die":
			os.Exit(7)
		case kind == "garbage":
			fmt.Println("Traceback (most recent call last):")
		case n == limit:
			fmt.Fprintln(os.Stderr, stalled)
		}
	}
}

// desk is a user's working folder, with items.csv and truth.csv in it.
type desk struct {
	*testing.T
	folder string
}

func newDesk(t *testing.T, items int) desk {
	t.Parallel()
	d := desk{t, t.TempDir()}
	d.writeItems(items)
	return d
}

// writeItems puts item i in cluster i mod 4, with whose letter its text starts.
func (d desk) writeItems(n int) {
	items, truth := "id,text\n", "id,cluster\n"
	for i := range n {
		items += fmt.Sprintf("x%d,%c%d\n", i, 'p'+i%4, i)
		truth += fmt.Sprintf("x%d,%c\n", i, 'p'+i%4)
	}
	d.write("items.csv", items)
	d.write("truth.csv", truth)
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.folder, name) }

func (d desk) write(name, content string) {
	d.Helper()
	d.must(os.WriteFile(d.path(name), []byte(content), 0o600))
}

func (d desk) read(name string) string {
	d.Helper()
	content, err := os.ReadFile(d.path(name))
	d.must(err)
	return string(content)
}

func (d desk) lines(name string) []string {
	return strings.Split(strings.TrimSpace(d.read(name)), "\n")
}

func (d desk) self() string {
	path, err := os.Executable()
	d.must(err)
	return path
}

// program is the flag for a labeler that logs to the named file.
func (d desk) program(log, trouble string) string {
	return fmt.Sprintf("--labeler=exec:'%s' as-labeler %s %s", d.self(), log, trouble)
}

func (d desk) start(args ...string) *akintest.Process {
	d.Helper()
	env := []string{"AKIN_DATA=", "AKIN_TOKEN=", "GORACE=atexit_sleep_ms=0"}
	return akintest.StartProgram(d, d.folder, env, d.self(), append([]string{"as-akin"}, args...)...)
}

type output struct {
	desk
	out, err string
}

// akin runs a command, which must end with the given exit code.
func (d desk) akin(code int, args ...string) output {
	d.Helper()
	process := d.start(args...).Expect(code)
	return output{d, process.Stdout(), process.Stderr()}
}

func (o output) says(texts ...string) output {
	o.Helper()
	for _, text := range texts {
		if !strings.Contains(o.out+o.err, text) {
			o.Errorf("%q is not in:\n%s%s", text, o.out, o.err)
		}
	}
	return o
}

func (o output) summary() (s summaryJSON) {
	o.Helper()
	o.must(json.Unmarshal([]byte(o.out), &s))
	return s
}

// serve starts a server on a free port, and returns its address.
func (d desk) serve(args ...string) string {
	d.Helper()
	return d.start(append([]string{"serve", "--listen=127.0.0.1:0", "--http="}, args...)...).Await(`grpc=(\S+) `)
}

func (d desk) expectExact(result string) {
	d.Helper()
	report, err := score(d.path(result), d.path("truth.csv"), table.Options{}, table.Options{})
	d.must(err)
	if report.Wrong > 0 {
		d.Errorf("%s has the items %q wrong", result, report.WrongIDs)
	}
}

// clusterOf returns the clusters of each item in a result, as text.
func (d desk) clusterOf(result string) map[string]string {
	d.Helper()
	found, err := files.ReadMemberships(d.path(result), table.Options{})
	d.must(err)
	clusters := map[string]string{}
	for item, id := range found.IDs {
		for _, cluster := range found.Rows[item] {
			clusters[id] += found.Clusters[cluster]
		}
	}
	return clusters
}
