package main

import (
	"cmp"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/web"
)

func (c *solveCommand) registerReviewer(flags *pflag.FlagSet) {
	flags.StringVar(&c.reviewer.spec, "reviewer", "", "a second, more trusted labeler for what the first cannot settle: a `SPEC` as for --labeler")
	flags.Float64SliceVar(&c.reviewer.price, "review-price", nil, "the price of a million tokens of an llm: reviewer, `IN,OUT`")
	flags.Lookup("review-price").DefValue = ""
	flags.StringVar(&c.reviewAnswers, "review-answers", "", "first import the answers in this `FILE` as the reviewer's")
}

// checkLabelers refuses what is wrong with either labeler's flags, whatever the items are.
func (c *solveCommand) checkLabelers() error {
	for flag, l := range map[string]*labelerFlags{"labeler": &c.labeler, "reviewer": &c.reviewer} {
		if l.isRemote() && c.store.address == "" {
			return usagef("--%s %s needs --server", flag, l.spec)
		}
	}
	switch {
	case c.reviewer.spec == "" && c.caps.reviewBudget > 0:
		return usagef("--review-budget needs --reviewer")
	case c.reviewer.price != nil && (c.reviewer.kind() != "llm" || len(c.reviewer.price) != 2):
		return usagef("--review-price is for --reviewer llm:MODEL, and gives the price of a million tokens in and out, as in 2,8")
	case c.labeler.spec == "terminal" && c.reviewer.spec == "terminal":
		return usagef("--labeler and --reviewer cannot share one terminal: make one of them web")
	case c.isDetached && (!c.labeler.isRemote() || c.reviewer.spec != "" && !c.reviewer.isRemote() || c.output != outputFlags{}):
		return usagef("--detach needs --labeler server:NAME or none, and writes no result: get that with akin runs export")
	}
	return nil
}

func (c *solveCommand) usesLabelerKind(kind string) bool {
	return c.labeler.kind() == kind || c.reviewer.kind() == kind
}

// buildLabelers returns the labelers that run in this process, and suits the settings to them.
func (c *solveCommand) buildLabelers(cmd *cobra.Command, items *files.Items, quit func()) (labelers []labeler.Labeler, err error) {
	s := &c.settings
	if s.Fit = c.caps.asksNothing(cmd); s.GetFit() {
		return nil, nil
	}
	if c.usesLabelerKind("web") {
		c.store.local.HTTP = cmp.Or(c.store.local.HTTP, "127.0.0.1:0")
	}
	if c.reviewer.spec != "" && (c.caps.reviewBudget > 0 || !cmd.Flags().Changed("review-budget")) {
		reviewer, err := c.buildReviewer(cmd, items, quit)
		if err != nil {
			return nil, err
		}
		if reviewer != nil {
			labelers = append(labelers, labeler.AsReviewer(reviewer))
		}
	}
	if !s.GetReviewOnly() {
		if c.labeler.kind() == "server" {
			s.Labeler = c.labeler.argument()
		}
		first, err := c.labeler.build(cmd, items.Directory, quit)
		if err != nil || first == nil {
			return labelers, err
		}
		s.Anchored, s.Batched = first.Traits().Human, c.labeler.kind() == "offline"
		labelers = append(labelers, first)
	}
	if len(labelers) > 0 {
		c.suitSettings(labelers[len(labelers)-1].Traits())
	}
	return labelers, nil
}

// suitSettings takes the traits of the labeler that gets most questions.
func (c *solveCommand) suitSettings(traits labeler.Traits) {
	s := &c.settings
	switch s.Presorted = traits.Human && s.GetSetSize() > 2; {
	case s.GetInFlight() > 0:
	case !s.GetPresorted():
		s.InFlight = int32(traits.InFlight)
	case !c.labeler.web.Share && !c.reviewer.web.Share:
		// One person's next set should profit from the last answer. The solver's default is for several people.
		s.InFlight = 1
	}
}

// buildReviewer gives the reviewer the options of the first labeler, except its price. It returns nil for a remote one.
func (c *solveCommand) buildReviewer(cmd *cobra.Command, items *files.Items, quit func()) (labeler.Labeler, error) {
	first, reviewer := &c.labeler, &c.reviewer
	reviewer.isReviewer, c.settings.HasReviewer = true, true
	reviewer.options, reviewer.images, reviewer.terminal, reviewer.noOpen = first.options, first.images, first.terminal, first.noOpen
	switch {
	case reviewer.kind() == "server":
		c.settings.Reviewer = reviewer.argument()
	case reviewer.kind() == "web" && first.kind() == "web":
		reviewer.web.Listen = "127.0.0.1:0"
	case reviewer.kind() == "web":
		reviewer.web, first.web = first.web, web.Standalone{}
	}
	return reviewer.build(cmd, items.Directory, quit)
}
