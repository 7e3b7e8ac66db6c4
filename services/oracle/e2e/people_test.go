//go:build e2e

package e2e

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/device"
	"github.com/chromedp/chromedp/kb"

	"github.com/akin/akin/examples/everyday"
	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
)

const linkPattern = `http://\S+/label/\w+/`

var screenshots = flag.String("screenshots", "", "save screenshots in this folder")

type person struct {
	browsertest.Browser
	name  string
	touch bool
}

func join(t *testing.T, link, name string, touch bool) person {
	screen := chromedp.EmulateViewport(1000, 520)
	if touch {
		screen = chromedp.Emulate(device.IPhoneSE)
	}
	p := person{browsertest.Open(t, screen, chromedp.Navigate(link), browsertest.Says("#question", "?")), name, touch}
	p.shoot("welcome")
	p.Do(chromedp.KeyEvent(name + kb.Enter))
	return p
}

// sight is what a person sees.
type sight struct {
	View, Status string
	Ready        bool
	Left, Right  string
	A, B         int
}

const look = `({View: document.body.dataset.view, Ready: document.body.dataset.ready === "true",
	Status: document.getElementById("status").textContent,
	Left: left.textContent, Right: right.textContent, A: +left.dataset.item, B: +right.dataset.item})`

func (p person) look() sight { return browsertest.Get(p.Browser, chromedp.Evaluate[sight](look)) }

func (p person) waitForQuestion() sight {
	p.Do(browsertest.Until(`document.body.dataset.ready === "true"`))
	return p.look()
}

func (p person) press(button string) {
	if p.touch {
		p.Do(chromedp.Tap(chromedp.CSS("#" + button)))
	} else {
		p.Do(chromedp.KeyEvent(map[string]string{"yes": "y", "no": "N", "unsure": "u", "undo": "z"}[button]))
	}
}

func (p person) shoot(what string) {
	if *screenshots != "" {
		p.Do(browsertest.Until("document.getAnimations().length === 0"))
		path := filepath.Join(*screenshots, fmt.Sprintf("%s-%s.png", what, p.name))
		must(0, os.WriteFile(path, browsertest.Get(p.Browser, chromedp.CaptureScreenshot()), 0o600))
	}
}

func word(yes bool) string { return map[bool]string{true: "yes", false: "no"}[yes] }

func demoWorld(t *testing.T, n int) *world {
	const dir = "../../../examples/everyday/"
	items := must(files.ReadItems(dir+"items.csv", files.ItemOptions{}))
	truth := must(must(files.ReadMemberships(dir+"truth.csv", table.Options{})).Align(items.IDs))
	return newWorld(t).set(truth[:n], items.Cells[0][:n]...)
}

// team is two people at work, and what they have been told is saved.
type team struct {
	*world
	people     []person
	last       map[string]sight
	saved      map[string]bool
	keptInView int
}

func (s sight) record(verdict, name string) string {
	return fmt.Sprint(min(s.A, s.B), " ", max(s.A, s.B), " ", verdict, " ", name)
}

// work has everyone answer rightly until this many answers are saved, or the run ends.
func (t *team) work(akin *akintest.Process, until int) {
	for len(t.saved) < until {
		for _, p := range t.people {
			if seen := p.look(); seen.Ready {
				t.answer(p, seen)
			}
		}
		select {
		case <-akin.Exited():
			return
		default:
		}
	}
}

func (t *team) answer(p person, seen sight) {
	verdict := word(t.together(seen.Left, seen.Right))
	p.press(verdict)
	p.Do(browsertest.Until(`/Saved|Offline/.test(document.getElementById("status").textContent) || document.body.dataset.view === "over"`))
	if after := p.look(); after.View != "over" && strings.Contains(after.Status, "Saved: "+verdict) {
		t.saved[seen.record(verdict, p.name)] = true
	}
	if before := t.last[p.name]; before.A == seen.A || before.B == seen.B {
		t.keptInView++
	}
	t.last[p.name] = seen
}

func TestTwoPeopleLabelTheDemo(t *testing.T) {
	w := demoWorld(t, 60)
	// The page's default stop rule allows a wrong item, and the test expects none.
	start := func() *akintest.Process {
		return w.solve(nil, "--question", everyday.Question, "--set-size", "2", "--confidence", "0.99")
	}
	akin := start()
	link := akin.Await(linkPattern)
	ann, bob := join(t, link, "Ann", false), join(t, link, "Bob", true)
	crew := &team{world: w, people: []person{ann, bob}, last: map[string]sight{}, saved: map[string]bool{}}
	crew.work(akin, 10)

	abandoned := join(t, link, "Cy", false)
	abandoned.waitForQuestion()

	slip := ann.waitForQuestion()
	wrong := word(!w.together(slip.Left, slip.Right))
	ann.press(wrong)
	ann.Do(browsertest.Says("#status", "Saved: "+wrong))
	ann.press("undo")
	ann.Do(browsertest.Says("#status", "Undone"))
	if again := ann.waitForQuestion(); again.record("", "") != slip.record("", "") {
		t.Fatalf("undo shows %+v, want %+v", again, slip)
	}
	crew.work(akin, 40)

	bob.Do(chromedp.Reload(), browsertest.Says("#who", "Bob"))
	crew.work(akin, 80)

	offline := ann.waitForQuestion()
	akin.Kill()
	ann.press(word(w.together(offline.Left, offline.Right)))
	ann.Do(browsertest.Says("#status", "1 not saved yet"))
	ann.shoot("offline")
	bob.shoot("offline")
	if akin = start(); akin.Await(linkPattern) != link {
		t.Fatalf("the link %s changed:\n%s", link, akin.Stderr())
	}
	ann.Do(browsertest.Says("#status", "Saved"))
	crew.saved[offline.record(word(w.together(offline.Left, offline.Right)), "Ann")] = true
	crew.work(akin, 200)
	ann.shoot("pair")
	bob.shoot("pair")

	crew.work(akin, 10000)
	akin.Expect(0)
	w.expectExact()
	for _, p := range []person{ann, bob, abandoned} {
		p.Do(browsertest.Says("#notice", "No more questions"))
	}
	bob.shoot("over")
	t.Logf("%d answers; an item kept its place in %d of the %d seen saved", summaryOf(akin).Questions, crew.keptInView, len(crew.saved))

	exported := akintest.Run(t, w.dir, nil, 0, "runs", "export", "items", "answers").Stdout()
	for _, row := range must(csv.NewReader(strings.NewReader(exported)).ReadAll())[1:] {
		var pair sight
		must(fmt.Sscan(row[0]+" "+row[1], &pair.A, &pair.B))
		delete(crew.saved, pair.record(row[2], row[3]))
		if pair.record(row[2], row[3]) == slip.record(wrong, "Ann") {
			t.Errorf("the undone answer %v stands", row)
		}
	}
	if len(crew.saved) > 0 {
		t.Errorf("saved answers were lost: %v", crew.saved)
	}
}
