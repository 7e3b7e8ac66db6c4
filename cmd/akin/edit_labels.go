package main

import (
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
)

// readLabels reads a table of known memberships. Unless items is nil, it must have every id in the table.
func readLabels(path string, options table.Options, items *files.Index) (*solverv1.EditRunRequest_Labels, error) {
	memberships, err := files.ReadMemberships(path, options)
	if err != nil {
		return nil, err
	}
	labels := &solverv1.KnownLabels{}
	for item, id := range memberships.IDs {
		label := &solverv1.KnownLabel{Id: id}
		if items != nil {
			number, isKnown := items.Resolve(id)
			if !isKnown {
				return nil, table.Errorf(path, 0, "no item has the id %.80q", id)
			}
			label.Id = items.IDs[number]
		}
		for _, cluster := range memberships.Rows[item] {
			label.Names = append(label.Names, memberships.Clusters[cluster])
		}
		labels.Items = append(labels.Items, label)
	}
	return &solverv1.EditRunRequest_Labels{Labels: labels}, nil
}

func (c *runsCommand) newLabelCommand() *cobra.Command {
	var layout tableFlags
	cmd := c.withEdit(func(request *solverv1.EditRunRequest, args []string) (err error) {
		request.Edit, err = readLabels(args[0], layout.Options, nil)
		return err
	}, &cobra.Command{
		Use: "label RUN LABELS", Short: "Give known memberships (id,cluster) for some items",
		Example: "  akin runs label items known.csv", Args: arguments("RUN", "LABELS"),
	})
	layout.register(cmd)
	return cmd
}

func registerLabels(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "labels", "", "the `FILE` of known memberships (id,cluster) for some items, which bind the result")
}

// addLabelConstraint appends the known memberships at path to the answers of a fit, whose items index numbers.
func addLabelConstraint(answers *files.Answers, index *files.Index, path string, options table.Options) error {
	if len(answers.Constraints) > 0 {
		return usagef("--labels cannot be combined with answers that hold constraints: import both into a run instead")
	}
	labels, err := readLabels(path, options, index)
	if err != nil {
		return err
	}
	constraint := &oraclev1.Constraint{Kind: oraclev1.ConstraintKind_CONSTRAINT_KIND_LABELS, KeyNames: map[string]string{}}
	names := files.OpenIndex()
	for _, label := range labels.Labels.GetItems() {
		number, _ := index.Number(label.GetId())
		item := &oraclev1.ConstraintItem{Id: label.GetId(), Index: number}
		for _, name := range label.GetNames() {
			nameIndex, _ := names.Number(name)
			key := strconv.Itoa(int(nameIndex) + 1)
			item.Keys, constraint.KeyNames[key] = append(item.Keys, key), name
		}
		constraint.Items = append(constraint.Items, item)
	}
	answers.Constraints = append(answers.Constraints, constraint)
	return nil
}
