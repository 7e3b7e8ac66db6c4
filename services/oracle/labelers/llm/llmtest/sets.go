package llmtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SetItem is one item of a prompt for a set. An item of one field has it under "text".
type SetItem struct {
	ID     string
	Fields map[string]string
}

// parseSet reads a user message that lists groups by number and items by letter.
func (r *Request) parseSet(text string) error {
	for line := range strings.Lines(text) {
		id, value, isEntry := strings.Cut(line, " ")
		if !isEntry {
			continue
		}
		var single string
		isString := json.Unmarshal([]byte(value), &single) == nil
		if _, err := strconv.Atoi(id); err == nil {
			r.Names = append(r.Names, single)
			continue
		}
		item := SetItem{ID: id, Fields: map[string]string{}}
		if isString {
			item.Fields["text"] = single
		} else if err := json.Unmarshal([]byte(value), &item.Fields); err != nil {
			return err
		}
		r.Items = append(r.Items, item)
	}
	return nil
}

func (s *Server) formatSetReply(request Request, items []SetItem, isJSON bool) string {
	var parts []string
	for _, item := range items {
		groups := s.GetGroupNames(item.Fields)
		for i, name := range groups {
			if index := slices.Index(request.Names, name); index >= 0 {
				groups[i] = strconv.Itoa(index + 1)
			}
		}
		format := "%s: %s"
		if isJSON {
			format = "%q:%q"
		}
		parts = append(parts, fmt.Sprintf(format, item.ID, strings.Join(groups, ";")))
	}
	if isJSON {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return strings.Join(parts, "\n")
}
