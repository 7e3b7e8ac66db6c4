package llmtest

import (
	"encoding/json"
	"errors"
	"strings"
)

type chatRequest struct {
	Model    string
	Messages []struct {
		Role    string
		Content json.RawMessage
	}
	MaxTokens           int `json:"max_tokens"`
	MaxCompletionTokens int `json:"max_completion_tokens"`
	ResponseFormat      *struct {
		Type       string
		JSONSchema struct {
			Name   string
			Strict bool
			Schema map[string]any
		} `json:"json_schema"`
	} `json:"response_format"`
}

type contentPart struct {
	Type, Text string
	ImageURL   struct{ URL string } `json:"image_url"`
}

func parseRequest(body []byte) (request Request, model string, err error) {
	var chat chatRequest
	if err := json.Unmarshal(body, &chat); err != nil {
		return request, "", err
	}
	request.MaxTokens, request.MaxCompletionTokens = chat.MaxTokens, chat.MaxCompletionTokens
	if format := chat.ResponseFormat; format != nil {
		request.Structured = true
		if schema := format.JSONSchema; format.Type != "json_schema" || schema.Name == "" || !schema.Strict ||
			schema.Schema["type"] != "object" || schema.Schema["additionalProperties"] != false {
			return request, "", errors.New("invalid schema for response_format")
		}
	}
	for _, message := range chat.Messages {
		parts := []contentPart{{Type: "text"}}
		if json.Unmarshal(message.Content, &parts[0].Text) != nil {
			if err := json.Unmarshal(message.Content, &parts); err != nil {
				return request, "", err
			}
		}
		for _, part := range parts {
			if err := request.add(message.Role, part); err != nil {
				return request, "", err
			}
		}
	}
	return request, chat.Model, nil
}

func (r *Request) add(role string, part contentPart) error {
	switch {
	case role == "system":
		r.System += part.Text
	case part.Type == "image_url":
		r.Images = append(r.Images, part.ImageURL.URL)
	case !strings.HasPrefix(part.Text, "{"):
		r.Text += part.Text
		return r.parseSet(part.Text)
	default:
		r.Text += part.Text
		for line := range strings.Lines(part.Text) {
			var pair Pair
			if err := json.Unmarshal([]byte(line), &pair); err != nil {
				return err
			}
			r.Pairs = append(r.Pairs, pair)
		}
	}
	return nil
}
