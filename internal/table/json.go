package table

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
)

// This file finds the rows in the forms that JSON takes: JSON Lines, an array, an API response that wraps an array,
// and each orient of pandas.DataFrame.to_json.

type memberSequence = iter.Seq2[string, jsonValue]

func zipMembers(names []string, values []jsonValue) memberSequence {
	return func(yield func(string, jsonValue) bool) {
		for i, value := range values {
			if !yield(names[i], value) {
				return
			}
		}
	}
}

func readJSON(reader io.Reader, extension string, options Options, layout Layout) (*jsonRows, error) {
	text, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	values, err := splitJSON(text)
	if err != nil {
		text = replaceNonStandardTokens(text)
		if values, err = splitJSON(text); err != nil {
			return nil, err
		}
	}
	buildRows := func(flattenedDepth int) (*jsonRows, error) {
		t := &jsonRows{text: text, layout: layout, flattenedDepth: flattenedDepth, indexByKey: map[string]int{}}
		if len(values) != 1 || IsJSONLines(extension) && values[0].Kind() == '{' && options.Sheet == "" {
			return t, t.addRows(values)
		}
		return t, t.addDocument(values[0], options)
	}
	flattenedDepth := maxFlattenedDepth
	if layout.NoConversion {
		flattenedDepth = 0
	}
	t, err := buildRows(flattenedDepth)
	if errors.Is(err, errTooManyKeys) || errors.Is(err, errMostlyMissing) {
		t, err = buildRows(0)
		t.notes = append(t.notes, "nested objects have too many keys to become columns")
	}
	if err == nil && len(t.rows) == 0 {
		err = errEmptyFile
	}
	t.removeNullParents()
	t.text = nil
	return t, err
}

// addDocument adds the rows of a file that is one JSON value.
func (t *jsonRows) addDocument(document jsonValue, options Options) error {
	if !isComposite(document) {
		return errors.New("expected JSON objects, such as {\"id\": \"x1\", \"text\": \"...\"}")
	}
	names, values := document.collectMembers()
	if document.Kind() == '[' {
		return t.addRows(values)
	}
	if options.Sheet != "" {
		return t.addNestedArray(findNestedArrays(document, "", maxFlattenedDepth), options)
	}
	columns, data := slices.Index(names, "columns"), slices.Index(names, "data")
	if columns >= 0 && data >= 0 && values[columns].Kind() == '[' && values[data].isArrayOf('[') {
		var rowKeys []string
		if index := slices.Index(names, "index"); index >= 0 {
			rowKeys = t.formatNames(values[index])
		}
		return t.addSplit(t.formatNames(values[columns]), rowKeys, values[data])
	}
	isKnown := (record{cells: names}).countKnown(t.layout) > 0
	haveKind := func(kind jsontext.Kind) bool {
		return len(values) > 0 && !slices.ContainsFunc(values, func(value jsonValue) bool { return value.Kind() != kind })
	}
	if haveKind('{') && isRectangular(values) {
		return t.addObjectOfObjects(names, values)
	}
	for depth := 1; depth <= maxFlattenedDepth; depth++ {
		if arrays := findNestedArrays(document, "", depth); len(arrays) > 0 {
			return t.addNestedArray(arrays, options)
		}
	}
	switch {
	case haveKind('[') && isRectangular(values) && (isKnown || !t.layout.Positional):
		return t.addColumns(names, values, nil)
	case haveKind('{'):
		return t.addKeyedRows(names, values)
	case len(values) > 1 && !isKnown && (t.layout.Vectors || !slices.ContainsFunc(values, isComposite)):
		return t.addKeyedRows(names, values)
	}
	return t.addRows([]jsonValue{document})
}

// isRectangular reports whether objects have the same keys in the same order, or arrays the same length. One object
// counts only if its keys are integers, since it may wrap a response.
func isRectangular(values []jsonValue) bool {
	firstNames, _ := values[0].collectMembers()
	if len(values) == 1 && values[0].Kind() == '{' {
		return areIntegers(firstNames)
	}
	return len(firstNames) > 0 && !slices.ContainsFunc(values[1:], func(value jsonValue) bool {
		names, _ := value.collectMembers()
		return !slices.Equal(names, firstNames)
	})
}

func areIntegers(names []string) bool {
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		_, err := strconv.Atoi(name)
		return err != nil
	})
}

// nestedArray is an array of objects inside a document, and its dotted path.
type nestedArray struct {
	path  string
	value jsonValue
}

func findNestedArrays(object jsonValue, prefix string, maxDepth int) (arrays []nestedArray) {
	for name, value := range object.getMembers() {
		if value.isArrayOf('{') {
			arrays = append(arrays, nestedArray{prefix + name, value})
		} else if value.Kind() == '{' && maxDepth > 1 {
			arrays = append(arrays, findNestedArrays(value, prefix+name+".", maxDepth-1)...)
		}
	}
	return arrays
}

