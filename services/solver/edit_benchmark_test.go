//go:build e2e

package solver_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/browsertest"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

// measureClick clicks an element, and stores in window.elapsed the milliseconds until the page has drawn a new status.
const measureClick = `window.elapsed = 0;
window.measureClick ??= (selector) => {
	const start = performance.now();
	new MutationObserver((_, observer) => {
		observer.disconnect();
		requestAnimationFrame(() => setTimeout(() => window.elapsed = performance.now() - start));
	}).observe(document.getElementById("status"), { childList: true });
	document.querySelector(selector).click();
};
measureClick(%q)`

// startLargeRun serves a finished run, stored on disk, whose clusters have ten items each.
func startLargeRun(b *testing.B, itemCount int) *node {
	const clusterSize = 10
	db := must(database.Open(b.Context(), b.TempDir()))
	b.Cleanup(func() { _ = db.Close() })
	n := startNode(b, rpc.Config{HTTP: "127.0.0.1:0"}, &oracle.Config{DB: db}, &solver.Config{DB: db})
	items := &oraclev1.PutItemsRequest{Header: &oraclev1.ItemsHeader{Run: runName, Columns: []string{"text"}}}
	answers := &oraclev1.ImportAnswersRequest{Run: runName}
	for i, id := range numbers(itemCount) {
		text := fmt.Sprintf("message m%d on topic t%d from customer c%d", i, i/clusterSize, i%977)
		items.Items = append(items.Items, &oraclev1.Item{Id: id, Values: []string{text}})
		for step := 1; step <= 3; step++ {
			answers.Records = append(answers.Records,
				&oraclev1.Record{A: id, B: strconv.Itoa(i - i%clusterSize + (i+step)%clusterSize), Verdict: labelerv1.Verdict_VERDICT_YES},
				&oraclev1.Record{A: id, B: strconv.Itoa((i + 37*step) % itemCount), Verdict: labelerv1.Verdict_VERDICT_NO})
		}
	}
	itemStream := must(n.oracle.PutItems(b.Context()))
	check(b, itemStream.Send(items))
	must(itemStream.CloseAndRecv())
	answerStream := must(n.oracle.ImportAnswers(b.Context()))
	check(b, answerStream.Send(answers))
	must(answerStream.CloseAndRecv())
	n.create(&solverv1.Settings{Fit: true, MaxMemberships: 1})
	run, _ := n.finish()
	if count, expected := int(run.GetSummary().GetClusters()), itemCount/clusterSize; count < expected*9/10 {
		b.Fatalf("the run has %d clusters, expected about %d", count, expected)
	}
	return n
}

// BenchmarkReviewPageEdit measures, in Chromium, the time from the click that makes an edit until the page shows it.
func BenchmarkReviewPageEdit(b *testing.B) {
	for _, itemCount := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(itemCount, " items"), func(b *testing.B) {
			n := startLargeRun(b, itemCount)
			tab := browsertest.Open(b, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(n.server.URL()+"/runs/"+runName+"/review/"))
			var milliseconds []float64
			measure := func(selector string) {
				tab.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(measureClick, selector)), browsertest.Until("window.elapsed > 0"))
				milliseconds = append(milliseconds, browsertest.Get(tab, chromedp.Evaluate[float64]("window.elapsed")))
			}
			const firstTarget = "#picker[open] .preview"
			waitForPicker := browsertest.Says(firstTarget, "Cluster")
			for b.Loop() {
				tab.Do(browsertest.Says(".card", "Cluster"), browsertest.Click(".member input"), browsertest.Click("#move"), waitForPicker)
				measure(firstTarget)
				measure("#undo")
				tab.Do(browsertest.Click(".member input"))
				measure("#split")
				measure("#undo")
				tab.Do(browsertest.Click(`[data-action="merge"]`), waitForPicker)
				measure(firstTarget)
				measure("#undo")
			}
			slices.Sort(milliseconds)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds[len(milliseconds)/2], "median-ms")
			b.ReportMetric(milliseconds[len(milliseconds)-1], "max-ms")
		})
	}
}
