package terminal

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// groupKeys are the letters that no command uses.
	groupKeys         = "abcdefghijklmopstvw"
	maxExampleCount   = 3
	placeholderLength = 10
)

// These are the choices besides a group's slot.
const (
	noGroup = -1 - iota
	unsureGroup
	newGroup
)

// group is one that the person can choose. It outlives a question, so that it keeps its key, and can be chosen in
// questions that were proposed before it existed. The zero group is a free slot.
type group struct {
	// id is the group's name, or its placeholder if it has one.
	id, label string
	examples  []int32
	// lastUsed numbers the last question that listed the group or gave it a member.
	lastUsed int
	isNew    bool
}

func parseName(name string) group {
	id, label := answer.SplitName(name)
	return group{id: id, label: label}
}

func (g group) formatName() string {
	if g.isNew || !answer.IsPlaceholder(g.id) {
		return cmp.Or(g.label, g.id)
	}
	return strings.TrimSpace(g.id + " " + g.label)
}

// draft is the answer to a set while it is being edited.
type draft struct {
	// number counts the session's sets from 1.
	number int
	// groups are indexed by slot.
	groups []group
	// choices has the slots of each of items, and none while the item is unsorted.
	items   []int32
	choices [][]int
	cursor  int
	// lastSlot is the group that was last chosen, or negative.
	lastSlot int
}

// newDraft starts from initial, with the groups of the previous draft.
func newDraft(previous draft, set *answer.Set, initial labeler.Grouping) draft {
	d := draft{number: previous.number + 1, groups: slices.Clone(previous.groups), lastSlot: noGroup}
	// The listed groups that are known come first, so that no other takes their slots.
	for _, name := range set.Names {
		if slot := d.findSlot(name); slot >= 0 {
			d.groups[slot].lastUsed = d.number
		}
	}
	for i, name := range set.Names {
		slot := d.addGroup(name)
		if i < len(set.Examples) && len(set.Examples[i]) > 0 {
			d.groups[slot].examples = set.Examples[i]
		}
	}
	choices := map[int32][]int{}
	var suggestedItems []int32
	for _, suggested := range initial.Groups {
		suggestedItems = append(suggestedItems, suggested.Items...)
		slot := d.addGroup(suggested.Name)
		for _, item := range suggested.Items {
			choices[item] = append(choices[item], slot)
		}
	}
	for _, item := range initial.Unsure {
		choices[item] = []int{unsureGroup}
	}
	// The unsorted items come first, and then the others in the order of initial.
	d.items = slices.Clone(set.Items)
	slices.SortStableFunc(d.items, func(a, b int32) int { return slices.Index(suggestedItems, a) - slices.Index(suggestedItems, b) })
	for _, item := range d.items {
		d.choices = append(d.choices, choices[item])
	}
	return d
}

func (d *draft) clone() draft {
	cloned := *d
	cloned.groups, cloned.choices = slices.Clone(d.groups), slices.Clone(d.choices)
	return cloned
}

func (d *draft) findSlot(name string) int {
	parsed := parseName(name)
	if slot := slices.IndexFunc(d.groups, func(g group) bool { return name != "" && g.id == parsed.id }); slot >= 0 {
		return slot
	}
	return slices.IndexFunc(d.groups, func(g group) bool { return parsed.label != "" && g.label == parsed.label })
}

// addGroup returns the slot of the group with this name, which it adds if necessary. An empty name makes a new group.
// When no key is free, that takes the key of the least recently used group.
func (d *draft) addGroup(name string) int {
	slot := d.findSlot(name)
	if slot < 0 {
		for i, g := range d.groups {
			isAvailable := g.id == "" || len(d.groups) >= len(groupKeys) && g.lastUsed < d.number
			if isAvailable && (slot < 0 || g.lastUsed < d.groups[slot].lastUsed) {
				slot = i
			}
		}
		if slot < 0 {
			slot, d.groups = len(d.groups), append(d.groups, group{})
		}
		d.groups[slot] = parseName(cmp.Or(name, answer.PlaceholderPrefix+strings.ToLower(rand.Text()[:placeholderLength])))
		d.groups[slot].isNew = name == ""
	}
	d.groups[slot].lastUsed = d.number
	return slot
}

