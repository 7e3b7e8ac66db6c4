package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/solver/edit"
)

// tableFlags describe a command's input files. Options is for its main file.
type tableFlags struct {
	table.Options
	// optionsByRole is for its other files, whose flags start with their role, as --answers-sheet does.
	optionsByRole map[string]*table.Options
}

// register adds the flags of the main file, and hidden ones for each role. Each file that is read gets a line on
// standard error.
func (f *tableFlags) register(cmd *cobra.Command, roles ...string) {
	f.OnRead = func(summary string) { say(cmd.ErrOrStderr(), "%s", summary) }
	registerTableOptions(cmd.Flags(), &f.Options)
	f.optionsByRole = map[string]*table.Options{}
	for _, role := range roles {
		f.optionsByRole[role] = &table.Options{FlagPrefix: role + "-", OnRead: f.OnRead}
		registerTableOptions(cmd.Flags(), f.optionsByRole[role])
	}
	setFileRoles(cmd, roles)
}

func registerTableOptions(commandFlags *pflag.FlagSet, options *table.Options) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringVar(&options.Encoding, "encoding", "", "the character `SET` of files with no byte-order mark (default utf-8)")
	flags.StringVar(&options.Separator, "separator", "", "the `CHARACTER` between cells, or tab, space or none (default: detected)")
	flags.IntVar(&options.HeaderRow, "header-row", 0, "the `LINE` that names the columns (default: detected)")
	flags.BoolVar(&options.NoHeader, "no-header", false, "the first row is data")
	flags.StringVar(&options.Sheet, "sheet", "", "the `NAME` of a workbook's sheet, or of the JSON key that holds the rows")
	flags.StringToStringVar(&options.Rename, "rename", nil, "read columns under other names, `OLD=NEW`")
	flags.Lookup("rename").DefValue = ""
	flags.StringSliceVar(&options.Ignore, "ignore", nil, "do not read these `COLUMNS`")
	flags.StringArrayVar(&options.Null, "null", nil, "read cells that hold this `TEXT` as empty; may be repeated")
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Name, flag.Hidden = options.FlagPrefix+flag.Name, options.FlagPrefix != ""
		commandFlags.AddFlag(flag)
	})
}

// getOptions returns the options of the file with a role. Its encoding defaults to that of the main file.
func (f *tableFlags) getOptions(role string) (options table.Options) {
	if registered := f.optionsByRole[role]; registered != nil {
		options = *registered
	}
	options.Encoding = cmp.Or(options.Encoding, f.Encoding)
	return options
}

// idFlags say which column has the items' ids.
type idFlags struct {
	id   string
	noID bool
}

func (f *idFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.id, "id", "", "the `COLUMN` of the items' ids (default: id, or else the one obvious key)")
	cmd.Flags().BoolVar(&f.noID, "no-id", false, "use row numbers as the items' ids")
	cmd.MarkFlagsMutuallyExclusive("id", "no-id")
}

// checkStandardInput refuses items on standard input where the command needs a file name or the keyboard.
func checkStandardInput(paths []string, run string, usesTerminal bool) error {
	switch {
	case !slices.Contains(paths, table.StandardInput):
		return nil
	case run == "":
		return usagef("items on standard input have no file name to name the run after: give --run NAME")
	case usesTerminal:
		return usagef("the labeler terminal reads its answers from standard input: give the items as a file")
	}
	return nil
}

// readAnswers reads a file that must hold an answer.
func readAnswers(path string, options table.Options, index *files.Index) (*files.Answers, error) {
	answers, err := files.ReadAnswers(path, options, index)
	if err != nil {
		return nil, err
	}
	if len(answers.List)+len(answers.Sets)+len(answers.Constraints) == 0 {
		return nil, table.InFile(path, errors.New("the file holds no answers"))
	}
	_, err = edit.NewSeries(answers.Constraints)
	return answers, table.InFile(path, err)
}

// selectColumns returns the columns that a flag names, spelled as the items have them.
func selectColumns(flag string, names []string, items *files.Items) ([]string, error) {
	var columns []string
	for _, name := range names {
		selected := table.SelectColumns(items.Columns, name)
		if len(selected) == 0 {
			return nil, newUnknownColumnError(flag, name, items)
		}
		for _, column := range selected {
			if !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	return columns, nil
}

// selectColumn returns the one column that a flag names, spelled as the items have it, or "" if name is empty.
func selectColumn(flag, name string, items *files.Items) (string, error) {
	if name == "" {
		return "", nil
	}
	column := table.FindColumn(items.Columns, name)
	if column < 0 {
		return "", newUnknownColumnError(flag, name, items)
	}
	return items.Columns[column], nil
}

func newUnknownColumnError(flag, name string, items *files.Items) error {
	return usagef("--%s names %q, but the items' columns besides the id are %q", flag, name, items.Columns)
}
