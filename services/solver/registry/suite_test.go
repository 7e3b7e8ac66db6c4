package registry

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// world is a truth, a labeler, and everything that a method could ask to be told of them.
type world struct {
	name    string
	truth   [][]int32
	noise   simulate.Noise
	options cluster.Options
}

// worlds must hold one that suits each algorithm.
func worlds() []world {
	clean := &cluster.YesRates{Same: 1}
	uniform := func(clusters, each int) cluster.Options {
		return cluster.Options{Clusters: clusters, MinMemberships: each, MaxMemberships: each, YesRates: clean}
	}
	return []world{
		{"partition", simulate.Planted([]int{50, 40, 30}, 1), simulate.Noise{}, uniform(3, 1)},
		{"overlap", simulate.Uniform(300, 7, 2, 1), simulate.Noise{}, uniform(7, 2)},
		{"counts", simulate.Uniform(120, 7, 3, 1), simulate.Noise{Counts: true}, uniform(7, 3)},
		{"independent", simulate.IID(300, 3, 0.4, 1), simulate.Noise{},
			cluster.Options{Clusters: 3, YesRates: clean, Params: map[string]string{"p": "0.4"}}},
		{"dither", simulate.Uniform(600, 4, 1, 1), simulate.Noise{Sigma: 0.2},
			cluster.Options{Clusters: 4, MinMemberships: 1, MaxMemberships: 1, Params: map[string]string{"sigma": "0.2"}}},
	}
}

// pace is how a caller drives an algorithm.
type pace struct {
	// limit bounds each proposal, and budget the answers in all.
	limit, budget int
	// shuffle, if set, answers a random half of the open questions at a time.
	shuffle *rand.Rand
	earlier []answer.Answer
}

// play holds an algorithm to the rules of its interface. It returns an error only for an unmet need.
func play(t *testing.T, entry Entry, w world, p pace) (*cluster.Result, []answer.Answer, error) {
	t.Helper()
	unmet := func(err error) error {
		if _, ok := errors.AsType[*cluster.ConfigError](err); !ok {
			t.Fatalf("%s: %v", w.name, err)
		}
		return err
	}
	solver, err := entry.New(cluster.Problem{Items: len(w.truth), Options: w.options})
	if err != nil {
		return nil, nil, unmet(err)
	}
	labeler, answers, asked := simulate.Labeler{Truth: w.truth, Noise: w.noise}, slices.Clone(p.earlier), map[uint64]bool{}
	for _, a := range answers {
		asked[a.Key()] = true
	}
	solver.Observe(slices.Clone(answers))
	for open := []answer.Pair(nil); ; {
		if limit := min(p.limit, p.budget-len(asked)); limit > 0 {
			pairs, err := solver.Propose(t.Context(), limit)
			if err != nil {
				return nil, nil, unmet(err)
			}
			for i, pair := range pairs {
				if i >= limit || pair.A == pair.B || asked[pair.Key()] {
					t.Fatalf("%s: proposed %v, as number %d of at most %d", w.name, pair, i+1, limit)
				}
				asked[pair.Key()] = true
			}
			open = append(open, pairs...)
		}
		if len(open) == 0 {
			break
		}
		step := len(open)
		if p.shuffle != nil {
			p.shuffle.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
			step = (step + 1) / 2
		}
		for _, pair := range open[:step] {
			answers = append(answers, labeler.Answer(pair, 0))
		}
		solver.Observe(slices.Clone(answers[len(answers)-step:]))
		open = open[step:]
		solver.Progress()
	}
	result, err := solver.Result(t.Context())
	if err != nil {
		return nil, nil, unmet(err)
	}
	checkResult(t, w, result)
	return result, answers, nil
}

func checkResult(t *testing.T, w world, result *cluster.Result) {
	t.Helper()
	items := len(w.truth)
	if len(result.Memberships) != items || result.Confidence != nil && len(result.Confidence) != items || result.Unasked != nil && len(result.Unasked) != items {
		t.Fatalf("%s: the result does not cover the %d items", w.name, items)
	}
	for _, row := range result.Memberships {
		if !slices.IsSorted(row) || len(slices.Compact(slices.Clone(row))) != len(row) || len(row) > 0 && row[0] < 0 {
			t.Fatalf("%s: the row %v is malformed", w.name, row)
		}
	}
	if slices.ContainsFunc(result.Confidence, func(p float64) bool { return !(p >= 0 && p <= 1) }) {
		t.Errorf("%s: a confidence is no probability", w.name)
	}
	if result.Stop != cluster.Unfinished && result.Reason == "" {
		t.Errorf("%s: stop %d has no reason", w.name, result.Stop)
	}
	if wrong := membership.Wrong(w.truth, result.Memberships); result.Stop == cluster.Met && len(wrong) > 0 {
		t.Errorf("%s: success with %d wrong items", w.name, len(wrong))
	}
}

var freely = pace{limit: math.MaxInt32, budget: math.MaxInt32}

func TestEveryAlgorithm(t *testing.T) {
	for _, entry := range entries {
		t.Run(entry.Name, func(t *testing.T) {
			t.Parallel()
			for _, w := range worlds() {
				if result, answers, _ := play(t, entry, w, freely); result != nil && result.Stop == cluster.Met {
					testWhereItSucceeds(t, entry, w, result, answers)
					return
				}
			}
			t.Error("it succeeds in none of the worlds")
		})
	}
}

func testWhereItSucceeds(t *testing.T, entry Entry, w world, first *cluster.Result, answers []answer.Answer) {
	if again, same, _ := play(t, entry, w, freely); !slices.Equal(same, answers) || !cmp.Equal(again, first) {
		t.Error("the same seed gave another run")
	}
	for name, p := range map[string]pace{
		"out of order": {limit: max(16, len(answers)/50), budget: freely.budget, shuffle: rand.New(rand.NewPCG(1, 2))},
		"resumed":      {limit: freely.limit, budget: freely.budget, earlier: answers[:len(answers)/2]},
	} {
		if result, _, err := play(t, entry, w, p); err != nil || result.Stop != cluster.Met {
			t.Errorf("%s: it no longer succeeds: %v", name, err)
		}
	}
	for _, budget := range []int{0, 1, len(w.truth) / 2} {
		if _, _, err := play(t, entry, w, pace{limit: freely.limit, budget: budget}); err != nil {
			t.Errorf("stopped after %d answers, it has no result: %v", budget, err)
		}
	}
	for _, items := range []int{1, 2, 5} {
		// An unmet need is a sensible end too.
		tiny := world{"a few alike", slices.Repeat([][]int32{{0}}, items), simulate.Noise{Counts: w.noise.Counts}, w.options}
		_, _, _ = play(t, entry, tiny, freely)
	}
}

func TestDefaultIsListedFirst(t *testing.T) {
	if entry, err := Find(""); err != nil || entry.Name != Names()[0] {
		t.Errorf("the default is %q (%v), but %q is listed first", entry.Name, err, Names()[0])
	}
}
