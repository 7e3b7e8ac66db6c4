package ledger

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/services/oracle/store"
)

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func emptyHead(items int32) store.Head {
	return store.Head{Ledger: &oraclev1.Ledger{Run: "run", IndexLimit: items}}
}

// The definition is a list, from which a withdrawal deletes.
func TestTheLedgerAgreesWithAList(t *testing.T) {
	ctx := t.Context()
	db, err := database.OpenMemory(ctx)
	must(t, err)
	defer func() { must(t, db.Close()) }()
	stored, err := store.Open(ctx, db)
	must(t, err)
	writer, err := stored.Lock(ctx, "run", "")
	must(t, err)

	names := []string{"ann", "bo", "cy"}
	pairs := rapid.SampledFrom([]answer.Pair{{A: 0, B: 1}, {A: 1, B: 0}, {A: 2, B: 0}, {A: 1, B: 200}})
	rapid.Check(t, func(t *rapid.T) {
		must(t, writer.Delete(ctx))
		l, err := Load(ctx, stored, emptyHead(201))
		must(t, err)
		_, err = l.Admit(nil, names)
		must(t, err)
		var list, earlier []answer.Answer
		earlierHead := emptyHead(201)
		withdraw := func(got int64, covered func(answer.Answer) bool) {
			before := len(list)
			if list = slices.DeleteFunc(list, covered); got != int64(before-len(list)) {
				t.Fatalf("withdrew %d of %d", got, before-len(list))
			}
		}
		check := func(head store.Head, want []answer.Answer) {
			var got []answer.Answer
			must(t, Scan(ctx, stored, head, func(answer.Answer) bool { return true }, func(batch []answer.Answer) error {
				got = append(got, batch...)
				return nil
			}))
			if !slices.Equal(got, want) || head.GetAnswers() != int64(len(want)) {
				t.Fatalf("stored %v, want %v", got, want)
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				a := answer.Answer{Pair: pairs.Draw(t, "pair"), Labeler: rapid.Int32Range(0, 2).Draw(t, "labeler"),
					Verdict: answer.Verdict(rapid.IntRange(0, 3).Draw(t, "verdict")), Shared: rapid.Uint16().Draw(t, "shared"),
					IsReview: rapid.Bool().Draw(t, "isReview")}
				l.Add(Entry{a, rapid.IntRange(-1, 255).Draw(t, "turn")})
				list = append(list, a)
			},
			"withdraw": func(t *rapid.T) {
				pair, by := pairs.Draw(t, "pair"), rapid.Int32Range(Anyone, 2).Draw(t, "labeler")
				withdraw(l.Withdraw(pair, by), func(a answer.Answer) bool { return a.Key() == pair.Key() && (by == Anyone || a.Labeler == by) })
			},
			"drop": func(t *rapid.T) {
				by := rapid.Int32Range(0, 2).Draw(t, "labeler")
				withdraw(l.Drop(by), func(a answer.Answer) bool { return a.Labeler == by })
			},
			"mark": func(*rapid.T) { earlierHead, earlier = l.Head.Clone(), slices.Clone(list) },
			"reopen": func(t *rapid.T) {
				must(t, writer.Apply(ctx, l.Unwritten()))
				head, err := stored.Head(ctx, "run")
				must(t, err)
				check(head, list)
				check(earlierHead, earlier)
				l, err = Load(ctx, stored, head)
				must(t, err)
			},
			"": func(t *rapid.T) {
				pair, isReview := pairs.Draw(t, "pair"), rapid.Bool().Draw(t, "isReview")
				want := len(slices.DeleteFunc(slices.Clone(list), func(a answer.Answer) bool { return a.Key() != pair.Key() || a.IsReview != isReview }))
				if got, _ := l.Count(pair, isReview); got != want {
					t.Fatalf("%v has %d answers, want %d", pair, got, want)
				}
			},
		})
	})
}

func TestTheIndexAgreesWithAMapAndStaysSmall(t *testing.T) {
	const answers = 200_000
	random, counts := rand.New(rand.NewPCG(1, 2)), map[answer.Pair]int{}
	var x index
	for range answers {
		pair := answer.Pair{A: random.Int32N(300), B: 300 + random.Int32N(3000)}
		counts[pair]++
		x.add(pair, 0, false)
	}
	for pair, want := range counts {
		if got := len(slices.Collect(x.on(answer.Pair{A: pair.B, B: pair.A}))); got != want {
			t.Fatalf("%v has %d answers, want %d", pair, got, want)
		}
	}
	bytes := 0
	for _, shard := range x {
		bytes += 8 * len(shard.slots)
	}
	if bytes > 15*answers {
		t.Fatalf("the index takes %d bytes an answer", bytes/answers)
	}
}

func FuzzDecodeAnswers(f *testing.F) {
	f.Add([]byte{0, 1, 0, 2, 0, 5, 4, 0, 11, 1}, uint8(2))
	f.Fuzz(func(t *testing.T, data []byte, entries uint8) {
		head := emptyHead(9)
		head.Labelers, head.Logged = make([]*oraclev1.LabelerCount, 1), 100
		answers, err := decodeAnswers(head, store.Block{Entries: int64(entries), Data: data}, nil)
		for _, a := range answers {
			if err == nil && (min(a.A, a.B) < 0 || max(a.A, a.B) >= 9 || a.A == a.B || a.Labeler != 0) {
				t.Fatalf("accepted %v", a)
			}
		}
	})
}
