package answer

import "strings"

// MaxSetSize is the most items in one question.
const MaxSetSize = 64

// Set is a question: which of these items belong together, or to one of the listed clusters?
type Set struct {
	// Items are distinct indices, with similar items adjacent. There are two or more, or one or more if Names is not empty.
	Items []int32
	// Names lists known clusters, each by a name that a labeler or the user gave it.
	Names []string
	// Examples, if not nil, holds a few typical members for each of Names. They are for display, and are not asked about.
	Examples [][]int32
	// Suggestion is the grouping that the labeler sees first. An item in none of its groups is shown unsorted.
	Suggestion []Group
}

// Group is some items of a Set that share a cluster. A group with a listed name may hold one item. Any other holds
// two or more, unless it has a name, which proposes a cluster.
type Group struct {
	Items []int32
	// Name is one of Set.Names, a proposal, or empty. Equal names mean one cluster throughout a run.
	Name string
}

// SetAnswer is one labeler's answer to a Set. Groups may overlap. An item that is in no group and not in Unsure shares
// no cluster with the other items, nor with a listed name.
type SetAnswer struct {
	Set
	Groups []Group
	Unsure []int32
	// Labeler numbers whoever answered, as in Answer.
	Labeler int32
	// IsReview means that the reviewer answered.
	IsReview bool
}

// PlaceholderPrefix starts a name that a program made up so that later questions can list an unnamed group.
const PlaceholderPrefix = "#~"

// IsPlaceholder reports whether a group's name is only a handle, which must never be shown as a cluster's name.
func IsPlaceholder(name string) bool { return strings.HasPrefix(name, PlaceholderPrefix) }

// SplitName returns what identifies a group's name, and the text to show for it. A placeholder may be followed by a
// space and a text, since a person may name a group long after making it.
func SplitName(name string) (key, text string) {
	if !IsPlaceholder(name) {
		return name, name
	}
	key, text, _ = strings.Cut(name, " ")
	return key, text
}
