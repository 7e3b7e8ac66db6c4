package setquestion

import "github.com/akin/akin/cluster/answer"

// ItemMap gives an item's number in another numbering, or -1 if it has none there.
type ItemMap func(item int32) int32

// RemapSet returns a copy of set in the other numbering, which must have all of its items.
func (m ItemMap) RemapSet(set answer.Set) answer.Set {
	remapped := answer.Set{Items: m.remapItems(set.Items), Names: set.Names, Suggestion: m.remapGroups(set.Suggestion)}
	for _, members := range set.Examples {
		remapped.Examples = append(remapped.Examples, m.remapItems(members))
	}
	return remapped
}

// RemapAnswers returns copies of answers in the other numbering, after RemoveAbsentItems for the items that it lacks.
func (m ItemMap) RemapAnswers(answers []answer.SetAnswer) (remapped []answer.SetAnswer) {
	for _, whole := range answers {
		if a, isQuestion := RemoveAbsentItems(whole, func(item int32) bool { return m(item) >= 0 }); isQuestion {
			a.Set, a.Groups, a.Unsure = m.RemapSet(a.Set), m.remapGroups(a.Groups), m.remapItems(a.Unsure)
			remapped = append(remapped, a)
		}
	}
	return remapped
}

func (m ItemMap) remapGroups(groups []answer.Group) (remapped []answer.Group) {
	for _, group := range groups {
		remapped = append(remapped, answer.Group{Items: m.remapItems(group.Items), Name: group.Name})
	}
	return remapped
}

func (m ItemMap) remapItems(items []int32) (remapped []int32) {
	for _, item := range items {
		remapped = append(remapped, m(item))
	}
	return remapped
}
