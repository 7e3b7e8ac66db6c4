package items

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/store"
)

// maxEditExamples bounds the edited items that an error names.
const maxEditExamples = 10

// matcher finds the index that each item of an upload had before, and what has changed in it.
type matcher struct {
	// Edited holds the indices of the items that have changed in a column that labelers saw. changed is for any column.
	Edited, changed map[int32]bool
	editExamples    []string
	// retainedContents, unless nil, collects the distinct seen contents of the items that are known and unedited.
	retainedContents map[contentHash]struct{}

	hasIDs                bool
	all, seen, seenBefore *contentHasher
	roster                []entry
	wasPresent            Present
	indices               map[key]int32
	// seenContents is by index. It equals the roster's content for an item that was not present.
	seenContents []contentHash
	// Items with no ids are known by their content and copyCounts, or else by their seen content alone.
	copyCounts    map[key]int32
	indicesBySeen map[contentHash][]int32
	matchCount    int
	buffer        []byte
}

func newMatcher(ctx context.Context, from *store.Store, before, after store.Head) (*matcher, error) {
	seenColumns := listSeenColumns(before)
	m := &matcher{
		Edited: map[int32]bool{}, changed: map[int32]bool{}, hasIDs: !after.GetRowNumberIds(),
		all:  newContentHasher(after.GetColumns(), slices.Sorted(slices.Values(after.GetColumns()))),
		seen: newContentHasher(after.GetColumns(), seenColumns), seenBefore: newContentHasher(before.GetColumns(), seenColumns),
		indices: make(map[key]int32, before.GetIndexLimit()), copyCounts: map[key]int32{}, indicesBySeen: map[contentHash][]int32{},
	}
	return m, scanRoster(ctx, from, before, func(e entry) {
		m.indices[e.key], m.wasPresent, e.present = int32(len(m.roster)), append(m.wasPresent, e.present), false
		m.roster, m.seenContents = append(m.roster, e), append(m.seenContents, e.content)
	})
}

// recordPrevious takes one of the run's present items, before any item that may match it.
func (m *matcher) recordPrevious(item *oraclev1.Item) {
	index := item.GetIndex()
	if !m.seenBefore.includesAll() {
		m.seenContents[index] = truncateHash(m.seenBefore.hash(item))
	}
	if !m.hasIDs && (!m.seenBefore.includesAll() || !m.seen.includesAll()) {
		m.indicesBySeen[m.seenContents[index]] = append(m.indicesBySeen[m.seenContents[index]], index)
	}
}

func truncateHash(hash key) contentHash { return contentHash(hash[:]) }

// match returns an item's index, which is the next unused one for a new item. isRepeated says that its id came before.
func (m *matcher) match(item *oraclev1.Item) (index int32, isRepeated bool) {
	m.matchCount++
	content := m.all.hash(item)
	if m.hasIDs {
		m.buffer = append(m.buffer[:0], item.GetId()...)
	} else {
		m.copyCounts[content]++
		m.buffer = binary.AppendUvarint(append(m.buffer[:0], content[:]...), uint64(m.copyCounts[content]))
	}
	matched := entry{hashOf(m.buffer), truncateHash(content), true}
	seenContent := matched.content
	if !m.seen.includesAll() && len(m.wasPresent) > 0 {
		seenContent = truncateHash(m.seen.hash(item))
	}

	index, isKnown := m.indices[matched.key]
	if isTaken := isKnown && m.roster[index].present; isTaken && m.hasIDs {
		return index, true
	} else if isTaken || !isKnown {
		index, isKnown = m.takeBySeenContent(seenContent)
	}
	if !isKnown {
		index = int32(len(m.roster))
		m.indices[matched.key], m.roster = index, append(m.roster, matched)
		return index, false
	}
	isChanged := m.roster[index].content != matched.content
	if isChanged {
		m.changed[index] = true
	}
	if isChanged && m.hasIDs && m.seenContents[index] != seenContent {
		if m.Edited[index] = true; len(m.editExamples) < maxEditExamples {
			m.editExamples = append(m.editExamples, fmt.Sprintf("%.40q in row %d", item.GetId(), m.matchCount))
		}
	} else if m.retainedContents != nil {
		m.retainedContents[seenContent] = struct{}{}
	}
	m.roster[index] = matched
	return index, false
}

// takeBySeenContent returns an unmatched index whose item looked the same to labelers.
func (m *matcher) takeBySeenContent(seenContent contentHash) (int32, bool) {
	for candidates := m.indicesBySeen[seenContent]; len(candidates) > 0; candidates = candidates[1:] {
		if m.indicesBySeen[seenContent] = candidates[1:]; !m.roster[candidates[0]].present {
			return candidates[0], true
		}
	}
	return 0, false
}

func (m *matcher) isRemoved(index int32) bool {
	return m.wasPresent.Has(index) && !m.roster[index].present
}

// finishRoster keeps the seen content of the removed items, so that they may come back with other hidden values.
func (m *matcher) finishRoster() []entry {
	for index := range int32(len(m.wasPresent)) {
		if m.isRemoved(index) {
			m.roster[index].content = m.seenContents[index]
		}
	}
	return m.roster
}
