package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/rpc"
)

var kills = flag.Int("kills", 2, "how often each test of crashes kills its process")

// moment waits for the random time at which a crash comes: mostly soon, and so also during start-up.
func moment() <-chan time.Time {
	return time.After(time.Duration(rand.ExpFloat64() * float64(300*time.Millisecond)))
}

// victim is a server that can be killed, and started again at the same address.
type victim struct {
	desk
	process *akintest.Process
	args    []string
	address string
}

func (d desk) victim(args ...string) *victim {
	process, address := d.serveAll(args...)
	return &victim{d, process, append([]string{"serve", "--http=", "--listen", address}, args...), address}
}

// serveAll is like serve, but serves pages too and also returns the process.
func (d desk) serveAll(args ...string) (process *akintest.Process, address string) {
	process = d.start(append([]string{"serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0"}, args...)...)
	return process, process.Await(`grpc=(\S+) `)
}

func (v *victim) crash() {
	select {
	case <-v.process.Exited():
		v.Fatalf("the server ended by itself:\n%s", v.process.Stderr())
	default:
		v.process.Kill()
		v.process = v.start(v.args...)
	}
}

func TestKilledServersLoseNoAcknowledgedAnswer(t *testing.T) {
	for _, killed := range []string{"oracle", "solver", "both"} {
		t.Run(killed, func(t *testing.T) {
			d := newDesk(t, 0)
			servers := map[string]*victim{}
			if killed == "both" {
				both := d.victim()
				servers = map[string]*victim{"oracle": both, "solver": both, "both": both}
			} else {
				servers["oracle"] = d.victim("oracle", "--data=oracle")
				servers["solver"] = d.victim("solver", "--data=solver", "--oracle", servers["oracle"].address)
			}
			oracle, solver := d.dial(servers["oracle"].address), d.dial(servers["solver"].address)
			for runs, left := 0, *kills; left > 0; runs++ {
				run, done := newRemoteRun(oracle, solver, fmt.Sprint("run", runs), 200, uint64(runs)), make(chan error, 1)
				go func() { done <- run.labelToTheEnd(t.Context()) }()
				for ended := false; !ended; {
					var crash <-chan time.Time
					if left > 0 {
						crash = moment()
					}
					select {
					case <-crash:
						servers[killed].crash()
						left--
					case err := <-done:
						d.must(err)
						ended = true
					}
				}
			}
		})
	}
}

// labelToTheEnd does what a patient client does: it repeats any call that finds a server away, and nothing more.
func (r *remoteRun) labelToTheEnd(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	if err := rpc.Retry(ctx, func() error { return r.start(ctx, 32) }); err != nil {
		return fmt.Errorf("starting: %w", err)
	}
	running, end := context.WithCancel(ctx)
	defer end()
	ended := make(chan error, 1)
	go func() {
		ended <- rpc.Retry(running, func() error { return r.wait(running) })
		end()
	}()
	var acknowledged []answer.Pair
	for running.Err() == nil {
		err := rpc.Retry(running, func() error {
			questions, err := r.lease(running, "tester", 8)
			if err != nil || len(questions.GetIds()) == 0 {
				return err
			}
			return rpc.Retry(running, func() error {
				pairs, err := r.submit(running, "tester", questions)
				if err == nil {
					acknowledged = append(acknowledged, pairs...)
				}
				return err
			})
		})
		if err != nil && running.Err() == nil {
			return fmt.Errorf("labeling: %w", err)
		}
	}
	if err := <-ended; err != nil {
		return fmt.Errorf("watching: %w", err)
	}
	if err := rpc.Retry(ctx, func() error { return r.checkLedger(ctx, acknowledged) }); err != nil {
		return err
	}
	return rpc.Retry(ctx, func() error { return r.checkResult(ctx) })
}

// A program is not told when an answer is saved, but it gets a new question only then. So a kill can cost no more
// answers than are in flight.
func TestAKilledSolveLosesOnlyWhatWasInFlight(t *testing.T) {
	const inFlight = 4
	d := newDesk(t, 300)
	for runs, left := 0, *kills; left > 0; runs++ {
		name, crashes := fmt.Sprint("run", runs), 0
		solve := []string{"solve", "items.csv", "--run", name, "--out", name + ".csv", "--no-features",
			fmt.Sprint("--in-flight=", inFlight), d.program(name+".log", "fine")}
		for left > 0 && d.crashes(solve) {
			left, crashes = left-1, crashes+1
		}
		d.akin(0, solve...)
		d.expectExact(name + ".csv")
		answered := len(d.lines(name + ".log"))
		kept := strings.Count(d.akin(0, "runs", "export", name, "answers").out, "\n") - 1
		if answered > kept+crashes*inFlight {
			t.Errorf("after %d kills, %d answers were given and %d are kept", crashes, answered, kept)
		}
	}
}

// crashes runs a command, and reports whether it was killed before it could succeed.
func (d desk) crashes(args []string) bool {
	process := d.start(args...)
	select {
	case <-process.Exited():
		process.Expect(0)
	case <-moment():
		process.Kill()
	}
	return process.Wait() != 0
}
