package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// secondFileRole prefixes the flags that describe the second table of akin link.
const secondFileRole = "second"

func newLinkCommand() *cobra.Command {
	c := &solveCommand{}
	cmd := &cobra.Command{
		Use:   "link A B",
		Short: "Find the rows of two tables that are the same thing",
		Long: `Find the rows of two tables that are the same thing. It is akin solve on both tables as one, with a column
source and --distinct-within source, so two rows of one table are never compared. Columns are matched by name.
If the tables share an id, each id gets its file's name as a prefix, as in abt:17.

akin solve --help lists the labelers and the exit codes.`,
		Example: `  akin link abt.csv buy.csv --question "The same product?" --with-items --out links.xlsx
  akin link crm.csv billing.xlsx --second-rename customer=name --block country`,
		Args: arguments("A", "B"),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.settings.DistinctWithin = files.SourceColumn
			return c.run(cmd, args)
		},
	}
	c.register(cmd, secondFileRole)
	cmd.Flags().StringVar(&c.secondID, "second-id", "", "the `COLUMN` of the ids in B (default: as --id)")
	cmd.Flags().Lookup("run").Usage = "the run's `NAME` (default: the base names of A and B)"
	cmd.Flags().Lookup("labeler").Usage = "who answers: a `SPEC` from the list in akin solve --help"
	cmd.Flags().Lookup("distinct-within").Hidden = true
	return cmd
}

func (c *solveCommand) readLinkedItems(cmd *cobra.Command, paths [2]string, options files.ItemOptions) (*files.Items, error) {
	if cmd.Flags().Changed("distinct-within") {
		return nil, usagef("akin link sets --distinct-within %s: for another column, use akin solve", files.SourceColumn)
	}
	sources, err := nameSources(paths)
	if err != nil {
		return nil, err
	}
	var stored *files.Items
	if options.Stored != nil {
		if stored, err = options.Stored.FetchItems(); err != nil {
			return nil, err
		}
	}
	options.Stored = nil
	secondOptions := options
	secondOptions.Options, secondOptions.ID = c.layout.getOptions(secondFileRole), cmp.Or(c.secondID, options.ID)
	var tables [2]*files.Items
	for side, options := range [2]files.ItemOptions{options, secondOptions} {
		if tables[side], err = files.ReadItems(paths[side], options); err != nil {
			return nil, err
		}
		if tables[side].Digests != nil {
			return nil, usagef("akin link takes two tables, and %s is a directory: list its images in a column of a table", paths[side])
		}
	}
	linked, unmatchedColumns, err := files.LinkItems(sources, tables, stored)
	if len(unmatchedColumns) > 0 {
		say(cmd.ErrOrStderr(), "Only one table has: %s. To match two columns, give --second-rename OLD=NEW.", printable.JoinTruncated(unmatchedColumns, 10))
	}
	return linked, table.InFile(paths[1], err)
}

// nameSources returns the shortest of these that tells two files apart: base name, file name, directory name.
func nameSources(paths [2]string) ([2]string, error) {
	getDirectoryName := func(path string) string { return filepath.Base(resolveDirectory(filepath.Dir(path))) }
	for _, getName := range []func(string) string{runName, filepath.Base, getDirectoryName} {
		if sources := [2]string{getName(paths[0]), getName(paths[1])}; sources[0] != sources[1] {
			return sources, nil
		}
	}
	return [2]string{}, usagef("A and B must be files with different names: to find duplicates within one table, use akin solve")
}
