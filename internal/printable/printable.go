// Package printable makes users' text safe to show in a terminal.
package printable

import (
	"strings"
	"unicode"
)

// Line puts text on one line and removes the characters that a terminal would obey.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
