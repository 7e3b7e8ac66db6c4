package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
)

// outputFlags say where a result and its summary go.
type outputFlags struct {
	out             string
	json, withItems bool
}

func (f *outputFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.out, "out", "o", "", "write the result to this .csv, .json, .xlsx or .parquet `FILE` (default: standard output)")
	f.registerWithItems(flags)
	flags.BoolVar(&f.json, "json", false, "print a summary for scripts on standard output")
}

func (f *outputFlags) registerWithItems(flags *pflag.FlagSet) {
	flags.BoolVar(&f.withItems, "with-items", false, "write the items' own table, plus cluster, cluster_name and confidence")
}

// check finds out before any question is paid for whether the result could be written.
func (f *outputFlags) check(inputs ...string) error {
	if slices.Contains([]string{".xls", ".xlsm", ".ods", ".tsv", ".jsonl", ".html"}, table.GetExtension(f.out)) {
		return usagef("--out %s: a result is written as one of %s", f.out, strings.Join(table.OutputExtensions, " "))
	}
	if f.withItems && f.json && isStandardOutput(f.out) {
		return usagef("--with-items and --json both write to standard output: give --out FILE")
	}
	return checkOutput(f.out, inputs...)
}

// checkItemCount is the part of check that needs the items.
func (f *outputFlags) checkItemCount(items *files.Items) error {
	if table.GetExtension(f.out) == ".xlsx" && len(items.IDs) > table.MaxSheetRows {
		return usagef("--out %s: a sheet holds at most %d rows, so write .csv or .parquet", f.out, table.MaxSheetRows)
	}
	return nil
}

func checkOutput(path string, inputs ...string) error {
	if isStandardOutput(path) {
		return nil
	}
	if output, err := os.Stat(path); err == nil {
		for _, name := range inputs {
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return usagef("writing %s would overwrite an input: choose another name", path)
			}
		}
	}
	if err := table.CheckWritable(path); err != nil {
		return usagef("%w", err)
	}
	return nil
}

func isStandardOutput(path string) bool { return path == "" || path == "-" }

func writeOutput(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	if isStandardOutput(path) {
		return write(cmd.OutOrStdout())
	}
	defer showActivity(cmd, "Writing "+path)()
	return table.WriteFile(path, write)
}

// writeResult writes the result in the format of the extension of --out.
func (f *outputFlags) writeResult(cmd *cobra.Command, o *outcome) error {
	extension, output := table.GetExtension(f.out), o.GetTable()
	if f.withItems {
		output = o.JoinItems(o.items)
	} else if extension == ".json" {
		return writeOutput(cmd, f.out, o.WriteJSON)
	}
	output.OnWarning = func(message string) { say(cmd.ErrOrStderr(), "%s", message) }
	return writeOutput(cmd, f.out, func(w io.Writer) error { return output.Write(w, extension) })
}
