package state

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/akin/akin/cluster/answer"
)

// Anchor is a group of a set answer, or all the groups that have one name. Its cluster is inferred like an item's.
type Anchor struct {
	Name string
	// Cluster is None while no item supports the anchor.
	Cluster int32
	// Showings indexes the showings that list it or use it, and JoinCount counts the items that were put in it.
	Showings  []int32
	JoinCount int32
	// Error is the probability that an unnamed group under overlap is of another cluster.
	Error float32
	// IsOwners means that the owner gave the name to a labeled cluster.
	IsOwners bool
}

// Entry is an anchor in one showing. Its masks have a bit for each of the showing's items.
type Entry struct {
	Anchor             int32
	IsListed           bool
	Members, Suggested uint64
}

// ShowingKind is what a showing's error rates depend on.
type ShowingKind struct {
	Labeler  int32
	IsReview bool
	// IsSmall means that the set has at most half of the allowed items.
	IsSmall bool
}

// Showing is one answer to a set question.
type Showing struct {
	Items   []int32
	Entries []Entry
	Unsure  uint64
	// GroupCount is the number of entries plus the items that are in none.
	GroupCount int32
	// Kind indexes ShowingLog.Kinds.
	Kind int32
}

// Appearance is an item's position in a showing.
type Appearance struct {
	Showing  int32
	Position uint8
}

// ShowingLog holds every answer to a set question.
type ShowingLog struct {
	Showings []Showing
	Anchors  []Anchor
	Kinds    []ShowingKind
	// Appearances holds each item's showings, oldest first.
	Appearances [][]Appearance
	// AppearanceCount is the number of items shown, and MultipleCount how many of those were put in several groups.
	AppearanceCount, MultipleCount int

	anchorsByName map[string]int32
}

// NewShowingLog returns a log for itemCount items.
func NewShowingLog(itemCount int) *ShowingLog {
	return &ShowingLog{Appearances: make([][]Appearance, itemCount), anchorsByName: map[string]int32{}}
}

// InternAnchor returns the anchor with the name, adding it if it is new. The empty name is always new.
func (l *ShowingLog) InternAnchor(name string) int32 {
	key, _ := answer.SplitName(name)
	index, ok := l.anchorsByName[key]
	if !ok {
		index, l.Anchors = int32(len(l.Anchors)), append(l.Anchors, Anchor{Name: name, Cluster: None})
		if name != "" {
			l.anchorsByName[key] = index
		}
	}
	return index
}

// Add appends an answer. It ignores the members of a group that the question does not have.
func (l *ShowingLog) Add(a *answer.SetAnswer, kind ShowingKind) {
	if !slices.Contains(l.Kinds, kind) {
		l.Kinds = append(l.Kinds, kind)
	}
	items := slices.Clone(a.Items[:min(len(a.Items), answer.MaxSetSize)])
	getMask := func(members []int32) (mask uint64) {
		for _, item := range members {
			if position := slices.Index(items, item); position >= 0 {
				mask |= 1 << position
			}
		}
		return mask
	}
	index, showing := int32(len(l.Showings)), Showing{Items: items, Unsure: getMask(a.Unsure), Kind: int32(slices.Index(l.Kinds, kind))}
	getEntry := func(name string) *Entry {
		anchor := l.InternAnchor(name)
		position := slices.IndexFunc(showing.Entries, func(entry Entry) bool { return entry.Anchor == anchor })
		if position < 0 {
			position, showing.Entries = len(showing.Entries), append(showing.Entries, Entry{Anchor: anchor})
			l.Anchors[anchor].Showings = append(l.Anchors[anchor].Showings, index)
		}
		return &showing.Entries[position]
	}
	for _, name := range a.Names {
		getEntry(name).IsListed = true
	}
	for _, group := range a.Groups {
		if mask := getMask(group.Items) &^ showing.Unsure; mask != 0 && (group.Name != "" || bits.OnesCount64(mask) > 1) {
			entry := getEntry(group.Name)
			if _, text := answer.SplitName(group.Name); text != "" {
				l.Anchors[entry.Anchor].Name = group.Name
			}
			entry.Members |= mask
		}
	}
	for _, group := range a.Suggestion {
		if slices.Contains(a.Names, group.Name) {
			getEntry(group.Name).Suggested |= getMask(group.Items)
		}
	}
	var once, twice uint64
	for _, entry := range showing.Entries {
		l.Anchors[entry.Anchor].JoinCount += int32(bits.OnesCount64(entry.Members))
		once, twice = once|entry.Members, twice|once&entry.Members
	}
	showing.GroupCount = int32(len(showing.Entries) + len(items) - bits.OnesCount64(once|showing.Unsure))
	for position, item := range items {
		l.Appearances[item] = append(l.Appearances[item], Appearance{index, uint8(position)})
	}
	l.Showings, l.AppearanceCount, l.MultipleCount = append(l.Showings, showing), l.AppearanceCount+len(items), l.MultipleCount+bits.OnesCount64(twice)
}

// SelectItems yields the showing's items whose bits are set in mask.
func (s *Showing) SelectItems(mask uint64) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for ; mask != 0 && yield(s.Items[bits.TrailingZeros64(mask)]); mask &= mask - 1 {
		}
	}
}

// ListJoiners yields each item that was put in the anchor, once for each time.
func (l *ShowingLog) ListJoiners(anchor int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, index := range l.Anchors[anchor].Showings {
			showing := &l.Showings[index]
			entry := showing.Entries[slices.IndexFunc(showing.Entries, func(entry Entry) bool { return entry.Anchor == anchor })]
			for item := range showing.SelectItems(entry.Members) {
				if !yield(item) {
					return
				}
			}
		}
	}
}
