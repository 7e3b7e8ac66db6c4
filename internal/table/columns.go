package table

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// NameColumns returns a distinct name for each cell of a header: "column 3" for an empty third cell, and "Label (2)"
// for the second "Label".
func NameColumns(header []string) []string {
	columns, useCounts := make([]string, len(header)), make(map[string]int, len(header))
	for i, name := range header {
		if name == "" {
			name = getDefaultName(i)
		}
		for columns[i] = name; useCounts[columns[i]] > 0; {
			useCounts[name]++
			columns[i] = getRepeatName(name, useCounts[name])
		}
		useCounts[columns[i]] = 1
	}
	return columns
}

func getDefaultName(index int) string { return fmt.Sprintf("column %d", index+1) }

func getRepeatName(name string, occurrence int) string {
	return fmt.Sprintf("%s (%d)", name, occurrence)
}

var repeatSuffix = regexp.MustCompile(` \(\d+\)$`)

// FindColumn returns the index of the column with a name, in any letter case, or -1.
func FindColumn(columns []string, name string) int {
	name = Clean(name)
	if i := slices.Index(columns, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
}

// SelectColumns returns the columns that a name in a flag stands for: the column of that name and its repeats, or else
// those nested under it, as user.name is under user.
func SelectColumns(columns []string, name string) []string {
	isMatch := func(column string) bool {
		return strings.HasPrefix(strings.ToLower(column), strings.ToLower(Clean(name))+".")
	}
	if i := FindColumn(columns, name); i >= 0 {
		isMatch = func(column string) bool {
			return column == columns[i] || repeatSuffix.ReplaceAllString(column, "") == columns[i]
		}
	}
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !isMatch(column) })
}

// ParquetIndexColumn holds a data frame's unnamed index in Parquet, unless the index only counts the rows.
const ParquetIndexColumn = "__index_level_0__"

// IsDataFrameIndex reports whether a column's name is one that pandas gives to an unnamed index.
func IsDataFrameIndex(name string) bool {
	return name == getDefaultName(0) || name == "Unnamed: 0" || name == ParquetIndexColumn
}

// setColumns names the columns of r.header, and applies Options.Rename and Options.Ignore.
func (r *Reader) setColumns() error {
	fileColumns := NameColumns(r.header)
	names, ignored := slices.Clone(fileColumns), map[string]bool{}
	newUnknownError := func(option, name string) error {
		return fmt.Errorf("%s names %q, but the columns are %q", r.options.Flag(option), name, fileColumns)
	}
	for _, name := range slices.Sorted(maps.Keys(r.options.Rename)) {
		i := FindColumn(fileColumns, name)
		if i < 0 {
			return newUnknownError("rename", name)
		}
		names[i] = Clean(r.options.Rename[name])
	}
	for _, name := range r.options.Ignore {
		selected := SelectColumns(fileColumns, name)
		if len(selected) == 0 {
			return newUnknownError("ignore", name)
		}
		for _, column := range selected {
			ignored[column] = true
		}
	}
	r.Columns, r.selection = nil, nil
	for i, name := range names {
		if !ignored[fileColumns[i]] {
			r.Columns, r.selection = append(r.Columns, name), append(r.selection, i)
		}
	}
	if r.Columns = NameColumns(r.Columns); len(r.Columns) == 0 {
		return fmt.Errorf("%s leaves no column", r.options.Flag("ignore"))
	}
	if len(ignored) == 0 {
		r.selection = nil
	}
	return r.checkKnownColumnsAreDistinct()
}

// checkKnownColumnsAreDistinct refuses a file of answers or memberships in which two columns have the same role.
func (r *Reader) checkKnownColumnsAreDistinct() error {
	firstByName := map[string]string{}
	for _, column := range r.Columns {
		name := strings.ToLower(strings.TrimSuffix(column, getRepeatName("", 2)))
		if !r.layout.Positional || !slices.Contains(r.layout.Known, name) {
			continue
		}
		if first, isRepeat := firstByName[name]; isRepeat {
			return fmt.Errorf("two columns are named %q: leave one out, as with %s %q", first, r.options.Flag("ignore"), column)
		}
		firstByName[name] = column
	}
	return nil
}

// Column returns the index of the first of the names that a column has, in any letter case, or -1.
func (r *Reader) Column(names ...string) int {
	for _, name := range names {
		if i := FindColumn(r.Columns, name); i >= 0 {
			return i
		}
	}
	return -1
}

// getFileIndex returns the index in the file of r.Columns[column].
func (r *Reader) getFileIndex(column int) int {
	if r.selection == nil {
		return column
	}
	return r.selection[column]
}
