package main

import (
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	oracleitems "github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/solver/registry"
)

// defaultMaxError is the stop rule of a new run whose labeler is one of maxErrorLabelerKinds. People and models repeat
// some of their errors, so their answers cannot certify an exact result.
const defaultMaxError = 0.02

var maxErrorLabelerKinds = []string{"web", "terminal", "offline", "llm"}

// storedRun is what a store has of the run that a command continues.
type storedRun struct {
	// items is nil for a new run.
	items *files.StoredRun
	// settings is nil if the solver has never started the run.
	settings *solverv1.Settings
	// hasOwnQuestion is false if the run has the default question.
	hasOwnQuestion bool
}

// visitStoredRun calls visit while the store is open. It does not create a store.
func (f *storeFlags) visitStoredRun(cmd *cobra.Command, name string, visit func(storedRun) error) error {
	if f.inMemory || f.isAbsent() {
		return visit(storedRun{})
	}
	// The command opens the store again once its input is checked, and only then listens on a port.
	store := *f
	store.local = rpc.Config{}
	services, err := store.open(cmd)
	if err != nil {
		return err
	}
	defer services.close()
	response, err := services.Oracle.GetLedger(cmd.Context(), &oraclev1.GetLedgerRequest{Run: name})
	if status.Code(err) == codes.NotFound {
		return visit(storedRun{})
	} else if err != nil {
		return err
	}
	run, err := solverRun(cmd.Context(), services.Client, name)
	if err != nil {
		return err
	}
	fetchItems := func() (*files.Items, error) {
		return services.Items(cmd.Context(), name, oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED)
	}
	return visit(storedRun{
		items:    &files.StoredRun{Columns: response.GetLedger().GetColumns(), FetchItems: fetchItems},
		settings: run.GetSettings(), hasOwnQuestion: response.GetLedger().GetQuestion() != oracleitems.DefaultQuestion,
	})
}

// inheritSettings completes the settings that no flag gives, from stored or, if that is nil, from the labeler's defaults.
func (c *solveCommand) inheritSettings(cmd *cobra.Command, stored *solverv1.Settings) {
	s, isGiven := &c.settings, cmd.Flags().Changed
	switch {
	case isGiven("confidence") || isGiven("max-error"):
	case stored != nil:
		s.Confidence, s.MaxError = stored.GetConfidence(), stored.GetMaxError()
	case slices.Contains(maxErrorLabelerKinds, c.labeler.kind()):
		s.Confidence, s.MaxError = 0, defaultMaxError
	}
	if !isGiven("distinct-within") && s.GetDistinctWithin() == "" {
		s.DistinctWithin = stored.GetDistinctWithin()
	}
	if !isGiven("block") {
		s.Block = stored.GetBlock()
	}
	// The default labeler is for a run that a person labels, which Anchored records.
	if s.ReviewOnly = c.reviewer.spec != "" && !isGiven("labeler") && stored != nil && !stored.GetAnchored(); s.GetReviewOnly() {
		c.labeler.spec = ""
	}
	s.Anchored = stored.GetAnchored() && c.caps.asksNothing(cmd)
	if s.GetSetSize() == 0 {
		s.SetSize, s.SetSizeIsDefault = c.chooseSetSize(cmd, stored)
	}
}

// chooseSetSize keeps a run's set size. But one that was only a default does not pass to a labeler whose default is
// pairs, since that may be a program that knows no sets.
func (c *solveCommand) chooseSetSize(cmd *cobra.Command, stored *solverv1.Settings) (size int32, isDefault bool) {
	if entry, _ := registry.Find(c.settings.GetAlgorithm()); !entry.IsMixed {
		return 2, true
	}
	asked := &c.labeler
	if c.settings.GetReviewOnly() {
		asked = &c.reviewer
	}
	size = asked.getDefaultSetSize(cmd.InOrStdin())
	if stored == nil || size == 2 && stored.GetSetSizeIsDefault() {
		return size, true
	}
	return max(stored.GetSetSize(), 2), stored.GetSetSizeIsDefault()
}
