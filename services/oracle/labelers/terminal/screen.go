package terminal

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
)

type screen struct {
	out    io.Writer
	queue  labeler.Queue
	images images.Directory
	// raw terminals do not return the carriage by themselves.
	raw bool
	// shown is the last pair, whose items keep their sides.
	shown answer.Pair
}

func (s *screen) write(text string) {
	if s.raw {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = io.WriteString(s.out, text)
}

func (s *screen) printLine(text string) { s.write(text + "\n") }

func (s *screen) printHelp() { s.printLine("Keys: y yes, n no, u unsure, z undo, q quit.") }

func (s *screen) formatProgress() string {
	status := s.queue.Status()
	progress := fmt.Sprintf("%d answered", status.Answers)
	if left := status.Left(); left > 0 {
		progress += fmt.Sprintf(", about %d to go", left)
	}
	return progress
}

func (s *screen) printPair(pair answer.Pair) {
	if s.shown.A < 0 {
		s.printHelp()
	}
	if pair.B == s.shown.A || pair.A == s.shown.B {
		pair.A, pair.B = pair.B, pair.A
	}
	s.printLine("\n" + s.formatProgress())
	s.printItem("A", pair.A, s.shown.A)
	s.printItem("B", pair.B, s.shown.B)
	s.shown = pair
	s.write(printable.Line(s.queue.Run().Question) + " [y/n/u/z/q] ")
}

func (s *screen) printItem(side string, index, before int32) {
	mark := "  " + side + "  "
	if index == before {
		mark = "= " + side + "  "
	}
	for _, field := range s.formatFields(index) {
		s.printLine(mark + field)
		mark = "     "
	}
}

// formatFields returns a printable line for each shown field of an item, or its id if it has none.
func (s *screen) formatFields(index int32) (fields []string) {
	columns, item := s.queue.Run().Columns, s.queue.Item(index)
	if len(item.Values) == 0 {
		return []string{printable.Line(item.ID)}
	}
	for i, value := range item.Values {
		if s.images.Has(value) {
			value = filepath.Join(string(s.images), value)
		}
		if len(columns) > 1 {
			value = columns[i] + ": " + value
		}
		fields = append(fields, printable.Line(value))
	}
	return fields
}
