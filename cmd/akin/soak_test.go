//go:build slow

package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

var soakTime = flag.Duration("soak", 5*time.Minute, "how long the crowd labels")

const (
	soakRuns, labelersPerRun = 50, 4
	meanThought              = 400 * time.Millisecond
)

// crowd labels runs on a server, a question at a time, and notes each wait from an answer to the next question.
type crowd struct {
	sync.Mutex
	waits    []time.Duration
	finished int
}

func TestACrowdLeaksNothing(t *testing.T) {
	d := newDesk(t, 0)
	server, address := d.serveAll()
	url := server.Await(`http=(\S+) `)
	var c crowd
	// The first wave fills the pools and caches that a server keeps, so that the second can be compared with it.
	d.must(c.work(d, address, "warm", *soakTime/20))
	before := d.quietUsage(url, nil)
	c.waits = nil
	d.must(c.work(d, address, "soak", *soakTime))
	after := d.quietUsage(url, before)

	slices.Sort(c.waits)
	at := func(share float64) time.Duration {
		return c.waits[int(share*float64(len(c.waits)-1))].Round(10 * time.Microsecond)
	}
	t.Logf("%d answers, %d runs finished; from an answer to the next question: median %v, 99th percentile %v, longest %v",
		len(c.waits), c.finished, at(0.5), at(0.99), at(1))
	t.Logf("before: %v\nafter: %v", before, after)
	if leaked(before, after) {
		t.Error("the server kept more than it had before")
	}
}

// allowances is by how much each of the server's metrics may grow.
var allowances = map[string]float64{"go_goroutines": 5, "process_open_fds": 5, "go_memstats_next_gc_bytes": 16 << 20}

func leaked(before, after map[string]float64) bool {
	for name, allowance := range allowances {
		if after[name] > before[name]+allowance {
			return true
		}
	}
	return false
}

// quietUsage reads the metrics once they are as low as before, or else after an idle server's next collection is due.
// With nothing to compare, it waits for the goroutines to stop falling.
func (d desk) quietUsage(url string, before map[string]float64) map[string]float64 {
	last := d.usage(url)
	for range 150 {
		time.Sleep(time.Second)
		now := d.usage(url)
		if before == nil && now["go_goroutines"] >= last["go_goroutines"] || before != nil && !leaked(before, now) {
			return now
		}
		last = now
	}
	return last
}

func (d desk) usage(url string) map[string]float64 {
	response, err := http.Get(url + "/metrics")
	d.must(err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	d.must(err)
	usage := map[string]float64{}
	for _, line := range regexp.MustCompile(`(?m)^(\w+) (\S+)$`).FindAllStringSubmatch(string(page), -1) {
		if _, wanted := allowances[line[1]]; wanted || line[1] == "process_resident_memory_bytes" || line[1] == "process_cpu_seconds_total" {
			usage[line[1]], err = strconv.ParseFloat(line[2], 64)
			d.must(err)
		}
	}
	if usage["go_goroutines"] == 0 {
		d.Fatalf("no count of goroutines in:\n%s", page)
	}
	return usage
}

// work keeps soakRuns runs going, each on a connection of its own. A run that finishes is followed by another.
func (c *crowd) work(d desk, address, prefix string, length time.Duration) error {
	end := time.Now().Add(length)
	ctx, cancel := context.WithDeadline(d.Context(), end.Add(2*time.Minute))
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for slot := range soakRuns {
		conn := d.dial(address)
		group.Go(func() error {
			defer conn.Close()
			for n := 0; time.Now().Before(end); n++ {
				run := newRemoteRun(conn, conn, fmt.Sprint(prefix, slot, "-", n), 100+2*slot, uint64(slot+n*soakRuns))
				if err := c.label(ctx, run, end); err != nil {
					return fmt.Errorf("%s: %w", run.name, err)
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// label works on a run until it finishes or the time is up, and checks what the server then holds.
func (c *crowd) label(ctx context.Context, run *remoteRun, end time.Time) error {
	if err := run.start(ctx, 4*labelersPerRun); err != nil {
		return err
	}
	working, stop := context.WithDeadline(ctx, end)
	defer stop()
	var people errgroup.Group
	acknowledged := make([][]answer.Pair, labelersPerRun)
	for i := range acknowledged {
		people.Go(func() (err error) {
			acknowledged[i], err = c.person(ctx, working.Done(), run, fmt.Sprint("person", i))
			return err
		})
	}
	outcome := run.wait(working)
	stop()
	if err := people.Wait(); err != nil {
		return err
	}
	if err := run.checkLedger(ctx, slices.Concat(acknowledged...)); err != nil {
		return err
	}
	if outcome != nil && time.Now().Before(end) {
		return outcome
	} else if outcome != nil {
		_, err := run.solver.CancelRun(ctx, &solverv1.CancelRunRequest{Run: run.name})
		return err
	}
	c.Lock()
	c.finished++
	c.Unlock()
	return run.checkResult(ctx)
}

func (c *crowd) person(ctx context.Context, stop <-chan struct{}, run *remoteRun, name string) (acknowledged []answer.Pair, _ error) {
	var answered time.Time
	for {
		questions, err := run.lease(ctx, name, 1)
		if err != nil {
			return nil, err
		}
		var thought time.Duration
		if len(questions.GetIds()) > 0 {
			thought = meanThought/2 + rand.N(meanThought)
			if c.Lock(); !answered.IsZero() {
				c.waits = append(c.waits, time.Since(answered))
			}
			c.Unlock()
		}
		select {
		case <-stop:
			return acknowledged, nil
		case <-time.After(thought):
		}
		if thought > 0 {
			answered = time.Now()
			pairs, err := run.submit(ctx, name, questions)
			if err != nil {
				return nil, err
			}
			acknowledged = append(acknowledged, pairs...)
		}
	}
}
