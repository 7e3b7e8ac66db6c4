//go:build e2e

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/internal/retry"
)

// answerPairs answers by the first letter of each item's text, until the page has left.
const answerPairs = `setInterval(() => {
	const [left, right] = ["left", "right"].map((id) => document.getElementById(id).textContent.match(/([p-s])\d/)?.[1]);
	if (document.body.dataset.ready === "true") document.getElementById(left === right ? "yes" : "no").click();
}, 20)`

func selectMember(item string) string { return fmt.Sprintf(`.member input[data-item=%q]`, item) }

func selectCard(item string) string { return ".card:has(" + selectMember(item) + ")" }

// pressShortcut omits the character event, which chromedp.KeyEvent sends even if the page has cancelled the key.
func pressShortcut(key string) browsertest.Step {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key})
		return err
	})
}

// reviewTab is a browser that shows the review page.
type reviewTab struct{ browsertest.Browser }

// pollUntil returns an error if holds stays false for two minutes.
func pollUntil(ctx context.Context, holds func() bool) (err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for err == nil && !holds() {
		err = retry.Sleep(ctx, 20*time.Millisecond)
	}
	return err
}

// waitUntil also lasts through a navigation, which ends browsertest.Until with an error.
func (tab reviewTab) waitUntil(condition string) {
	tab.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		return pollUntil(ctx, func() bool {
			holds, err := chromedp.Evaluate[bool]("Boolean("+condition+")")(ctx, target)
			return err == nil && holds
		})
	}))
}

// search waits until the page shows the one cluster that has the item with the given text.
func (tab reviewTab) search(text string) {
	tab.Do(pressShortcut("/"), chromedp.KeyEvent(text), browsertest.Says(".member.match", text))
	tab.waitUntil(`document.querySelectorAll(".card").length === 1`)
}

// pickCluster chooses, in the open picker, the cluster that has the item with the given text.
func (tab reviewTab) pickCluster(text string) {
	tab.Do(browsertest.Says("#picker[open] button.preview", "Cluster"), chromedp.KeyEvent(text+kb.Enter))
}

func TestLabelingEndsOnTheReviewPage(t *testing.T) {
	d := newDesk(t, 24)
	solve := d.start("solve", "items.csv", "--set-size=2", "--memberships=1", "--out=found.csv")
	ownerLink := solve.Await(`Your own link.*: (\S+)\n`)
	labelerLink, escapedReviewURL, _ := strings.Cut(ownerLink, "#review=")
	reviewURL, err := url.QueryUnescape(escapedReviewURL)
	d.must(err)
	reviewURL, _, _ = strings.Cut(reviewURL, "?")
	if code, _ := d.fetchBody(reviewURL+"view", path.Base(labelerLink)); code != http.StatusUnauthorized {
		t.Errorf("the review page answers a labeler's key with %d", code)
	}

	tab := reviewTab{browsertest.Open(t, chromedp.EmulateViewport(1200, 900), chromedp.Navigate(ownerLink), browsertest.Says("#question", "?"),
		chromedp.KeyEvent("ana"+kb.Enter), chromedp.Evaluate[chromedp.Void](answerPairs))}
	tab.waitUntil(`document.getElementById("summary")?.textContent.includes("24 items in 4 clusters") && document.getElementById("notice").hidden`)
	solve.Await("The review page is open")
	before := d.clusterOf("found.csv")
	waitForStatus := func(text string) browsertest.Step { return browsertest.Says("#status", text) }

	tab.Do(browsertest.Click(selectMember("x12")), browsertest.Click("#move"))
	tab.pickCluster("q13")
	tab.Do(waitForStatus(`Move "x12" to cluster ` + before["x13"]))

	tab.search("s23")
	tab.Do(pressShortcut("Enter"), pressShortcut("g"))
	tab.pickCluster("r22")
	tab.Do(waitForStatus("Merge cluster "+before["x23"]), browsertest.Says(".card", "12 items"))

	tab.search("p20")
	tab.Do(pressShortcut("Enter"), pressShortcut("ArrowDown"), chromedp.KeyEvent(" "), pressShortcut("s"), waitForStatus(`Split "x20"`))
	tab.Do(browsertest.Click(selectCard("x20")+` [data-action="rename"]`), chromedp.KeyEvent("=<b>Twenty"+kb.Enter), browsertest.Says(".card h2", "=<b>Twenty"))
	tab.Do(browsertest.Click(selectCard("x20")+` [data-action="rename"]`), chromedp.KeyEvent("Mistake"+kb.Enter), browsertest.Says(".card h2", "Mistake"))
	tab.Do(browsertest.Click("#undo"), waitForStatus("Undone: Rename"))

	tab.Do(browsertest.Click(selectMember("x20")), pressShortcut("x"), browsertest.Says("#conflict[open]", `Split "x20"`),
		browsertest.Click("#conflict .primary"), waitForStatus(`Remove "x20"`), browsertest.Says(".card h2", "In no cluster"))
	tab.Do(browsertest.Click("#undo"), waitForStatus(`Undone: Remove "x20"`))

	tab.Do(chromedp.Reload(), browsertest.Says(selectCard("x20"), "=<b>Twenty"), chromedp.EmulateViewport(360, 740),
		browsertest.Until("document.documentElement.scrollWidth <= innerWidth"))
	tab.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		parameters := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: d.path("")}
		_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, parameters)
		return err
	}), browsertest.Click("#download"))
	d.must(pollUntil(t.Context(), func() bool {
		_, err := os.Stat(d.path("items-clusters.xlsx"))
		return err == nil
	}))
	tab.Do(browsertest.Click("#finish"), browsertest.Says("#notice", "You can close this page"))
	if code := solve.Wait(); code != exitMet && code != exitUnmet {
		t.Errorf("akin solve exited with %d", code)
	}
	for _, file := range []string{"items-clusters.xlsx", "found.csv"} {
		if after := d.clusterOf(file); after["x12"] != before["x13"] || after["x23"] != before["x22"] || after["x20"] == before["x20"] {
			t.Errorf("%s lacks an edit: %v", file, after)
		}
	}
}
