package files

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// textColumn holds the lines of a plain text file.
const textColumn = "text"

var (
	errNoItems      = errors.New("the file holds no items")
	errTooManyItems = fmt.Errorf("there are more items than the limit of %d million", MaxItems/1_000_000)
)

// Items are the things to be sorted into clusters, in the order of their file.
type Items struct {
	IDs []string
	// IDColumn names the column of a table from which the ids came, if any.
	IDColumn string
	// Numbered says that the file names no items, so that the ids are row numbers from 1 and an item is known by
	// its content.
	Numbered bool
	// Columns leaves out the id. Cells is indexed by column, then by item.
	Columns []string
	Cells   [][]string
	// Original is the table as its file has it. It is nil without ItemOptions.KeepOriginal, and for images.
	Original *OriginalTable
	// Directory is where the paths of images start from.
	Directory string
	// Digests stand for the content of each image in a directory, so that an edit to one is noticed. A table has none.
	Digests [][]byte
}

// OriginalTable has a row for each item, with every column and no cell cleaned or cut. A row may be shorter than Header.
type OriginalTable struct {
	Header []string
	Rows   [][]string
}

// Values returns an item's cell in each column.
func (t *Items) Values(item int) []string {
	values := make([]string, len(t.Cells))
	for column, cells := range t.Cells {
		values[column] = cells[item]
	}
	return values
}

// ItemOptions say how to read items.
type ItemOptions struct {
	table.Options
	// ID names the column of ids. If it is empty, that is "id" or else the one obvious key.
	ID string
	// NoID makes the ids row numbers, whatever the columns are.
	NoID bool
	// ValueColumns names columns that are not taken for the key, since the user asks for their values.
	ValueColumns []string
	// KeepOriginal fills Items.Original.
	KeepOriginal bool
	// Stored is the run that the items continue, or nil.
	Stored *StoredRun
}

func (o ItemOptions) getIDName() string { return strings.ToLower(table.Clean(cmp.Or(o.ID, "id"))) }

// ReadItems reads a table, plain text with an item a line, or a directory of images.
func ReadItems(path string, options ItemOptions) (*Items, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return readImages(path, options.Options)
	}
	file, err := table.Load(path)
	if err != nil {
		return nil, err
	}
	layout := table.Layout{Known: []string{options.getIDName()}, KeepOriginal: options.KeepOriginal}
	reading, err := readItemFile(file, options, layout)
	if options.Stored != nil {
		reading, err = options.Stored.chooseReading(reading, err, layout, func(layout table.Layout) (*itemReading, error) {
			return readItemFile(file, options, layout)
		})
	}
	if err != nil {
		return nil, err
	}
	reading.Directory = filepath.Dir(path)
	options.Report(reading.summary)
	return reading.Items, nil
}

// itemReading is the result of reading a file with one layout.
type itemReading struct {
	*Items
	summary           string
	hasConvertedCells bool
}

func readItemFile(file *table.File, options ItemOptions, layout table.Layout) (*itemReading, error) {
	rows, isLines, err := openItems(file, options, layout)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	idColumn := rows.Column(options.getIDName())
	if idColumn < 0 && options.ID != "" {
		return nil, rows.Errorf("--id names %q, but the columns are %q", options.ID, rows.Columns)
	}
	if options.NoID {
		idColumn = -1
	}
	items, err := readItemRows(rows, idColumn, options.KeepOriginal)
	if err == nil && len(items.IDs) == 0 {
		err = errNoItems
	}
	if err != nil {
		return nil, table.InFile(file.Path, err)
	}
	if items.Numbered && !options.NoID {
		items.promoteKeyColumn(slices.Concat(options.ValueColumns, options.Stored.getColumns()))
	}
	clauses := []string{describeIDs(items.IDColumn)}
	if isLines {
		clauses = []string{"each line is an item", clauses[0]}
	} else if items.Numbered && !options.NoID {
		clauses[0] += " (--id names a column of ids)"
	}
	if cutCount := items.truncateLongCells(); cutCount > 0 {
		clauses = append(clauses, fmt.Sprintf("only the first %d KiB of %s", table.MaxFieldBytes>>10, printable.FormatCount(cutCount, "cell")))
	}
	if layout.NoConversion {
		clauses = append(clauses, "read as when the run started (another --run reads it anew)")
	}
	return &itemReading{items, rows.Summarize(clauses...), rows.HasConvertedCells()}, nil
}

