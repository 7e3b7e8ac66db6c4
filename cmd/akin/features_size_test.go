//go:build slow && linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"github.com/akin/akin/internal/table"
)

// writer makes up words. Each list of them follows Zipf's law, as names do.
type writer struct{ *rand.Rand }

func (w writer) word() (word string) {
	for range 2 + w.IntN(3) {
		word += string("bcdfghklmnprstvz"[w.IntN(16)]) + string("aeiou"[w.IntN(5)])
	}
	return word
}

func (w writer) list(size int) func() string {
	words, zipf := make([]string, size), rand.NewZipf(w.Rand, 1.05, 10, uint64(size-1))
	for i := range words {
		words[i] = w.word()
	}
	return func() string { return words[zipf.Uint64()] }
}

// misspell drops, doubles, changes or swaps a letter.
func (w writer) misspell(text string) string {
	at := w.IntN(len(text) - 1)
	return text[:at] + []string{
		text[at+1 : at+2], text[at:at+1] + text[at:at+2], w.word()[:1] + text[at+1:at+2], text[at+1:at+2] + text[at:at+1],
	}[w.IntN(4)] + text[at+2:]
}

// writeRows shuffles the rows and their clusters into items.csv and truth.csv.
func (d desk) writeRows(w writer, header string, rows []string, clusters []int) {
	items, truth := []string{"id," + header}, []string{"id,cluster"}
	for id, i := range w.Perm(len(rows)) {
		items, truth = append(items, fmt.Sprint(id, ",", rows[i])), append(truth, fmt.Sprint(id, ",", clusters[i]))
	}
	d.write("items.csv", strings.Join(items, "\n"))
	d.write("truth.csv", strings.Join(truth, "\n"))
}

type cost struct {
	cpu                 time.Duration
	mebibytes           int64
	questionsAnItem, f1 float64
}

func (d desk) measure(flags ...string) cost {
	process := d.start(append([]string{"solve", "items.csv", "--labeler=truth:truth.csv", "--out=out.csv", "--json"}, flags...)...)
	state := process.State()
	if code := state.ExitCode(); code != 0 && code != 3 {
		d.Fatalf("%v:\n%s", state, process.Stderr())
	}
	summary := output{desk: d, out: process.Stdout()}.summary()
	scores, err := score(d.path("out.csv"), d.path("truth.csv"), table.Options{}, table.Options{})
	d.must(err)
	c := cost{
		state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10,
		float64(summary.Questions) / float64(summary.Items), scores.F1,
	}
	d.Logf("%d items: %.1f s of CPU, %d MiB, %.2f questions an item, pair F1 %.4f; %s",
		summary.Items, c.cpu.Seconds(), c.mebibytes, c.questionsAnItem, c.f1, summary.Reason)
	return c
}

func TestFiftyThousandRecordsAreDeduplicatedWithNoFlag(t *testing.T) {
	const records, copies = 50_000, 5000
	d, w := desk{t, t.TempDir()}, writer{rand.New(rand.NewPCG(1, 1))}
	first, last, street, town := w.list(1000), w.list(10_000), w.list(3000), w.list(200)
	var rows []string
	var clusters []int
	for i := range records - copies {
		rows = append(rows, fmt.Sprintf("%s %s,%d %s street,%s", first(), last(), 1+w.IntN(300), street(), town()))
		clusters = append(clusters, i)
	}
	for range copies {
		original := w.IntN(records - copies)
		cells := strings.Split(rows[original], ",")
		for range 1 + w.IntN(3) {
			cell := w.IntN(len(cells))
			cells[cell] = w.misspell(cells[cell])
		}
		rows, clusters = append(rows, strings.Join(cells, ",")), append(clusters, original)
	}
	d.writeRows(w, "name,address,town", rows, clusters)
	if c := d.measure(); c.f1 < 0.97 || c.questionsAnItem > 5 {
		t.Error("want a pair F1 of at least 0.97 at no more than 5 questions a record")
	}
}

const topics = 50

// measureTexts solves texts of eight words, three of them from their topic's own list.
func measureTexts(d desk, w writer, n int) cost {
	common := w.list(20_000)
	var own [topics]func() string
	for topic := range own {
		own[topic] = w.list(100)
	}
	rows, clusters := make([]string, n), make([]int, n)
	for i := range rows {
		topic := own[i%topics]
		rows[i], clusters[i] = strings.Join([]string{common(), topic(), common(), common(), topic(), common(), topic(), common()}, " "), i%topics
	}
	d.writeRows(w, "text", rows, clusters)
	return d.measure()
}

// measureVectors solves vectors of 384 numbers, each its topic's centre plus noise three times as large.
func measureVectors(d desk, w writer, n int) cost {
	const width = 384
	centres, vectors := mat.NewDense(topics, width, nil), mat.NewDense(n, width, nil)
	centres.Apply(func(int, int, float64) float64 { return w.NormFloat64() }, centres)
	items, truth := []string{"id"}, []string{"id,cluster"}
	for i := range n {
		topic := w.IntN(topics)
		for j := range width {
			vectors.Set(i, j, centres.At(topic, j)+3*w.NormFloat64())
		}
		items, truth = append(items, fmt.Sprint(i)), append(truth, fmt.Sprint(i, ",", topic))
	}
	d.write("items.csv", strings.Join(items, "\n"))
	d.write("truth.csv", strings.Join(truth, "\n"))
	d.must(table.WriteFile(d.path("vectors.npy"), func(file io.Writer) error { return npy.Write(file, vectors) }))
	return d.measure("--embeddings=vectors.npy")
}

func TestFeaturesAtTenTimesTheSize(t *testing.T) {
	for name, measure := range map[string]func(desk, writer, int) cost{"texts": measureTexts, "vectors": measureVectors} {
		t.Run(name, func(t *testing.T) {
			small := measure(desk{t, t.TempDir()}, writer{rand.New(rand.NewPCG(1, 1))}, 10_000)
			large := measure(desk{t, t.TempDir()}, writer{rand.New(rand.NewPCG(1, 1))}, 100_000)
			t.Logf("%.1f times the CPU time", large.cpu.Seconds()/small.cpu.Seconds())
			if large.mebibytes > 2048 || min(small.f1, large.f1) < 0.99 {
				t.Error("want a pair F1 of at least 0.99 within 2 GiB")
			}
		})
	}
}
