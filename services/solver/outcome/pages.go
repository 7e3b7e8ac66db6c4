package outcome

import (
	"iter"
	"slices"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/rpc"
)

// pageValues keeps a part of a diagnostic as small as a batch of anything else.
const pageValues = rpc.BatchBytes / 4

// View chooses the parts of a result beyond its summary and clusters.
type View struct {
	Items, Diagnostics bool
	Names              map[int32]string
}

// Send passes the outcome to send, page by page.
func (o *Outcome) Send(view View, send func(*solverv1.ResultPage) error) error {
	first := &solverv1.ResultPage{Summary: o.Summary()}
	for _, point := range o.History {
		first.History = append(first.History,
			&solverv1.HistoryPoint{Questions: point.Questions, ExpectedWrong: point.ExpectedWrong, Settled: int32(point.Settled)})
	}
	if err := send(first); err != nil {
		return err
	}
	sizes := membership.Sizes(o.Result.Memberships)
	err := rpc.SendBatches(len(o.Clusters), func(number int) *solverv1.Cluster {
		id := o.Clusters[number]
		cluster := &solverv1.Cluster{Id: id, Name: o.GetClusterName(number, view.Names), Size: int32(sizes[number])}
		for _, position := range o.Typical[number] {
			cluster.Typical = append(cluster.Typical, o.IDs[position])
		}
		return cluster
	}, func(clusters []*solverv1.Cluster) error { return send(&solverv1.ResultPage{Clusters: clusters}) })
	if err == nil && view.Items {
		err = rpc.SendBatches(len(o.Listing), func(row int) *solverv1.Placement { return o.placement(o.Listing[row]) },
			func(items []*solverv1.Placement) error { return send(&solverv1.ResultPage{Items: items}) })
	}
	if err != nil || !view.Diagnostics {
		return err
	}
	for part := range o.Diagnostics() {
		if err := send(&solverv1.ResultPage{Diagnostics: []*solverv1.Diagnostic{part}}); err != nil {
			return err
		}
	}
	return nil
}

// Diagnostics yields the diagnostics in parts that each fit a message.
func (o *Outcome) Diagnostics() iter.Seq[*solverv1.Diagnostic] {
	return func(yield func(*solverv1.Diagnostic) bool) {
		for _, whole := range o.Result.Diagnostics {
			for values := range slices.Chunk(whole.Values, pageValues) {
				if !yield(&solverv1.Diagnostic{Name: whole.Name, Columns: int32(whole.Columns), Values: values}) {
					return
				}
			}
		}
	}
}