func describeIDs(idColumn string) string {
	if idColumn == "" {
		return "ids are row numbers"
	}
	return fmt.Sprintf("ids from %q", idColumn)
}

// openItems opens a file with the extension of plain text as lines, unless a flag describes it as a table, its header
// has the id column, or its rows are all separated by tabs.
func openItems(file *table.File, options ItemOptions, layout table.Layout) (rows *table.Reader, isLines bool, err error) {
	rows, err = file.Open(options.Options, layout)
	isText := slices.Contains([]string{".txt", ".text", ".md", ".lst", ".list"}, table.GetExtension(file.Path))
	if isDescribed := options.ID != "" || options.Separator != "" || options.HeaderRow > 0; !isText || isDescribed {
		return rows, false, err
	}
	if err == nil {
		isTabSeparated := rows.Separator == '\t' && rows.IsSampleRectangular() && !options.NoHeader
		if rows.Column(options.getIDName()) >= 0 || isTabSeparated && !slices.Equal(layout.StoredColumns, []string{textColumn}) {
			return rows, false, nil
		}
		rows.Close()
	}
	rows, err = file.OpenLines(options.Options, layout, textColumn)
	return rows, true, err
}

// readItemRows numbers the items if idColumn is -1.
func readItemRows(rows *table.Reader, idColumn int, keepOriginal bool) (*Items, error) {
	items := &Items{Numbered: idColumn < 0, Cells: make([][]string, len(rows.Columns))}
	var originalRows [][]string
	lineByID, isLastRowTotal := map[string]int32{}, false
	for rows.Next() {
		if len(items.IDs) == MaxItems {
			return nil, rows.Errorf("%w", errTooManyItems)
		}
		row := rows.Row()
		for len(items.Cells) < len(row) {
			items.Cells = append(items.Cells, make([]string, len(items.IDs)))
		}
		isLastRowTotal = isTotal(row)
		if items.Numbered {
			items.IDs = append(items.IDs, strconv.Itoa(len(items.IDs)+1))
		} else if err := checkID(row[idColumn], lineByID); err != nil && isLastRowTotal {
			return nil, rows.Errorf("%w", errTotalRow)
		} else if err != nil {
			return nil, rows.Errorf("%w", err)
		} else {
			items.IDs, lineByID[row[idColumn]] = append(items.IDs, row[idColumn]), int32(rows.Line())
		}
		for column, cell := range row {
			if column != idColumn {
				items.Cells[column] = append(items.Cells[column], cell)
			}
		}
		if keepOriginal {
			originalRows = append(originalRows, rows.GetOriginalRow())
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if isLastRowTotal {
		return nil, rows.Errorf("%w", errTotalRow)
	}
	if items.Columns = slices.Clone(rows.Columns); !items.Numbered {
		items.removeIDColumn(idColumn)
	}
	if keepOriginal {
		items.Original = &OriginalTable{rows.GetOriginalHeader(), originalRows}
	}
	return items, nil
}

func checkID(id string, lineByID map[string]int32) error {
	switch firstLine, isRepeat := lineByID[id]; {
	case id == "":
		return errors.New("the item has no id: give it one, remove the row, or give --no-id")
	case len(id) > table.MaxFieldBytes:
		return fmt.Errorf("the id is longer than the limit of %d KiB", table.MaxFieldBytes>>10)
	case isRepeat:
		return fmt.Errorf("the id %.60q is also on line %d: give each item its own, name another column with --id, or give --no-id", id, firstLine)
	}
	return nil
}

func (t *Items) removeIDColumn(column int) {
	t.IDColumn, t.Numbered = t.Columns[column], false
	t.Columns, t.Cells = slices.Delete(t.Columns, column, column+1), slices.Delete(t.Cells, column, column+1)
}

// truncateLongCells cuts cells to table.MaxFieldBytes, and returns how many it cut.
func (t *Items) truncateLongCells() (cutCount int) {
	for _, cells := range t.Cells {
		for i, cell := range cells {
			if len(cell) > table.MaxFieldBytes {
				cells[i] = strings.TrimSpace(strings.ToValidUTF8(cell[:table.MaxFieldBytes], ""))
				cutCount++
			}
		}
	}
	return cutCount
}
