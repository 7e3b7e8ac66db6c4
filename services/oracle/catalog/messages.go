package catalog

import (
	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
)

// BuildQuestionMessage returns a pair, or set if it is not nil, as LabelerService carries it.
func BuildQuestionMessage(id uint64, pair answer.Pair, set *answer.Set, isReview bool, buildItem func(int32) *labelerv1.Item) *labelerv1.Question {
	if set == nil {
		return &labelerv1.Question{Id: id, A: buildItem(pair.A), B: buildItem(pair.B), Review: isReview}
	}
	buildItems := func(indices []int32) (items []*labelerv1.Item) {
		for _, index := range indices {
			items = append(items, buildItem(index))
		}
		return items
	}
	message := &labelerv1.Question{
		Id: id, Items: buildItems(set.Items), Names: set.Names, Review: isReview,
		Suggestion: setquestion.BuildGroupMessages(set.Suggestion, func(index int32) string { return buildItem(index).GetId() }),
	}
	for _, members := range set.Examples {
		message.Examples = append(message.Examples, &labelerv1.Examples{Items: buildItems(members)})
	}
	return message
}

// UpdateConstraint gives the present items of a stored constraint their current ids, and marks the others as removed.
func (c *Catalog) UpdateConstraint(constraint *oraclev1.Constraint) {
	for _, item := range constraint.GetItems() {
		if item.Removed = !c.Has(item.GetIndex()); !item.GetRemoved() {
			item.Id = c.ID(item.GetIndex())
		}
	}
}
