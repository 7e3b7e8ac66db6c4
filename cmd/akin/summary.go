package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/describe"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/services/oracle/names"
)

// How much of each list the summary shows. --json has them whole.
const (
	shownClusters = 20
	shownLabelers = 10
	shownDoubts   = 5
)

// minPairsForRates is the number of pairs below which the error rates on pairs of a run of sets are mostly the prior.
const minPairsForRates = 30

// outcome is all that is reported of a run or a fit.
type outcome struct {
	*client.Result
	items *files.Items
	// ledger is nil for a fit.
	ledger *oraclev1.Ledger
	// pairCount is the number of answers to pairs.
	pairCount int64
	// captioner is built on first use.
	captioner *describe.Captioner
}

// deliver writes the result and its summary. Its error says if the stop rule was not met.
func (o *outcome) deliver(cmd *cobra.Command, output outputFlags) error {
	inSummary := output.json && isStandardOutput(output.out)
	if !inSummary {
		if err := output.writeResult(cmd, o); err != nil {
			return err
		}
	}
	var err error
	if output.json {
		err = o.printJSON(cmd.OutOrStdout(), inSummary)
	} else {
		p := newPrinter(cmd.ErrOrStderr())
		o.print(p)
		if !isStandardOutput(output.out) {
			p.linef("Result\t%s", output.out)
		}
		_ = p.flush()
	}
	return cmp.Or(err, o.unmet())
}

func (o *outcome) unmet() error {
	if o.Summary.GetStop() == solverv1.Stop_STOP_MET {
		return nil
	}
	return exitError{errors.New("the stop rule was not met: " + o.Summary.GetReason()), exitUnmet}
}

func (o *outcome) print(p *printer) {
	s := o.Summary
	p.linef("%s in %s", count(s.GetItems(), "item"), count(s.GetClusters(), "cluster"))
	p.linef("")
	o.printClusters(p)
	p.linef("")
	o.printSpending(p)
	p.linef("Stopped\t%s", s.GetReason())
	if s.Exact != nil {
		p.linef("Confidence\t%.1f%% that every item is right; %.2f wrong items expected", math.Floor(1000*s.GetExact())/10, s.GetExpectedWrong())
	}
	if s.GetResolution() > 2 {
		p.linef("Resolution\ta cluster of fewer than %d items could have been missed", s.GetResolution())
	}
	// With no cluster, the estimates are only the model's first guesses.
	if s.GetClusters() > 0 {
		o.printNoise(p)
		o.printFeatures(p)
		o.printDoubts(p)
	}
	for _, note := range o.listNotes() {
		p.linef("Note\t%s", note)
	}
}

// listNotes adds to the solver's notes the items that a model could not be asked about.
func (o *outcome) listNotes() []string {
	notes := slices.Clone(o.Summary.GetNotes())
	skipped := o.ledger.GetSkippedItems()
	for _, id := range slices.Sorted(maps.Keys(skipped)) {
		notes = append(notes, fmt.Sprintf("The item %q was set aside by %s", id, shorten(skipped[id], 200)))
	}
	if len(skipped) > 0 {
		notes = append(notes, fmt.Sprintf("To ask about the items set aside again: akin runs drop-labeler %q %s", o.ledger.GetRun(), names.SkippedLabeler))
	}
	return notes
}

func (o *outcome) printFeatures(p *printer) {
	s := o.Summary
	if s.GetFeatures() != "" {
		p.linef("Features\tthe %s made an item's clusters %.1f times as easy to guess", s.GetFeatures(), math.Exp2(s.GetFeatureBits()))
	}
	if s.GetUnasked() > 0 {
		p.linef("Unasked\t%s placed by features alone, and marked so in the result", count(s.GetUnasked(), "item"))
	}
}

func (o *outcome) printClusters(p *printer) {
	clusters := slices.Clone(o.Clusters)
	if len(clusters) > shownClusters {
		slices.SortStableFunc(clusters, func(a, b *solverv1.Cluster) int { return cmp.Compare(b.GetSize(), a.GetSize()) })
	}
	p.linef("  cluster\titems\ttypical members")
	for _, cluster := range clusters[:min(len(clusters), shownClusters)] {
		var typical []string
		for _, id := range cluster.GetTypical()[:min(len(cluster.GetTypical()), 4)] {
			typical = append(typical, o.caption(id))
		}
		p.linef("  %s\t%d\t%s", fmt.Sprint(cluster.GetId(), " ", shorten(cluster.GetName(), 30)), cluster.GetSize(), strings.Join(typical, "; "))
	}
	if rest := len(clusters) - shownClusters; rest > 0 {
		p.linef("  %d more\t≤ %d", rest, clusters[shownClusters].GetSize())
	}
	if o.Summary.GetUnclustered() > 0 {
		p.linef("  none\t%d", o.Summary.GetUnclustered())
	}
}

