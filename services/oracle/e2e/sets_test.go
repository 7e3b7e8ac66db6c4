//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/oracle/labelers/llm/llmtest"
)

// setScreen is what the page displays of a set.
type setScreen struct {
	Items, Groups []setEntry
}

// setEntry is an item with the key of its group, or a group with the text of its first member.
type setEntry struct{ Text, Key string }

const readSetScreen = `Object.fromEntries([["Items", ".item", ".content"], ["Groups", ".choice", ".members span"]].map(([name, entry, text]) =>
	[name, [...document.querySelectorAll(entry)].map((node) =>
		({Text: node.querySelector(text).textContent, Key: node.querySelector(".key")?.textContent ?? ""}))]))`

// sortSet corrects the set on screen from the keyboard, and accepts it.
func (p person) sortSet(w *world) {
	for index := 0; ; index++ {
		screen := browsertest.Get(p.Browser, chromedp.Evaluate[setScreen](readSetScreen))
		if index == len(screen.Items) {
			break
		}
		item, key := screen.Items[index], "N"
		if found := slices.IndexFunc(screen.Groups, func(group setEntry) bool { return w.together(group.Text, item.Text) }); found >= 0 {
			key = screen.Groups[found].Key
		}
		if key != item.Key {
			p.Do(chromedp.KeyEvent(fmt.Sprint(index+1) + strings.ToLower(key)))
		}
	}
	p.Do(chromedp.Evaluate[chromedp.Void](`void items.scrollTo(0, items.scrollHeight)`), chromedp.KeyEvent(kb.Enter))
}

func TestAPersonSortsSetsThroughAKill(t *testing.T) {
	const killAfter = 3
	w := newWorld(t).set(simulate.Uniform(48, 4, 1, 1))
	start := func() *akintest.Process { return w.solve(nil, "--question", "Same kind?") }
	akin := start()
	ann := join(t, akin.Await(linkPattern), "Ann", false)
	for answerCount := 1; ; answerCount++ {
		ann.Do(browsertest.Until(`document.body.dataset.ready === "true" || document.body.dataset.view === "over"`))
		if seen := ann.look(); seen.View == "over" {
			break
		} else if seen.View == "set" {
			ann.sortSet(w)
		} else {
			ann.press(word(w.together(seen.Left, seen.Right)))
		}
		if answerCount == killAfter {
			ann.Do(browsertest.Says("#status", "Saved"))
			akin.Kill()
			exported := akintest.Run(t, w.dir, nil, 0, "runs", "export", "items", "answers").Stdout()
			if !strings.Contains(exported, fmt.Sprint("\n", killAfter, ",")) {
				t.Fatalf("expected %d answers after the kill, got\n%s", killAfter, exported)
			}
			akin = start()
		}
	}
	if summary := akin.Expect(0).Stdout(); strings.Contains(summary, "#~") {
		t.Errorf("a placeholder is shown as a name:\n%s", summary)
	}
	w.expectExact()
}

func TestAModelSortsSetsAndNamesEveryCluster(t *testing.T) {
	const clusterCount = 5
	w := newWorld(t).set(simulate.Uniform(200, clusterCount, 1, 1))
	model := &llmtest.Server{
		Together:      func(a, b map[string]string) bool { return w.together(a["name"], b["name"]) },
		GetGroupNames: func(fields map[string]string) []string { return []string{fmt.Sprint("kind ", w.rows[fields["text"]])} },
	}
	env := []string{"OPENAI_BASE_URL=" + model.Start(t), "OPENAI_API_KEY=" + llmtest.Key}
	akin := w.solve(env, "--labeler", "llm:judge", "--question", "Same kind?", "--budget", "100").Expect(0)
	w.expectExact()
	var result struct{ Clusters []struct{ Name string } }
	must(0, json.Unmarshal([]byte(akin.Stdout()), &result))
	for _, cluster := range result.Clusters {
		if !strings.HasPrefix(cluster.Name, "kind ") {
			t.Errorf("the clusters are %v", result.Clusters)
		}
	}
}
