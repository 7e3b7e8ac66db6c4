package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/akin/akin/internal/printable"
)

// english writes numbers with separators between their thousands.
var english = message.NewPrinter(language.English)

// printer writes lines for people, and lines up what follows a tab.
type printer struct{ columns *tabwriter.Writer }

func newPrinter(w io.Writer) *printer { return &printer{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

// linef makes every string among its arguments printable.
func (p *printer) linef(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printable.Line(text)
		}
	}
	_, _ = fmt.Fprintln(p.columns, strings.TrimRight(english.Sprintf(format, args...), " \t"))
}

func (p *printer) flush() error { return p.columns.Flush() }

// say writes one line at once. A message that cannot be shown is no reason to stop.
func say(w io.Writer, format string, args ...any) {
	p := newPrinter(w)
	p.linef(format, args...)
	_ = p.flush()
}

func shorten(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}

func count[N int | int32 | int64](n N, noun string) string { return printable.FormatCount(n, noun) }

func percent(share float64) string {
	if share > 0 && share < 0.001 {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
