package store_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// twoProcesses runs a test with two stores on one database, of each kind.
func twoProcesses(t *testing.T, test func(t *testing.T, one, two *store.Store)) {
	databasetest.Each(t, func(t *testing.T, location string) {
		open := func() *store.Store { return must(store.Open(t.Context(), databasetest.Open(t, location))) }
		test(t, open(), open())
	})
}

func running(name, request string) *store.Record {
	return &store.Record{Ledger: "ledger", Request: request, Run: &solverv1.Run{Name: name, State: solverv1.RunState_RUN_STATE_RUNNING}}
}

func sample(final bool) *outcome.Outcome {
	return &outcome.Outcome{
		Final: final, IDs: []string{"a", "b", "c"}, Indices: []int32{0, 1, 2}, Listing: []int32{0, 1, 2},
		Clusters: []int32{4, 9}, Typical: [][]int32{{0}, {0}},
		Result: cluster.Result{Memberships: [][]int32{{0, 1}, {}, nil}, Confidence: []float64{1, 0.5, 0}},
	}
}

func TestRecords(t *testing.T) {
	twoProcesses(t, func(t *testing.T, one, two *store.Store) {
		ctx := t.Context()
		for _, name := range []string{"c", "a", "b"} {
			check(t, one.Start(ctx, running(name, "first")))
		}
		same(t, "a page", must(two.List(ctx, "a", 1)), []*store.Record{running("b", "first")})
		check(t, two.Cancel(ctx, "a"))
		same(t, "cancelled", must(one.Get(ctx, "a")).Cancel, true)
		check(t, two.Start(ctx, running("a", "second")))
		same(t, "started again", must(one.Get(ctx, "a")), running("a", "second"))

		same(t, "deleted", []bool{must(two.Delete(ctx, "a")), must(two.Delete(ctx, "a"))}, []bool{true, false})
		_, err := one.Get(ctx, "a")
		same(t, "a missing run", status.Code(err), codes.NotFound)
		same(t, "running", len(must(one.Running(ctx))), 2)
	})
}

func TestOutcomesAndNames(t *testing.T) {
	twoProcesses(t, func(t *testing.T, one, two *store.Store) {
		ctx, record := t.Context(), running("run", "first")
		check(t, one.Start(ctx, record))
		lock := must(one.Lock(ctx, "run"))
		check(t, lock.Save(ctx, record, sample(false), ""))
		check(t, two.Name(ctx, "run", 4, "old"))
		check(t, two.Name(ctx, "run", 4, "fruit"))
		check(t, two.Name(ctx, "run", 9, "gone"))
		check(t, two.Name(ctx, "run", 9, ""))
		names := map[int32]string{4: "fruit"}
		lineage := must(two.Lineage(ctx, "run"))
		same(t, "under way", lineage, outcome.Lineage{Checkpoint: sample(false), Names: names, Version: lineage.Version})

		record.Run.State = solverv1.RunState_RUN_STATE_FINISHED
		check(t, lock.Save(ctx, record, sample(true), lineage.Version))
		same(t, "running", len(must(two.Running(ctx))), 0)
		check(t, two.Start(ctx, running("run", "second")))
		lineage = must(two.Lineage(ctx, "run"))
		same(t, "started again", lineage, outcome.Lineage{Result: sample(true), Names: names, Version: lineage.Version})

		must(two.Delete(ctx, "run"))
		check(t, two.Start(ctx, running("run", "third")))
		same(t, "a new run of the name", must(one.Lineage(ctx, "run")), outcome.Lineage{Names: map[int32]string{}})
	})
}

func TestOnlyTheHolderOfTheLatestRequestSaves(t *testing.T) {
	twoProcesses(t, func(t *testing.T, one, two *store.Store) {
		ctx := t.Context()
		check(t, one.Start(ctx, running("run", "first")))
		lock := must(one.Lock(ctx, "run"))
		_, err := two.Lock(ctx, "run")
		same(t, "a second lock", status.Code(err), codes.Aborted)

		check(t, two.Start(ctx, running("run", "second")))
		err = lock.Save(ctx, running("run", "first"), sample(true), "")
		same(t, "an overtaken request", errors.Is(err, store.ErrSuperseded), true)
		lock.Release()
		must(two.Lock(ctx, "run"))
		same(t, "a released lock", status.Code(lock.Save(ctx, running("run", "second"), sample(true), "")), codes.Aborted)
		same(t, "what was stored", must(two.Lineage(ctx, "run")).Latest(), nil)
	})
}

func TestAnOutcomeFromAStaleLineageIsRefused(t *testing.T) {
	twoProcesses(t, func(t *testing.T, one, two *store.Store) {
		ctx, record := t.Context(), running("run", "first")
		check(t, one.Start(ctx, record))
		lock := must(one.Lock(ctx, "run"))
		check(t, lock.Save(ctx, record, sample(false), ""))
		stale := must(two.Lineage(ctx, "run"))
		edited := stale
		edited.Result = sample(true)
		check(t, two.ReplaceOutcomes(ctx, "run", edited))
		same(t, "the holder's save", errors.Is(lock.Save(ctx, record, sample(true), stale.Version), store.ErrStaleOutcome), true)
		same(t, "a second replacement", errors.Is(two.ReplaceOutcomes(ctx, "run", stale), store.ErrStaleOutcome), true)
		stored := must(one.Lineage(ctx, "run"))
		same(t, "the outcomes", stored, outcome.Lineage{Result: sample(true), Checkpoint: sample(false), Names: stale.Names, Version: stored.Version})
		same(t, "the summary", must(one.Get(ctx, "run")).Run.GetSummary(), sample(true).Summary())
	})
}
