//go:build e2e

package web

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"
	"github.com/chromedp/chromedp/kb"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
)

var (
	desktop      = chromedp.EmulateViewport(1280, 800)
	waitForSave  = browsertest.Says("#status", "Saved")
	presortedSet = answer.Set{
		Items: []int32{0, 1, 2, 3, 4, 5, 6}, Names: []string{"<b>even</b>", "#~abc"}, Examples: [][]int32{{10, 0}, {11}},
		Suggestion: []answer.Group{{Name: "<b>even</b>", Items: []int32{0, 1}}},
	}
)

func openBrowser(t *testing.T, link string, screen browsertest.Step) browsertest.Browser {
	return browsertest.Open(t, screen, chromedp.Navigate(link), browsertest.Says("#question", "?"), chromedp.KeyEvent("Ann"+kb.Enter))
}

// waitForItem waits until a question with this item can be answered.
func waitForItem(index int) browsertest.Step {
	return browsertest.Until(fmt.Sprintf(`document.body.dataset.ready === "true" && !!document.querySelector(':is(.item, .card)[data-item="%d"]')?.checkVisibility()`, index))
}

func tapChip(index int, choice string) browsertest.Step {
	return chromedp.Tap(chromedp.CSS(fmt.Sprintf(`.item[data-item="%d"] [data-choice=%q]`, index, choice)))
}

// nameGroup deletes the "r" that chromedp, unlike a keyboard, types even though its keydown is cancelled.
func nameGroup(name string) browsertest.Step {
	return chromedp.KeyEvent("r" + kb.Backspace + name + kb.Enter)
}

func TestOneKeySortsAnItem(t *testing.T) {
	run := labelertest.Numbers(t, 12)
	p, _ := openMixed(t, run, Standalone{}, []answer.Pair{{A: 8, B: 9}}, presortedSet)
	b := openBrowser(t, p.link, desktop)
	b.Do(waitForItem(0), browsertest.Says("#groups", "<b>even</b>"), browsertest.Until(`!document.body.innerText.includes("#~")`))
	// The unsorted items come first: 2 to 6, of which 6 stays unsorted. Item 1 is the seventh.
	b.Do(chromedp.KeyEvent("aBN3ux7b"), browsertest.Says("#accept", "1 in no group"), chromedp.KeyEvent(kb.Enter), waitForSave)
	run.ExpectGroupings("#~1[1 3] #~2[3] <b>even</b>[0 2] ?[4]")
	b.Do(waitForItem(8), chromedp.KeyEvent("n"), browsertest.Says("#status", "Saved: no"))
	expectAnswers(t, run, "8-9 no Ann")
}

func TestOneTapSortsAnItemOnAPhone(t *testing.T) {
	run := labelertest.Numbers(t, 12)
	p, _ := openMixed(t, run, Standalone{}, nil, presortedSet)
	b := openBrowser(t, p.link, chromedp.Emulate(device.IPhoneSE))
	tap := func(selector string) browsertest.Step { return chromedp.Tap(chromedp.CSS(selector)) }
	b.Do(waitForItem(0), browsertest.Until(`document.documentElement.scrollWidth <= innerWidth && undo.getBoundingClientRect().bottom <= innerHeight`),
		tap(`.choice[data-choice="0"]`), tap("#several"), tapChip(3, "1"), tapChip(3, "new"), tap("#several"))
	// The last items have not been in view, so the button scrolls and does not accept.
	b.Do(browsertest.Says("#accept", "More"), tap("#accept"))
	run.ExpectGroupings()
	b.Do(tapChip(4, "unsure"), tapChip(5, "none"), tapChip(1, "1"), browsertest.Says("#accept", "Accept"), tap("#accept"), waitForSave)
	run.ExpectGroupings("#~1[1 3] #~2[3] <b>even</b>[0 2] ?[4]")
}

func TestAGroupKeepsItsKeyAndCanBeNamedLater(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	p, _ := openMixed(t, run, Standalone{}, nil, answer.Set{Items: []int32{0, 1}}, answer.Set{Items: []int32{3, 4}, Names: []string{"prime"}})
	b := openBrowser(t, p.link, desktop)
	b.Do(waitForItem(0), chromedp.KeyEvent("n"), nameGroup("even"), chromedp.KeyEvent("n"+kb.Enter),
		waitForItem(3), chromedp.Reload(), waitForItem(3), chromedp.KeyEvent("b"), nameGroup("odd"), chromedp.KeyEvent("a"+kb.Enter), waitForSave)
	run.ExpectGroupings("#~1[1] even[0]", "#~1 odd[3] even[4]")
}

func TestAGroupStaysOnOfferWhileItsOnlyMemberIsAskedAgain(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	p, _ := openMixed(t, run, Standalone{}, nil, answer.Set{Items: []int32{0, 1}}, answer.Set{Items: []int32{0, 2}})
	openBrowser(t, p.link, desktop).Do(waitForItem(0), chromedp.KeyEvent("nn"+kb.Enter), waitForItem(2), chromedp.KeyEvent("aa"+kb.Enter), waitForSave)
	run.ExpectGroupings("#~1[0] #~2[1]", "#~1[0 2]")
}

func TestUndoTakesBackAnEditAndThenTheSet(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	p, _ := openMixed(t, run, Standalone{}, nil, answer.Set{Items: []int32{0, 1, 2}}, answer.Set{Items: []int32{3, 4}})
	b := openBrowser(t, p.link, desktop)
	b.Do(waitForItem(0), chromedp.KeyEvent("nnzaa"+kb.Enter), waitForItem(3))
	run.ExpectGroupings("#~1[0 1 2]")
	b.Do(chromedp.KeyEvent("nzz"), browsertest.Says("#status", "Undone"))
	run.ExpectGroupings()
	b.Do(waitForItem(0), chromedp.KeyEvent("2x"+kb.Enter), waitForSave, waitForItem(3))
	run.ExpectGroupings("#~1[0 2]")
}

func TestEveryListedGroupCanBeChosen(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	many := answer.Set{Items: []int32{0, 1}}
	for i := range 22 {
		many.Names = append(many.Names, fmt.Sprint("name", i))
	}
	p, _ := openMixed(t, run, Standalone{}, nil, many, answer.Set{Items: []int32{2, 3}, Names: []string{"other", "name0"}})
	b := openBrowser(t, p.link, desktop)
	// The second set's name takes the key of a group that it does not list.
	b.Do(waitForItem(0), chromedp.Focus(chromedp.CSS(`.choice[data-choice="21"]`)), chromedp.KeyEvent(kb.Enter+"w"+kb.Enter),
		waitForItem(2), chromedp.KeyEvent("ab"+kb.Enter), browsertest.Until(`document.body.dataset.view === "waiting"`))
	run.ExpectGroupings("name19[1] name21[0]", "name0[2] other[3]")
}

func TestOnlyTheOwnersLinkLeadsOnAfterTheLastAnswer(t *testing.T) {
	p, asking := open(t, labelertest.Numbers(t, 5), Standalone{}, labelertest.Chain(2)...)
	owner := openBrowser(t, p.link+"#review="+url.QueryEscape(p.link+"#result"), desktop)
	colleague := openBrowser(t, p.link+"#review=javascript:document.title=1", desktop)
	owner.Do(waitForItem(0), browsertest.Until(`location.hash === ""`))
	colleague.Do(waitForItem(0))
	labelertest.Must(t, asking.Stop())
	owner.Do(browsertest.Until(`location.hash === "#result"`))
	colleague.Do(browsertest.Says("#notice", "No more questions"), browsertest.Until(`document.title !== "1"`))
}
