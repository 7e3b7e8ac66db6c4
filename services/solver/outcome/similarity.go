package outcome

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/input"
)

// realFactor names the diagnostic with a row of numbers for each item. A method gives it when it has recovered the
// similarity matrix, but no memberships that explain it.
const realFactor = "factor"

// Position finds an item by its id.
func (o *Outcome) Position(id string) (int32, error) {
	position, found := slices.BinarySearchFunc(o.IDs, id, input.CompareIDs)
	if !found {
		// Items with row numbers for ids are in the order of their content.
		position = slices.Index(o.IDs, id)
	}
	if position < 0 {
		return 0, rpc.NotFound("the result has no item %.80q", id)
	}
	return int32(position), nil
}

// Similarity returns a function that counts the clusters shared by the items at two positions.
func (o *Outcome) Similarity() func(a, b int32) int32 {
	at := slices.IndexFunc(o.Result.Diagnostics, func(d cluster.Diagnostic) bool { return d.Name == realFactor })
	if at < 0 {
		return func(a, b int32) int32 {
			return int32(membership.Shared(o.Result.Memberships[a], o.Result.Memberships[b]))
		}
	}
	rank, values := o.Result.Diagnostics[at].Columns, o.Result.Diagnostics[at].Values
	return func(a, b int32) int32 {
		return int32(math.Round(gonum.Implementation{}.Dsdot(rank, values[int(a)*rank:], 1, values[int(b)*rank:], 1)))
	}
}

// Common lists the ids of the clusters that hold the items at both positions.
func (o *Outcome) Common(a, b int32) []int32 {
	absent := func(cluster int32) bool { return !slices.Contains(o.Result.Memberships[b], cluster) }
	return o.clusterIDs(slices.DeleteFunc(slices.Clone(o.Result.Memberships[a]), absent))
}
