package terminal

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/akin/akin/internal/printable"
)

const (
	clearScreen  = "\x1b[H\x1b[2J"
	defaultWidth = 120
	// titleWidth is for the name of an item's group.
	titleWidth = 24
	setHelp    = "Letter: put > in that group (capital: as well)  n new  x none  u unsure\nNumber or arrows: select  r name  z undo  q quit  "
)

func (s *screen) printDraft(d *draft) {
	var text strings.Builder
	if s.raw {
		text.WriteString(clearScreen)
	}
	fmt.Fprintf(&text, "\nSame group if yes: %s (%s)\n\n", printable.Line(s.queue.Run().Question), s.formatProgress())
	width := s.getWidth()
	for slot := range d.groups {
		if d.isVisible(slot) {
			fmt.Fprintln(&text, truncateText(fmt.Sprintf("  %s  %s", formatGroupKey(slot), s.formatGroup(d, slot, -1)), width-1))
		}
	}
	text.WriteString("\n")
	unsortedCount := 0
	for i, item := range d.items {
		cursor, number := " ", " "
		if i == d.cursor {
			cursor = ">"
		}
		if i < len(itemKeys) {
			number = itemKeys[i : i+1]
		}
		if len(d.choices[i]) == 0 {
			unsortedCount++
		}
		fmt.Fprintf(&text, "%s %s  %-*s  %s\n", cursor, number, titleWidth, s.formatChoices(d, i), strings.Join(s.formatFields(item), " · "))
	}
	acceptKey := "Enter"
	if !s.raw {
		acceptKey = string(accept)
	}
	fmt.Fprintf(&text, "\n%s%s: save", setHelp, acceptKey)
	if unsortedCount > 0 {
		fmt.Fprintf(&text, ", %d in no group", unsortedCount)
	}
	s.printLine(text.String())
}

// formatGroup returns a group's label and its examples other than excludedItem.
func (s *screen) formatGroup(d *draft, slot int, excludedItem int32) string {
	var examples []string
	for _, item := range d.getShownExamples(slot) {
		if item != excludedItem {
			examples = append(examples, strings.Join(s.formatFields(item), " · "))
		}
	}
	if label := printable.Line(d.groups[slot].label); label != "" {
		return strings.TrimSuffix(label+": "+strings.Join(examples, " | "), ": ")
	}
	return strings.Join(examples, " | ")
}

func (s *screen) formatChoices(d *draft, index int) string {
	var keys []string
	for _, slot := range d.choices[index] {
		switch slot {
		case noGroup:
			return "(no group)"
		case unsureGroup:
			return "(unsure)"
		}
		keys = append(keys, formatGroupKey(slot))
	}
	switch len(keys) {
	case 0:
		return "[ ]"
	case 1:
		slot := d.choices[index][0]
		return truncateText("["+keys[0]+"] "+cmp.Or(printable.Line(d.groups[slot].label), s.formatGroup(d, slot, d.items[index])), titleWidth)
	default:
		return "[" + strings.Join(keys, " ") + "]"
	}
}

func (s *screen) getWidth() int {
	if file, isFile := s.out.(*os.File); isFile {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > titleWidth {
			return width
		}
	}
	return defaultWidth
}

func truncateText(text string, maxLength int) string {
	if characters := []rune(text); len(characters) > maxLength {
		return string(characters[:maxLength-1]) + "…"
	}
	return text
}
