// Package names says what may name a run, a labeler or a source of vectors.
package names

import (
	"strings"
	"unicode"

	"github.com/akin/akin/internal/rpc"
)

// MaxBytes bounds a name.
const MaxBytes = 256

// SkippedLabeler is the name on the "unsure" answers to questions that a model could not be asked.
const SkippedLabeler = "skipped"

// Check refuses a name that could not be stored, or printed on one line.
func Check(kind, name string) error {
	if name == "" || len(name) > MaxBytes || strings.ContainsFunc(name, unicode.IsControl) {
		return rpc.Invalid("%.40q cannot name a %s: use 1 to %d bytes, and no control characters", name, kind, MaxBytes)
	}
	return nil
}
