package files

import (
	"errors"
	"strings"
	"unicode"
)

var errTotalRow = errors.New("this looks like a row of totals: remove it, or move it up if it is an item")

// isTotal reports whether a row is "Total" and numbers, as spreadsheets have below their data.
func isTotal(row []string) bool {
	label := strings.TrimSuffix(row[0], ":")
	if !strings.EqualFold(label, "total") && !strings.EqualFold(label, "totals") && !strings.EqualFold(label, "grand total") {
		return false
	}
	numbers := strings.Join(row[1:], "")
	return numbers != "" && !strings.ContainsFunc(numbers, unicode.IsLetter)
}
