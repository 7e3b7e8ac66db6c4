// Package openai makes metered calls to an OpenAI-compatible endpoint.
package openai

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/akin/akin/internal/rpc"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	// minSecretLength keeps a placeholder key, such as "x", from being redacted out of every word.
	minSecretLength = 8
)

// Endpoint is a server's address and credentials.
type Endpoint struct {
	baseURL *url.URL
	header  http.Header
	// urlVariable and keyVariable are the environment variables for errors to name.
	urlVariable, keyVariable string
	secrets                  []string
}

// ReadEndpoint reads the environment variables that OpenAI's SDKs read.
func ReadEndpoint(getenv func(string) string) (*Endpoint, error) {
	e, err := readEndpoint(getenv, "OPENAI_")
	if err != nil {
		return nil, err
	}
	for header, variable := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
		if value := getenv(variable); value != "" {
			e.header.Set(header, value)
		}
	}
	return e, nil
}

// ReadEmbeddingEndpoint reads the AKIN_EMBED_ variables if any is set, so that no OPENAI_ credential goes to their host.
func ReadEmbeddingEndpoint(getenv func(string) string) (*Endpoint, error) {
	const prefix = "AKIN_EMBED_"
	if getenv(prefix+"BASE_URL")+getenv(prefix+"API_KEY") == "" {
		return ReadEndpoint(getenv)
	}
	return readEndpoint(getenv, prefix)
}

func readEndpoint(getenv func(string) string, prefix string) (*Endpoint, error) {
	e := &Endpoint{header: http.Header{}, urlVariable: prefix + "BASE_URL", keyVariable: prefix + "API_KEY"}
	address, key := strings.TrimSpace(getenv(e.urlVariable)), strings.TrimSpace(getenv(e.keyVariable))
	if address == "" && key == "" {
		return nil, rpc.Invalid("a model needs %s, or %s for another endpoint", e.keyVariable, e.urlVariable)
	}
	var err error
	e.baseURL, err = url.Parse(cmp.Or(address, defaultBaseURL))
	if err != nil || e.baseURL.Host == "" || e.baseURL.Scheme != "http" && e.baseURL.Scheme != "https" {
		return nil, rpc.Invalid("%s must be an address such as http://localhost:11434/v1", e.urlVariable)
	}
	if key != "" {
		e.secrets = append(e.secrets, key)
		e.header.Set("Authorization", "Bearer "+key)
		// Azure's versioned API takes the key only in this header.
		if e.baseURL.Query().Has("api-version") {
			e.header.Set("Api-Key", key)
		}
	}
	for line := range strings.Lines(getenv(prefix + "CUSTOM_HEADERS")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			e.header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
			e.secrets = append(e.secrets, strings.TrimSpace(value))
		}
	}
	return e, nil
}

// Redact removes the credentials from a server's text.
func (e *Endpoint) Redact(text string) string {
	for _, secret := range e.secrets {
		if len(secret) >= minSecretLength {
			text = strings.ReplaceAll(text, secret, "[key]")
		}
	}
	return text
}
