package llm

import (
	"bytes"
	"encoding/base64"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"unicode"

	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	// A token is at least a byte of text. These allow for a server's chat template, and for an image at low detail.
	templateTokens = 256
	imageTokens    = 4096
	maxImageBytes  = 20 << 20

	// A tokenizer gives each word at least one token for every maxBytesPerToken bytes.
	maxBytesPerToken = 12
	// minTruncatedTokens is below the context size of any chat model, so a prompt of fewer tokens is never cut.
	minTruncatedTokens = 400
	// English has about 4 bytes a token. A cut prompt has more than suspectBytesPerToken: Ollama keeps half a context.
	suspectBytesPerToken = 6
)

// prompt is the instructions and the items of one request, for any kind of question.
type prompt struct {
	instructions string
	schema       jsontext.Value

	columns        []string
	imageDirectory images.Directory
	// text is the user message: a JSON value on each line, so that the items' text stays data.
	text      bytes.Buffer
	imageURLs []string
}

// newPrompt puts the run's question in the %s of instructions, and adds the one of the formats that the spec asks for.
func (s *session) newPrompt(instructions, jsonFormat, plainFormat string, schema jsontext.Value) *prompt {
	run, format := s.queue.Run(), jsonFormat
	if s.spec.isPlain {
		format = plainFormat
	}
	return &prompt{instructions: fmt.Sprintf(instructions, run.Question) + format, schema: schema, columns: run.Columns, imageDirectory: s.config.Images}
}

// appendLine adds a value that holds the results of encodeItem.
func (p *prompt) appendLine(value any) error {
	err := json.MarshalWrite(&p.text, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	p.text.WriteByte('\n')
	return err
}

// encodeItem returns an item's fields, and attaches its image files. An image that cannot be sent is a remote.Rejected.
func (p *prompt) encodeItem(item labeler.Item) (map[string]string, error) {
	if len(item.Values) == 0 {
		return map[string]string{"id": item.ID}, nil
	}
	fields := make(map[string]string, len(p.columns))
	for i, value := range item.Values {
		if p.imageDirectory.Has(value) {
			if err := p.attachImage(value); err != nil {
				return nil, &remote.Error{Kind: remote.Rejected, Message: fmt.Sprintf("cannot send the image %q: %v", value, err)}
			}
			value = fmt.Sprintf("(attached image %d)", len(p.imageURLs))
		}
		fields[p.columns[i]] = value
	}
	return fields, nil
}

// encodeCompactItem is encodeItem, except that an item of one field is that field's value.
func (p *prompt) encodeCompactItem(item labeler.Item) (any, error) {
	fields, err := p.encodeItem(item)
	if len(fields) == 1 {
		for _, value := range fields {
			return value, nil
		}
	}
	return fields, err
}

func (p *prompt) attachImage(name string) error {
	file, err := p.imageDirectory.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxImageBytes+1))
	if err != nil {
		return err
	}
	if len(content) > maxImageBytes {
		return fmt.Errorf("it is over the limit of %d MiB", maxImageBytes>>20)
	}
	p.imageURLs = append(p.imageURLs, "data:"+images.MediaType(name)+";base64,"+base64.StdEncoding.EncodeToString(content))
	return nil
}

func (p *prompt) buildMessages() []map[string]any {
	var content any = p.text.String()
	if len(p.imageURLs) > 0 {
		parts := []map[string]any{{"type": "text", "text": content}}
		for _, address := range p.imageURLs {
			parts = append(parts, map[string]any{"type": "image_url", "image_url": map[string]string{"url": address, "detail": "low"}})
		}
		content = parts
	}
	return []map[string]any{{"role": "system", "content": p.instructions}, {"role": "user", "content": content}}
}

// getMaxTokens is an upper bound of the prompt's tokens.
func (p *prompt) getMaxTokens() int64 {
	return int64(templateTokens + len(p.instructions) + len(p.schema) + p.text.Len() + imageTokens*len(p.imageURLs))
}

// isTruncated reports whether a server's count of the prompt's tokens is too low for the whole text. 0 is no count.
func (p *prompt) isTruncated(reportedTokens int64) bool {
	var minTokens int64
	for word := range bytes.FieldsFuncSeq(p.text.Bytes(), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) }) {
		minTokens += int64((len(word) + maxBytesPerToken - 1) / maxBytesPerToken)
	}
	return reportedTokens > 0 && minTokens >= minTruncatedTokens && reportedTokens < min(minTokens, int64(p.text.Len()/suspectBytesPerToken))
}
