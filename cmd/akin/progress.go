package main

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/printable"
)

// Where no terminal can redraw a bar, the first line of progress comes after firstLineDelay, and then one in each logInterval.
const (
	firstLineDelay = 2 * time.Second
	logInterval    = 10 * time.Second
	// unchangedLogInterval applies while the text stays the same.
	unchangedLogInterval = time.Minute
)

const barWidth = 12

// progress shows how far a run has come.
type progress struct {
	w        io.Writer
	bar      *progressbar.ProgressBar
	columns  int
	lastLine time.Time
	// lastText is the text that was last shown.
	lastText string
}

func newProgress(w io.Writer) *progress {
	p := &progress{w: w, lastLine: time.Now().Add(firstLineDelay - logInterval)}
	if file, ok := w.(*os.File); ok {
		p.columns, _, _ = term.GetSize(int(file.Fd()))
	}
	if p.columns > 4*barWidth {
		p.bar = progressbar.NewOptions(1000,
			progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(barWidth), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	return p
}

func (p *progress) update(share float64, text string) {
	switch {
	case text == p.lastText && (p.bar != nil || time.Since(p.lastLine) < unchangedLogInterval):
	case p.bar != nil:
		p.lastText = text
		// The bar never fills, since the library stops drawing one that has.
		p.bar.Describe(shorten(text, p.columns-barWidth-12))
		_ = p.bar.Set(int(999 * share))
	case time.Since(p.lastLine) >= logInterval:
		p.lastLine, p.lastText = time.Now(), text
		say(p.w, "%s", text)
	}
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

func shareDone(state *solverv1.Progress) float64 {
	if asked, toGo := state.GetQuestions(), state.GetQuestionsToGo(); toGo > 0 {
		return float64(asked) / float64(asked+toGo)
	}
	return float64(max(state.GetSettled(), 0)) / float64(state.GetItems())
}

func describeProgress(state *solverv1.Progress) string {
	parts := []string{english.Sprintf("%d asked", state.GetQuestions())}
	if state.GetQuestionsToGo() > 0 {
		parts = append(parts, english.Sprintf("~%d to go", state.GetQuestionsToGo()))
	}
	if state.GetSettled() >= 0 {
		parts = append(parts, english.Sprintf("%d/%d settled", state.GetSettled(), state.GetItems()))
	}
	if state.GetClusters() > 0 {
		parts = append(parts, count(state.GetClusters(), "cluster"))
	}
	if state.GetFalseYes() >= 0 && state.GetFalseNo() >= 0 && state.GetQuestions() > 0 {
		parts = append(parts, english.Sprintf("noise %.0f%%/%.0f%%", 100*state.GetFalseYes(), 100*state.GetFalseNo()))
	}
	if state.GetPhase() != "" {
		parts = append(parts, printable.Line(state.GetPhase()))
	}
	return strings.Join(parts, ", ")
}