// addNestedArray adds the rows of the array that Options.Sheet names, or else of the one with most known names.
func (t *jsonRows) addNestedArray(arrays []nestedArray, options Options) error {
	var paths []string
	var knownCounts []int
	for _, array := range arrays {
		for _, firstRow := range array.value.getMembers() {
			names, _ := firstRow.collectMembers()
			paths, knownCounts = append(paths, array.path), append(knownCounts, record{cells: names}.countKnown(t.layout))
			break
		}
	}
	chosen := FindColumn(paths, options.Sheet)
	if options.Sheet == "" {
		if chosen = slices.Index(knownCounts, slices.Max(knownCounts)); slices.Contains(knownCounts[chosen+1:], knownCounts[chosen]) {
			chosen = -1
		}
	}
	if chosen < 0 {
		return fmt.Errorf("the document has arrays of objects under %.200s: choose one with %s", fmt.Sprintf("%q", paths), options.Flag("sheet"))
	}
	t.notes = append(t.notes, fmt.Sprintf("only the array under %q", paths[chosen]))
	_, rows := arrays[chosen].value.collectMembers()
	return t.addRows(rows)
}

// formatNames returns the text of each element of an array, and nil for any other value.
func (t *jsonRows) formatNames(array jsonValue) (names []string) {
	if array.Kind() == '[' {
		for _, name := range array.getMembers() {
			names = append(names, Clean(t.formatCell(name)))
		}
	}
	return names
}

// addSplit adds the rows of orient="split".
func (t *jsonRows) addSplit(names, rowKeys []string, data jsonValue) error {
	_, rows := data.collectMembers()
	hasKeys := len(rowKeys) == len(rows) && !isDefaultIndex(rowKeys)
	for i, row := range rows {
		var cells []jsonValue
		if row.Kind() == '[' {
			_, cells = row.collectMembers()
		}
		if len(cells) != len(names) {
			return newLineError(t.getLine(row.offset), `a row of "data" has %d values for %d columns`, len(cells), len(names))
		}
		members := zipMembers(names, cells)
		if hasKeys {
			members = prependKey(rowKeys[i], members)
		}
		if err := t.addRow(t.getLine(row.offset), members); err != nil {
			return err
		}
	}
	return nil
}

// addObjectOfObjects tells orient="columns", whose outer keys name columns, from orient="index", whose inner keys do.
// Known names are columns, and integers are rows unless they number the dimensions of vectors.
// Failing those, a table has more rows than columns.
func (t *jsonRows) addObjectOfObjects(outerNames []string, values []jsonValue) error {
	innerNames, _ := values[0].collectMembers()
	rankAsColumns := func(names []string) []int {
		rank := []int{record{cells: names}.countKnown(t.layout), 1, -len(names)}
		if areIntegers(names) != t.layout.Vectors {
			rank[1] = 0
		}
		return rank
	}
	switch order := slices.Compare(rankAsColumns(outerNames), rankAsColumns(innerNames)); {
	case order > 0:
		return t.addColumns(outerNames, values, innerNames)
	case order < 0:
		return t.addKeyedRows(outerNames, values)
	}
	return errors.New(`cannot tell whether the outer or the inner keys name the columns: save an array of objects, as to_json(orient="records") does`)
}

// addColumns adds the rows of columns that have equal length. rowKeys is nil if they are arrays.
func (t *jsonRows) addColumns(names []string, columns []jsonValue, rowKeys []string) error {
	cellsByColumn := make([][]jsonValue, len(columns))
	for i, column := range columns {
		_, cellsByColumn[i] = column.collectMembers()
	}
	hasKeys, cells := !isDefaultIndex(rowKeys), make([]jsonValue, len(columns))
	for row, firstCell := range cellsByColumn[0] {
		for i := range cells {
			cells[i] = cellsByColumn[i][row]
		}
		members := zipMembers(names, cells)
		if hasKeys {
			members = prependKey(rowKeys[row], members)
		}
		if err := t.addRow(t.getLine(firstCell.offset), members); err != nil {
			return err
		}
	}
	return nil
}

// addKeyedRows adds a row for each member of an object.
func (t *jsonRows) addKeyedRows(keys []string, values []jsonValue) error {
	hasKeys := values[0].Kind() != '{' || !isDefaultIndex(keys)
	for i, value := range values {
		members := zipMembers([]string{"value"}, values[i:i+1])
		if value.Kind() == '{' {
			members = value.getMembers()
		}
		if hasKeys {
			members = prependKey(keys[i], members)
		}
		if err := t.addRow(t.getLine(value.offset), members); err != nil {
			return err
		}
	}
	return nil
}

// isDefaultIndex reports whether the keys of rows only count them from 0, as a data frame's index does by default.
func isDefaultIndex(keys []string) bool {
	for i, key := range keys {
		if key != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// prependKey gives a row the column "key".
func prependKey(key string, members memberSequence) memberSequence {
	return func(yield func(string, jsonValue) bool) {
		quoted, _ := jsontext.AppendQuote(nil, key) // A decoded name is valid UTF-8.
		if yield("key", jsonValue{Value: quoted}) {
			members(yield)
		}
	}
}
