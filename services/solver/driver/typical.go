package driver

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/internal/membership"
)

const (
	typicalMembers = 5
	// typicalSample bounds the members of one cluster that are weighed.
	typicalSample = 256
	sureEnough    = 0.9
)

// typical picks a few members to stand for each cluster: sure ones, in few other clusters, and near its centre.
func typical(result *cluster.Result, features features.Features) [][]int32 {
	type candidate struct {
		item     int32
		doubtful int
		nearness float32
	}
	var centre []float32
	if features != nil {
		centre = make([]float32, features.Dimensions())
	}
	chosen := make([][]int32, membership.Clusters(result.Memberships))
	for cluster, members := range membership.Members(result.Memberships) {
		sample := make([]candidate, min(len(members), typicalSample))
		for i := range sample {
			sample[i].item = members[i*len(members)/len(sample)]
			if result.Confidence != nil && result.Confidence[sample[i].item] < sureEnough {
				sample[i].doubtful = 1
			}
		}
		if features != nil && len(sample) > 2 {
			for _, c := range sample {
				features.Vector(c.item).AddTo(centre, 1)
			}
			for i, c := range sample {
				sample[i].nearness = features.Vector(c.item).DotDense(centre)
			}
			for _, c := range sample {
				features.Vector(c.item).Erase(centre)
			}
		}
		slices.SortStableFunc(sample, func(a, b candidate) int {
			return cmp.Or(a.doubtful-b.doubtful, len(result.Memberships[a.item])-len(result.Memberships[b.item]), cmp.Compare(b.nearness, a.nearness))
		})
		for _, c := range sample[:min(len(sample), typicalMembers)] {
			chosen[cluster] = append(chosen[cluster], c.item)
		}
	}
	return chosen
}
