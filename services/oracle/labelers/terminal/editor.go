package terminal

import (
	"context"
	"strings"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// itemKeys select the first items.
	itemKeys = "1234567890"
	// overflowKey comes before a letter once for each time that the groups have used up groupKeys.
	overflowKey = ","
)

var (
	choicesByKey = map[string]int{"n": newGroup, "x": noGroup, "u": unsureGroup}
	// A terminal sends an arrow key in either of two forms.
	cursorStepsByKey = map[string]int{" ": 1, "\x1b[B": 1, "\x1bOB": 1, "\x1b[A": -1, "\x1bOA": -1}
)

func formatGroupKey(slot int) string {
	return strings.Repeat(overflowKey, slot/len(groupKeys)) + string(groupKeys[slot%len(groupKeys)])
}

// editSet shows a set until the person accepts it, quits, or undoes more than their edits of it.
func (s *terminalSession) editSet(ctx context.Context, set *answer.Set, initial labeler.Grouping) (command, *labeler.Grouping, error) {
	d := newDraft(s.lastDraft, set, initial)
	var history []draft
	var prefix string
	for {
		s.screen.printDraft(&d)
		key, err := s.keys.readKey(ctx, s.queue, func(key string) bool { return len(history) == 0 && parseCommand(key) == accept })
		if err != nil {
			return unknown, nil, err
		}
		before := d.clone()
		switch given := parseCommand(key); {
		case given == accept:
			grouping := d.commit()
			s.lastDraft = d
			return accept, grouping, nil
		case given == undo && len(history) > 0:
			d, history = history[len(history)-1], history[:len(history)-1]
		case given == undo || given == quit:
			return given, nil, nil
		case key == overflowKey:
			prefix += key
			continue
		case strings.EqualFold(key, "r"):
			if err := s.renameGroup(ctx, &d); err != nil {
				return unknown, nil, err
			}
			history = append(history, before)
		case applyKey(&d, prefix+key):
			history = append(history, before)
		}
		prefix = ""
	}
}

// applyKey moves the cursor or makes a choice, and reports whether it was a choice. An upper-case letter is additive.
func applyKey(d *draft, key string) bool {
	if step, isStep := cursorStepsByKey[key]; isStep {
		d.moveCursor(d.cursor + step)
	}
	if index := strings.Index(itemKeys, key); len(key) == 1 && index >= 0 && index < len(d.items) {
		d.moveCursor(index)
	}
	lowerCase := strings.ToLower(key)
	choice, isChoice := choicesByKey[lowerCase]
	for slot := range d.groups {
		if formatGroupKey(slot) == lowerCase && d.isVisible(slot) {
			choice, isChoice = slot, true
		}
	}
	if isChoice {
		d.choose(choice, key != lowerCase)
	}
	return isChoice
}

func (s *terminalSession) renameGroup(ctx context.Context, d *draft) error {
	slot, isFound := d.findRenamableSlot()
	if !isFound {
		return nil
	}
	line, err := s.keys.readLine(ctx, s.queue, s.screen.out, "Name of group "+formatGroupKey(slot)+": ")
	if label := setquestion.NormalizeName(line); label != "" && !answer.IsPlaceholder(label) {
		d.groups[slot].label = label
	}
	return err
}
