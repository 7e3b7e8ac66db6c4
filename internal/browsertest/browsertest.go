// Package browsertest drives headless Chromium, for tests.
package browsertest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// Step is something that a user does or waits for.
type Step = chromedp.Action[chromedp.Void]

// Browser is a browser with one tab and storage of its own. It closes when the test ends.
type Browser struct {
	t   testing.TB
	tab context.Context
}

// Open starts a browser and takes some first steps.
func Open(t testing.TB, steps ...Step) Browser {
	t.Helper()
	ctx, stop := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox)...)
	t.Cleanup(stop)
	tab, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := Browser{t, tab}
	b.Do(steps...)
	return b
}

// Do takes steps, and ends the test if one fails.
func (b Browser) Do(steps ...Step) {
	b.t.Helper()
	Get(b, chromedp.Steps(steps...))
}

// Get returns what an action gives, and ends the test if it fails.
func Get[T any](b Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.tab, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// Until waits for a JavaScript expression to be true.
func Until(condition string) Step {
	return chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
		poll := chromedp.Poll[bool](condition, chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(2*time.Minute))
		if _, err := poll(ctx, tab); err != nil {
			return fmt.Errorf("waiting for %s: %w", condition, err)
		}
		return nil
	})
}

// Says waits for an element to hold some text.
func Says(selector, text string) Step {
	return Until(fmt.Sprintf("document.querySelector(%q)?.textContent.includes(%q)", selector, text))
}

// Click clicks an element.
func Click(selector string) Step { return chromedp.Click(chromedp.CSS(selector)) }
