//go:build e2e

package report

import (
	"context"
	"io"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	browser "github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/internal/table"
)

// explore uses, on a phone, all that the live page and the export have in common.
func explore(address string) []browser.Step {
	return []browser.Step{
		chromedp.EmulateViewport(360, 740), chromedp.Navigate(address),
		browser.Says("#found", "60 items"),
		browser.Until("document.documentElement.scrollWidth <= innerWidth"),
		browser.Click("#overview .rows .item"),
		browser.Says("#detail dd", markup), browser.Says("#detail h3", "7 answers"), browser.Says("#detail .group", "thing 2"),
		browser.Says("#detail li", "overruled"),
		browser.Until("!document.querySelector('img') && document.title !== 'run'"),
		browser.Click(`#detail [data-cluster="7"]`), browser.Says("#found", "30 items"),
		chromedp.SendKeys(chromedp.CSS("#search"), "THIRD"), browser.Says("#found", "10 items"),
		browser.Click("#filter"), browser.Says("#found", "60 items"),
		browser.Click("#more"), browser.Until("document.querySelectorAll('#list li').length === 60"),
	}
}

func TestExportInABrowser(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := table.WriteFile(path, func(w io.Writer) error { return Write(t.Context(), w, sample(60, 3).addSetAnswer()) }); err != nil {
		t.Fatal(err)
	}
	browser.Open(t, explore("file://"+path)...)
}

func TestLivePageInABrowser(t *testing.T) {
	source := sample(60, 3).addSetAnswer()
	source.run.Live = true
	answerMore := chromedp.Func(func(context.Context, *chromedp.Target) error {
		source.Lock()
		defer source.Unlock()
		source.run.Questions = 1234
		return nil
	})
	browser.Open(t, append(explore(serve(t, source)),
		browser.Click(`[data-rename="7"]`), chromedp.KeyEvent("Evens"+kb.Enter), browser.Says(".card h3", "Evens"), browser.Says("#list", "Evens"),
		answerMore, browser.Says(".figures", "1,234"))...)
}
