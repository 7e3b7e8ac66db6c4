package llm

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"regexp"
	"strings"
)

var (
	thinkingStart = regexp.MustCompile(`<(think|thinking|thought)>`)
	// thinkingPrefix needs no start tag, which some chat templates write themselves.
	thinkingPrefix = regexp.MustCompile(`(?s)^.*</(think|thinking|thought)>`)
)

// removeThinking returns what follows a model's reasoning, which is nothing if the reasoning does not end.
func removeThinking(text string) string {
	if text = thinkingPrefix.ReplaceAllLiteralString(text, ""); thinkingStart.MatchString(text) {
		return ""
	}
	return text
}

// findLastJSON returns the last JSON object in text that decodes to a value that isValid accepts.
// A model that was given no schema may put prose or a code fence around it.
func findLastJSON[T any](text string, isValid func(T) bool, options ...jsontext.Options) (value T, isFound bool) {
	for end := len(text); ; {
		start := strings.LastIndexByte(text[:end], '{')
		if start < 0 {
			return value, false
		}
		var candidate T
		decoder := jsontext.NewDecoder(strings.NewReader(text[start:]), options...)
		if json.UnmarshalDecode(decoder, &candidate, json.MatchCaseInsensitiveNames(true)) == nil && isValid(candidate) {
			return candidate, true
		}
		end = start
	}
}
