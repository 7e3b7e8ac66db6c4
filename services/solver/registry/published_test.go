package registry

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/simulate"
)

// The published methods do linear algebra on whatever sample they get, so degenerate ones must not crash them.
func TestPublishedMethodsEndOnTinyAndOddProblems(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	noises := []simulate.Noise{{}, {Counts: true}, {Counts: true, Unsure: 0.2}, {FalseYes: 1}, {FalseNo: 1}, {Unsure: 1}, simulate.Flip(0.3)}
	for _, entry := range entries {
		for seed := uint64(0); entry.Name != Default && seed < 300; seed++ {
			items, clusters := 1+rng.IntN(1+rng.IntN(30)), 1+rng.IntN(6)
			options := cluster.Options{Seed: seed, Clusters: clusters, Sample: rng.IntN(12), Budget: int64(rng.IntN(2) * rng.IntN(100))}
			options.MinMemberships = rng.IntN(3)
			options.MaxMemberships = options.MinMemberships
			options.YesRates = []*cluster.YesRates{nil, {Same: 1}, {Same: 0.7, Different: 0.3}}[rng.IntN(3)]
			options.Params = []map[string]string{nil, nil, {"p": "0.3"}, {"sigma": "0.5"}}[rng.IntN(4)]
			labeler := simulate.Labeler{Truth: simulate.IID(items, clusters, rng.Float64(), seed), Noise: noises[rng.IntN(len(noises))]}
			game, err := cluster.RunInProcess(t.Context(), entry.New, cluster.Problem{Items: items, Options: options}, labeler.Answer)
			if _, needs := errors.AsType[*cluster.ConfigError](err); needs {
				continue
			}
			if err != nil || len(game.Memberships) != items || game.Reason == "" {
				t.Fatalf("%s, seed %d: got %+v, %v", entry.Name, seed, game, err)
			}
		}
	}
}
