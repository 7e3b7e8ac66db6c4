package llm

import (
	"regexp"
	"strings"
)

var schemaErrorPattern = regexp.MustCompile(`(?i)response.?format|schema|m(in|ax).?items|structured.output|guided.decoding|grammar`)

// dialect is the choice of request parameters, which differs between servers and is learned from their errors. The zero
// value sends max_tokens and a schema: a server that lacks max_tokens rejects it, while one that lacks
// max_completion_tokens ignores it, and bills without a limit.
type dialect struct {
	usesMaxCompletionTokens bool
	omitsSchema             bool
}

// adaptToError returns the dialect without the parameter that a rejection's message names, or d if it names none.
func (d dialect) adaptToError(message string) dialect {
	switch {
	case !d.usesMaxCompletionTokens && strings.Contains(message, "max_tokens") && strings.Contains(message, "max_completion_tokens") &&
		strings.Contains(message, "support"):
		d.usesMaxCompletionTokens = true
	case schemaErrorPattern.MatchString(message):
		d.omitsSchema = true
	}
	return d
}

// listAlternatives returns d and then every dialect that it can fall back to, for a rejection that names no parameter.
func (d dialect) listAlternatives() []dialect {
	alternatives := []dialect{d}
	if !d.usesMaxCompletionTokens {
		alternatives = append(alternatives, dialect{usesMaxCompletionTokens: true, omitsSchema: d.omitsSchema})
	}
	if !d.omitsSchema {
		for _, withSchema := range alternatives {
			alternatives = append(alternatives, dialect{usesMaxCompletionTokens: withSchema.usesMaxCompletionTokens, omitsSchema: true})
		}
	}
	return alternatives
}
