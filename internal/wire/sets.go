package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
)

// SetKey is equal for sets that are repeats of each other: those with the same role, items and names, in any order.
type SetKey [16]byte

// ComputeSetKey returns the key of a set.
func ComputeSetKey(set answer.Set, isReview bool) SetKey {
	data := []byte{0}
	if isReview {
		data[0] = 1
	}
	data = binary.AppendUvarint(data, uint64(len(set.Items)))
	for _, item := range slices.Sorted(slices.Values(set.Items)) {
		data = binary.AppendUvarint(data, uint64(item))
	}
	for _, name := range slices.Sorted(slices.Values(set.Names)) {
		data = append(binary.AppendUvarint(data, uint64(len(name))), name...)
	}
	digest := sha256.Sum256(data)
	return SetKey(digest[:])
}

// PackSet turns a set into a message, which shares its slices.
func PackSet(set answer.Set, isReview bool) *oraclev1.IndexSet {
	packed := &oraclev1.IndexSet{Items: set.Items, Names: set.Names, Suggestion: packGroups(set.Suggestion), Review: isReview}
	for _, members := range set.Examples {
		packed.Examples = append(packed.Examples, &oraclev1.IndexGroup{Items: members})
	}
	return packed
}

// UnpackSet undoes PackSet. It validates nothing.
func UnpackSet(packed *oraclev1.IndexSet) answer.Set {
	set := answer.Set{Items: packed.GetItems(), Names: packed.GetNames(), Suggestion: UnpackGroups(packed.GetSuggestion())}
	for _, members := range packed.GetExamples() {
		set.Examples = append(set.Examples, members.GetItems())
	}
	return set
}

// PackGrouping turns what a labeler said of a set into a message.
func PackGrouping(groups []answer.Group, unsure []int32) *oraclev1.Grouping {
	return &oraclev1.Grouping{Groups: packGroups(groups), Unsure: unsure}
}

func packGroups(groups []answer.Group) (packed []*oraclev1.IndexGroup) {
	for _, group := range groups {
		packed = append(packed, &oraclev1.IndexGroup{Items: group.Items, Name: group.Name})
	}
	return packed
}

// UnpackGroups returns the groups of a message. It validates nothing.
func UnpackGroups(packed []*oraclev1.IndexGroup) (groups []answer.Group) {
	for _, group := range packed {
		groups = append(groups, answer.Group{Items: group.GetItems(), Name: group.GetName()})
	}
	return groups
}

// PackSetAnswer turns an answer into an element of Answers.sets, with no question id.
func PackSetAnswer(a answer.SetAnswer) *oraclev1.SetAnswer {
	return &oraclev1.SetAnswer{Set: PackSet(a.Set, a.IsReview), Grouping: PackGrouping(a.Groups, a.Unsure), Labeler: a.Labeler}
}

// UnpackSetAnswers returns the answers to sets in a batch. It validates nothing.
func UnpackSetAnswers(packed *oraclev1.Answers) (answers []answer.SetAnswer) {
	for _, a := range packed.GetSets() {
		answers = append(answers, answer.SetAnswer{
			Set: UnpackSet(a.GetSet()), Groups: UnpackGroups(a.GetGrouping().GetGroups()), Unsure: a.GetGrouping().GetUnsure(),
			Labeler: a.GetLabeler(), IsReview: a.GetSet().GetReview(),
		})
	}
	return answers
}
