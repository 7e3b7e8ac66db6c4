package driver

import (
	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/input"
)

// addColumnConstraints returns constraints with those of the columns that the settings name. It needs items.Cells.
func addColumnConstraints(constraints cluster.Constraints, settings *solverv1.Settings, items *input.Items) (_ cluster.Constraints, err error) {
	if constraints.DistinctWithin, err = items.EncodeColumn(settings.GetDistinctWithin(), "--distinct-within"); err == nil {
		constraints.Block, err = items.EncodeColumn(settings.GetBlock(), "--block")
	}
	return constraints, err
}
