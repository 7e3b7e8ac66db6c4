// Package outcome is a result as users meet it: items with ids, clusters with lasting ids, and a reason to stop.
package outcome

import (
	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/report"
)

// Outcome is a final result or a checkpoint. Once Inherit has been called it never changes, so it may be shared.
// schema.go defines its stored form.
type Outcome struct {
	Final bool
	// IDs, Indices and Listing are those of input.Items.
	IDs              []string
	Indices, Listing []int32
	Result           cluster.Result

	// Clusters holds the ascending ids of the clusters in Result.Memberships. Ids from NextID on are not yet given for good.
	Clusters []int32
	NextID   int32
	// Typical holds a few positions for each cluster.
	Typical [][]int32

	Stop                solverv1.Stop
	Algorithm, Features string
	Labelers            []string
	Questions, Rounds   int64
	// ItemsShown sums the items of all Questions. Neither includes the ReviewQuestions, which Reviewers answered.
	ItemsShown, ReviewQuestions int64
	// Reviewers is a subset of Labelers.
	Reviewers []string
	History   []report.Point
	// Fingerprint identifies the inputs with which a run finished. It is nil if the result must not be reused.
	Fingerprint []byte
}

// GetClusterName returns the name of the cluster with the given index in Clusters: the one in userNames, which is keyed
// by cluster id, or else the one that labelers or constraints gave it, or "".
func (o *Outcome) GetClusterName(index int, userNames map[int32]string) string {
	if name := userNames[o.Clusters[index]]; name != "" || index >= len(o.Result.Names) {
		return name
	}
	return o.Result.Names[index]
}

// RowsFor returns the outcome's row for each of the oracle's indices, and nil for an item that it lacks.
func (o *Outcome) RowsFor(indices []int32) [][]int32 {
	return Rearrange(o.Result.Memberships, o.Indices, indices)
}

// Rearrange moves values from one list of items, named by the oracle's indices, to another. New items get a zero.
func Rearrange[T any](values []T, from, to []int32) []T {
	if values == nil {
		return nil
	}
	places := input.Invert(from)
	moved := make([]T, len(to))
	for position, index := range to {
		if int(index) < len(places) && places[index] >= 0 {
			moved[position] = values[places[index]]
		}
	}
	return moved
}
