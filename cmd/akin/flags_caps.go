package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
)

// capFlags bound what a run may spend. A run keeps the caps that a later command does not give.
type capFlags struct {
	budget, reviewBudget int64
	maxCost              float64
	noCaps               bool
}

func (f *capFlags) register(flags *pflag.FlagSet) {
	flags.Int64Var(&f.budget, "budget", 0, "never ask more than `N` questions in this run; 0 asks nothing now")
	flags.Int64Var(&f.reviewBudget, "review-budget", 0, "never ask the reviewer more than `N` questions in this run; 0 asks it nothing now")
	flags.Float64Var(&f.maxCost, "max-cost", 0, "never spend more than `X` in this run, at --price")
	flags.BoolVar(&f.noCaps, "no-caps", false, "lift the budgets and maximum cost that the run had before")
}

func (f *capFlags) asksNothing(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("budget") && f.budget == 0
}

// changes returns the caps that the flags set or lift.
func (f *capFlags) changes(cmd *cobra.Command, labeler, reviewer *labelerFlags) (*oraclev1.Caps, error) {
	if f.budget < 0 {
		return nil, usagef("--budget must be 0 or more, not %d", f.budget)
	}
	if f.reviewBudget < 0 {
		return nil, usagef("--review-budget must be 0 or more, not %d", f.reviewBudget)
	}
	if f.maxCost > 0 && labeler.price == nil && labeler.kind() != "server" && reviewer.price == nil {
		return nil, usagef("--max-cost needs --price: that of a question, or for llm: of a million tokens, IN,OUT")
	}
	caps := &oraclev1.Caps{}
	if f.budget > 0 || f.noCaps {
		caps.Budget = &f.budget
	}
	if f.reviewBudget > 0 || f.noCaps {
		caps.ReviewBudget = &f.reviewBudget
	}
	if f.maxCost > 0 || f.noCaps {
		caps.MaxCost = &f.maxCost
	}
	switch {
	case len(labeler.price) == 1:
		caps.QuestionPrice = &labeler.price[0]
	case len(labeler.price) == 2 && labeler.kind() == "llm":
		caps.QuestionPrice = new(0.0)
	}
	return caps, checkPositive(cmd, "max-cost")
}
