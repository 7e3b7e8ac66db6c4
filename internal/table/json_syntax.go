package table

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"sync"
)

var (
	jsonStart   = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"|^\s*\[\s*\[\s*[-"\d]`)
	jsonOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	decoderPool = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
)

// IsJSONLines reports whether extension is that of JSON Lines.
func IsJSONLines(extension string) bool { return extension == ".jsonl" || extension == ".ndjson" }

func isJSON(extension string, start []byte) bool {
	return IsJSONLines(extension) || extension == ".json" || jsonStart.Match(start)
}

// jsonValue is a valid JSON value, and its offset in the file.
type jsonValue struct {
	jsontext.Value
	offset int
}

// splitJSON returns the top-level values of text, such as the lines of JSON Lines.
func splitJSON(text []byte) ([]jsonValue, error) {
	var values []jsonValue
	for decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsonOptions); ; {
		value, err := readJSONValue(decoder, jsonValue{Value: text})
		if errors.Is(err, io.EOF) {
			return values, nil
		}
		if syntaxErr, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			before := bytes.TrimRight(text[:min(int(syntaxErr.ByteOffset)+1, len(text))], " \t\n")
			return nil, newLineError(1+bytes.Count(before, []byte("\n")), "this is not valid JSON: %v", syntaxErr.Err)
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// readJSONValue returns the next value of a decoder that reads parent, as a slice of parent.
func readJSONValue(decoder *jsontext.Decoder, parent jsonValue) (jsonValue, error) {
	value, err := decoder.ReadValue()
	end := int(decoder.InputOffset())
	start := end - len(value)
	return jsonValue{parent.Value[start:end:end], parent.offset + start}, err
}

// getMembers iterates over an object's names and values, or over an array's elements with empty names.
func (v jsonValue) getMembers() iter.Seq2[string, jsonValue] {
	return func(yield func(string, jsonValue) bool) {
		decoder := decoderPool.Get().(*jsontext.Decoder)
		defer decoderPool.Put(decoder)
		decoder.Reset(bytes.NewBuffer(v.Value), jsonOptions)
		// splitJSON has validated v, so no read fails.
		_, _ = decoder.ReadToken()
		for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
			var name string
			if v.Kind() == '{' {
				token, _ := decoder.ReadToken()
				name = Clean(token.String())
			}
			if member, err := readJSONValue(decoder, v); err != nil || !yield(name, member) {
				return
			}
		}
	}
}

// collectMembers returns what getMembers iterates over.
func (v jsonValue) collectMembers() (names []string, values []jsonValue) {
	for name, value := range v.getMembers() {
		names, values = append(names, name), append(values, value)
	}
	return names, values
}

// isArrayOf reports whether v is an array whose first element is of a kind.
func (v jsonValue) isArrayOf(kind jsontext.Kind) bool {
	return v.Kind() == '[' && v.Value[1:].Kind() == kind
}

// nonStandardTokens maps what Python's json module writes, and the fence of a Markdown code block, to valid JSON.
var nonStandardTokens = [][2]string{{"NaN", "null"}, {"-Infinity", `"-Inf"`}, {"Infinity", `"Inf"`}, {"```jsonl", ""}, {"```json", ""}, {"```", ""}}

// replaceNonStandardTokens replaces those that are outside strings. It keeps every line break.
func replaceNonStandardTokens(text []byte) []byte {
	output, isInString := make([]byte, 0, len(text)), false
	for i := 0; i < len(text); i++ {
		switch character := text[i]; {
		case character == '\\' && isInString && i+1 < len(text):
			output = append(output, character)
			i++
		case character == '"':
			isInString = !isInString
		case !isInString && (character == 'N' || character == 'I' || character == '-' || character == '`'):
			isNext := func(token [2]string) bool { return bytes.HasPrefix(text[i:], []byte(token[0])) }
			if index := slices.IndexFunc(nonStandardTokens, isNext); index >= 0 {
				output, i = append(output, nonStandardTokens[index][1]...), i+len(nonStandardTokens[index][0])-1
				continue
			}
		}
		output = append(output, text[i])
	}
	return output
}
