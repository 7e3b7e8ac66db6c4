package setquestion

import (
	"fmt"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
)

// ItemResolver converts item ids to indices. An unknown id gets a negative index, which validation refuses and
// DescribeItem turns back into the id.
type ItemResolver struct {
	FindIndex  func(id string) (int32, bool)
	GetID      func(index int32) string
	unknownIDs []string
}

// NewSetResolver returns a resolver that knows only the items of set.
func NewSetResolver(set *answer.Set, getID func(index int32) string) *ItemResolver {
	indices := make(map[string]int32, len(set.Items))
	for _, item := range set.Items {
		indices[getID(item)] = item
	}
	return &ItemResolver{GetID: getID, FindIndex: func(id string) (int32, bool) {
		index, ok := indices[id]
		return index, ok
	}}
}

// ResolveItems returns an index for each id.
func (r *ItemResolver) ResolveItems(ids []string) (indices []int32) {
	for _, id := range ids {
		index, ok := r.FindIndex(id)
		if !ok {
			index, r.unknownIDs = ^int32(len(r.unknownIDs)), append(r.unknownIDs, id)
		}
		indices = append(indices, index)
	}
	return indices
}

// ResolveGroups is ResolveItems for groups.
func (r *ItemResolver) ResolveGroups(messages []*labelerv1.Group) (groups []answer.Group) {
	for _, message := range messages {
		groups = append(groups, answer.Group{Items: r.ResolveItems(message.GetItems()), Name: message.GetName()})
	}
	return groups
}

// DescribeItem quotes the id of an index that the resolver has returned.
func (r *ItemResolver) DescribeItem(index int32) string {
	if index < 0 {
		return fmt.Sprintf("%.80q", r.unknownIDs[^index])
	}
	return fmt.Sprintf("%.80q", r.GetID(index))
}

// ParseGrouping is NormalizeGrouping for an answer that names its items by id.
func (r *ItemResolver) ParseGrouping(set *answer.Set, groups []*labelerv1.Group, unsure []string) (Grouping, error) {
	return NormalizeGrouping(set, Grouping{r.ResolveGroups(groups), r.ResolveItems(unsure)}, nil, r.DescribeItem)
}

// ListIDs is the inverse of ResolveItems.
func ListIDs(indices []int32, getID func(int32) string) (ids []string) {
	for _, index := range indices {
		ids = append(ids, getID(index))
	}
	return ids
}

// BuildGroupMessages is the inverse of ResolveGroups.
func BuildGroupMessages(groups []answer.Group, getID func(int32) string) (messages []*labelerv1.Group) {
	for _, group := range groups {
		messages = append(messages, &labelerv1.Group{Items: ListIDs(group.Items, getID), Name: group.Name})
	}
	return messages
}
