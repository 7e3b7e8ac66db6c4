package web

import (
	"fmt"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
)

const imagePurpose = "images of item"

// pageQuestion is a pair, with A and B, or a set, with Items.
type pageQuestion struct {
	ID         string        `json:"id"`
	A          item          `json:"a,omitzero"`
	B          item          `json:"b,omitzero"`
	Items      []item        `json:"items,omitempty"`
	Listed     []listedGroup `json:"listed,omitempty"`
	Suggestion []group       `json:"suggestion,omitempty"`
}

type listedGroup struct {
	Name     string `json:"name"`
	Examples []item `json:"examples"`
}

// group holds the keys of its items.
type group struct {
	Items []int32 `json:"items"`
	Name  string  `json:"name"`
}

type item struct {
	// Key is the item's index.
	Key    int32   `json:"key"`
	Fields []field `json:"fields"`
}

type field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Image string `json:"image,omitempty"`
}

// encodeQuestion returns a question as the page gets it, with a ticket that only userName can answer.
func (h *runHandler) encodeQuestion(userName string, question labeler.Question) pageQuestion {
	encoded := pageQuestion{ID: h.site.signer.ticket(h.link, getQuestionPurpose(userName), question.ID)}
	set := question.Set
	if set == nil {
		encoded.A, encoded.B = h.encodeItem(question.A), h.encodeItem(question.B)
		return encoded
	}
	encoded.Items = h.encodeItems(set.Items)
	for i, name := range set.Names {
		encoded.Listed = append(encoded.Listed, listedGroup{Name: name})
		if i < len(set.Examples) {
			encoded.Listed[i].Examples = h.encodeItems(set.Examples[i])
		}
	}
	for _, suggested := range set.Suggestion {
		encoded.Suggestion = append(encoded.Suggestion, group(suggested))
	}
	return encoded
}

func (h *runHandler) encodeItems(indices []int32) (items []item) {
	for _, index := range indices {
		items = append(items, h.encodeItem(index))
	}
	return items
}

func (h *runHandler) encodeItem(index int32) item {
	columns, shown := h.queue.Run().Columns, h.queue.Item(index)
	result := item{Key: index}
	for i, value := range shown.Values {
		f := field{Name: columns[i], Value: value}
		if images.IsURL(f.Name, value) {
			f.Image = value
		} else if h.site.images.Has(value) {
			f.Image = fmt.Sprintf("image/%s/%d", h.site.signer.ticket(h.link, imagePurpose, uint64(index)), i)
		}
		result.Fields = append(result.Fields, f)
	}
	if len(result.Fields) == 0 {
		result.Fields = []field{{Name: "id", Value: shown.ID}}
	}
	return result
}

// decodeAnswer returns the answer in a request, without its ID, and reports whether there is one.
func decodeAnswer(r request) (labeler.Answer, bool) {
	if r.Answer != "accept" {
		verdict, ok := answer.ParseVerdict(r.Answer)
		return labeler.Answer{Verdict: verdict, Labeler: r.Name}, ok
	}
	grouping := &labeler.Grouping{Unsure: r.Unsure}
	for _, given := range r.Groups {
		grouping.Groups = append(grouping.Groups, answer.Group(given))
	}
	return labeler.Answer{Grouping: grouping, Labeler: r.Name}, true
}