func (d *draft) getMembers(slot int) (members []int32) {
	for i, item := range d.items {
		if slices.Contains(d.choices[i], slot) {
			members = append(members, item)
		}
	}
	return members
}

// getExamples returns a group's earlier members that are not in question, and then its members in this draft.
func (d *draft) getExamples(slot int) []int32 {
	examples := slices.DeleteFunc(slices.Clone(d.groups[slot].examples), func(item int32) bool { return slices.Contains(d.items, item) })
	examples = append(examples, d.getMembers(slot)...)
	return examples[:min(len(examples), maxExampleCount)]
}

// getShownExamples is getExamples, or else the earlier members that are in question, if the group has no label either.
func (d *draft) getShownExamples(slot int) []int32 {
	if examples := d.getExamples(slot); len(examples) > 0 || d.groups[slot].label != "" {
		return examples
	}
	return d.groups[slot].examples
}

// isVisible reports whether a slot holds a group that has a label or a member to be known by.
func (d *draft) isVisible(slot int) bool {
	return slot >= 0 && slot < len(d.groups) && (d.groups[slot].label != "" || len(d.getShownExamples(slot)) > 0)
}

// choose gives the item at the cursor this choice alone, and advances the cursor. With isAdditive, it adds or removes
// one group, and the cursor stays.
func (d *draft) choose(choice int, isAdditive bool) {
	if choice == newGroup {
		choice = d.addGroup("")
	}
	if d.lastSlot = choice; choice >= 0 {
		d.groups[choice].lastUsed = d.number
	}
	if before := d.choices[d.cursor]; isAdditive && choice >= 0 {
		d.choices[d.cursor] = slices.DeleteFunc(slices.Clone(before), func(slot int) bool { return slot < 0 || slot == choice })
		if !slices.Contains(before, choice) {
			d.choices[d.cursor] = append(d.choices[d.cursor], choice)
		}
	} else {
		d.choices[d.cursor] = []int{choice}
		d.advanceCursor()
	}
	for slot, g := range d.groups {
		if g.isNew && len(d.getMembers(slot)) == 0 {
			d.groups[slot] = group{}
		}
	}
}

// advanceCursor goes to the next unsorted item or, if there is none, to the next item.
func (d *draft) advanceCursor() {
	for offset := range d.items {
		if index := (d.cursor + offset) % len(d.items); len(d.choices[index]) == 0 {
			d.cursor = index
			return
		}
	}
	d.cursor = min(d.cursor+1, len(d.items)-1)
}

func (d *draft) moveCursor(index int) {
	d.cursor, d.lastSlot = (index+len(d.items))%len(d.items), noGroup
}

// findRenamableSlot returns the group that was last chosen, or else that of the cursor's item, if it has a placeholder.
func (d *draft) findRenamableSlot() (slot int, isFound bool) {
	if slot = d.lastSlot; slot < 0 && len(d.choices[d.cursor]) > 0 {
		slot = d.choices[d.cursor][0]
	}
	return slot, d.isVisible(slot) && answer.IsPlaceholder(d.groups[slot].id)
}

// commit returns the answer, in which an unsorted item is in no group, and updates the groups for the next draft.
func (d *draft) commit() *labeler.Grouping {
	grouping := &labeler.Grouping{Unsure: d.getMembers(unsureGroup)}
	for slot, before := range d.groups {
		name := before.formatName()
		if members := d.getMembers(slot); len(members) > 0 {
			grouping.Groups = append(grouping.Groups, answer.Group{Items: members, Name: name})
		}
		after := parseName(name)
		after.examples, after.lastUsed = d.getExamples(slot), before.lastUsed
		d.groups[slot] = after
	}
	return grouping
}