// caption describes an item by its most informative columns, or else by its id.
func (o *outcome) caption(id string) string {
	const maxLength = 28
	if o.captioner == nil {
		o.captioner = describe.NewCaptioner(o.items.Columns, o.items.Cells)
	}
	var caption string
	if row, ok := o.Row(id); ok {
		caption = o.captioner.GetCaption(row, maxLength)
	}
	return shorten(printable.Line(cmp.Or(caption, id)), maxLength)
}

func (o *outcome) allPairs() int64 {
	items := int64(o.Summary.GetItems())
	return items * (items - 1) / 2
}

func (o *outcome) hasSets() bool { return o.Summary.GetItemsShown() != 2*o.Summary.GetQuestions() }

func (o *outcome) printSpending(p *printer) {
	s, heading := o.Summary, "Questions"
	if o.ledger == nil {
		heading = "Answers"
	}
	questions := float64(s.GetQuestions())
	if o.hasSets() {
		p.linef("%s\t%d, which showed each item %.1f times on average", heading, s.GetQuestions(), float64(s.GetItemsShown())/float64(s.GetItems()))
	} else {
		p.linef("%s\t%d, or %.1f an item: %s of all %d pairs", heading, s.GetQuestions(),
			questions/float64(s.GetItems()), percent(questions/float64(max(o.allPairs(), 1))), o.allPairs())
	}
	if s.GetReviewQuestions() > 0 {
		p.linef("Review\t%s to the reviewer", count(s.GetReviewQuestions(), "question"))
	}
	spent := o.ledger.GetSpent()
	if spent.GetCost() > 0 {
		p.linef("Cost\t%.4f", spent.GetCost())
	}
	if spent.GetInputTokens() > 0 {
		p.linef("Tokens\t%d in, %d out", spent.GetInputTokens(), spent.GetOutputTokens())
	}
}

func (o *outcome) printNoise(p *printer) {
	if o.Summary.GetNoise() == nil {
		return
	}
	p.linef("Noise\t%s", o.describeNoise(o.Summary.GetNoise()))
	labelers := slices.Clone(o.Summary.GetLabelers())
	if len(labelers) < 2 {
		return
	}
	slices.SortStableFunc(labelers, func(a, b *solverv1.Noise) int {
		// Reviewers come first, so that a long list does not hide them.
		return cmp.Or(strings.Compare(describeRole(b), describeRole(a)), cmp.Compare(b.GetAnswers(), a.GetAnswers()))
	})
	for _, noise := range labelers[:min(len(labelers), shownLabelers)] {
		p.linef("  %s\t%s in %s%s", shorten(noise.GetLabeler(), 24), o.describeNoise(noise), count(noise.GetAnswers(), "answer"), describeRole(noise))
	}
	if rest := len(labelers) - shownLabelers; rest > 0 {
		p.linef("  …\tand %s (--json lists them)", count(rest, "more labeler"))
	}
}

func describeRole(noise *solverv1.Noise) string {
	if noise.GetReviewer() {
		return ", as the reviewer"
	}
	return ""
}

func (o *outcome) describeNoise(noise *solverv1.Noise) string {
	text := percent(noise.GetFalseYes()) + " false yes, " + percent(noise.GetFalseNo()) + " false no"
	// The rate is 0 only for a labeler that answered no set.
	if misplaced := percent(noise.GetMisplaced()) + " of items misplaced"; noise.GetMisplaced() > 0 && o.pairCount < minPairsForRates {
		text = misplaced
	} else if noise.GetMisplaced() > 0 {
		text = misplaced + "; on pairs, " + text
	}
	if noise.GetUnsure() >= 0.001 {
		text += ", " + percent(noise.GetUnsure()) + " unsure"
	}
	return text
}

func (o *outcome) printDoubts(p *printer) {
	var doubts []string
	for _, item := range o.Summary.GetLeastCertain() {
		if item.GetConfidence() < 0.999 && len(doubts) < shownDoubts {
			doubts = append(doubts, fmt.Sprintf("%s (%.1f%%)", o.caption(item.GetId()), math.Floor(1000*item.GetConfidence())/10))
		}
	}
	if len(doubts) > 0 {
		p.linef("Least certain\t%s", strings.Join(doubts, "; "))
	}
	ambiguities := o.Summary.GetAmbiguities()
	for _, ambiguity := range ambiguities[:min(len(ambiguities), shownDoubts)] {
		p.linef("Ambiguous\tclusters %s: %s", fmt.Sprint(ambiguity.GetClusters()), ambiguity.GetText())
	}
	if rest := len(ambiguities) - shownDoubts; rest > 0 {
		p.linef("Ambiguous\tand %d more (--json lists them)", rest)
	}
}
