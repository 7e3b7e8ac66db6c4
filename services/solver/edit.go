package solver

import (
	"context"
	"errors"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/store"
)

// editService implements solverv1.EditServiceServer.
//
// An edit appends a constraint to the ledger, and then changes the stored outcomes. Whoever stores a new outcome reads
// the lineage, then the constraints, and writes only if the lineage is unchanged. So in either order of the two writes,
// the stored outcome ends up with the edit.
type editService struct {
	solverv1.UnimplementedEditServiceServer
	service *Service
	items   lastValueCache[ledgerVersion, input.Items]
	series  lastValueCache[ledgerVersion, edit.Series]
	refits  refitScheduler
	// writeMutex serializes this process's edits. The ledger refuses one that races with another process's.
	writeMutex sync.Mutex
}

// runSnapshot is a run as an edit or the review page reads it.
type runSnapshot struct {
	edit.Snapshot
	ledger *oraclev1.Ledger
	// run is nil if the solver has never started it.
	run            *solverv1.Run
	outcomeVersion string
}

func (e *editService) readSnapshot(ctx context.Context, name string) (*runSnapshot, error) {
	run, _, err := e.service.current(ctx, name)
	if err != nil && status.Code(err) != codes.NotFound {
		return nil, err
	}
	runs, err := e.service.storeOf(name)
	if err != nil {
		return nil, err
	}
	lineage, err := runs.Lineage(ctx, name)
	if err != nil {
		return nil, err
	}
	ledger, err := e.service.ledger(ctx, name)
	if err != nil {
		return nil, err
	}
	oracle, snapshot := e.service.config.Oracle, &runSnapshot{ledger: ledger, run: run, outcomeVersion: lineage.Version}
	snapshot.Outcome, snapshot.UserNames, snapshot.Settings = lineage.Latest(), lineage.Names, run.GetSettings()
	snapshot.Items, err = e.items.get(getItemsVersion(ledger), func() (*input.Items, error) {
		items, _, err := input.ListItems(ctx, oracle, name)
		return items, err
	})
	if err == nil {
		snapshot.Series, err = e.series.get(getLedgerVersion(ledger), func() (*edit.Series, error) { return edit.Load(ctx, oracle, ledger) })
	}
	return snapshot, err
}

// EditRun implements solverv1.EditServiceServer.
func (e *editService) EditRun(ctx context.Context, request *solverv1.EditRunRequest) (*solverv1.EditRunResponse, error) {
	response, err := e.storeEdit(ctx, request)
	if err != nil || response.GetUnchanged() {
		return response, err
	}
	return response, e.refit(ctx, request.GetRun(), request.GetWait())
}

func (e *editService) storeEdit(ctx context.Context, request *solverv1.EditRunRequest) (*solverv1.EditRunResponse, error) {
	name := request.GetRun()
	e.writeMutex.Lock()
	defer e.writeMutex.Unlock()
	snapshot, err := e.readSnapshot(ctx, name)
	if err != nil {
		return nil, err
	}
	if snapshot.Outcome == nil && request.GetLabels() == nil && request.GetCorrect() == nil {
		return nil, rpc.Conflict("run %q has no result to edit yet", name)
	}
	oracle, correction := e.service.config.Oracle, request.GetCorrect()
	if correction != nil {
		if snapshot.PairVotes, err = listPairVotes(ctx, oracle, name, correction); err != nil {
			return nil, err
		}
	}
	change, err := edit.Prepare(snapshot.Snapshot, request)
	if err != nil {
		return nil, err
	}
	response := &solverv1.EditRunResponse{Description: change.Description, NewCluster: change.NewClusterID, Unchanged: change.Constraint == nil}
	if response.Unchanged {
		return response, nil
	}
	// A client that disconnects must not leave the edit half stored.
	ctx = context.WithoutCancel(ctx)
	_, err = oracle.AppendConstraints(ctx, &oraclev1.AppendConstraintsRequest{
		Run: name, Constraints: []*oraclev1.Constraint{change.Constraint}, ExpectedRevision: &snapshot.Series.Revision,
	})
	if err == nil && correction != nil {
		response.Withdrawn, err = storeCorrection(ctx, oracle, name, correction, change.Constraint.GetVerdict())
	}
	if err != nil {
		return nil, err
	}
	return response, e.updateOutcomes(ctx, snapshot, change.Apply)
}

// UndoEdit implements solverv1.EditServiceServer.
func (e *editService) UndoEdit(ctx context.Context, request *solverv1.UndoEditRequest) (*solverv1.UndoEditResponse, error) {
	description, err := e.storeUndo(ctx, request)
	if err != nil {
		return nil, err
	}
	return &solverv1.UndoEditResponse{Description: description}, e.refit(ctx, request.GetRun(), request.GetWait())
}

func (e *editService) storeUndo(ctx context.Context, request *solverv1.UndoEditRequest) (description string, err error) {
	name, oracle := request.GetRun(), e.service.config.Oracle
	e.writeMutex.Lock()
	defer e.writeMutex.Unlock()
	snapshot, err := e.readSnapshot(ctx, name)
	if err != nil {
		return "", err
	}
	if request.ExpectedRevision != nil && request.GetExpectedRevision() != snapshot.Series.Revision {
		return "", rpc.Conflict("someone else has edited the run meanwhile, so nothing was undone")
	}
	undo, err := snapshot.Series.PrepareUndo()
	if err != nil {
		return "", err
	}
	ctx = context.WithoutCancel(ctx)
	withdrawn, err := oracle.WithdrawConstraint(ctx, &oraclev1.WithdrawConstraintRequest{Run: name, ExpectedRevision: &snapshot.Series.Revision})
	pair := withdrawn.GetConstraint().GetItems()
	if err == nil && undo.IsBindingCorrection && !slices.ContainsFunc(pair, (*oraclev1.ConstraintItem).GetRemoved) {
		err = restorePairVotes(ctx, oracle, name, pair[0].GetId(), pair[1].GetId(), undo.ListVotes())
	}
	if err != nil {
		return "", err
	}
	return undo.Description, e.updateOutcomes(ctx, snapshot, undo.Apply)
}

// ListEdits implements solverv1.EditServiceServer.
func (e *editService) ListEdits(ctx context.Context, request *solverv1.ListEditsRequest) (*solverv1.ListEditsResponse, error) {
	series, err := e.service.loadSeries(ctx, request.GetRun())
	if err != nil {
		return nil, err
	}
	return &solverv1.ListEditsResponse{Descriptions: series.ListDescriptions(), Revision: series.Revision}, nil
}

func (s *Service) loadSeries(ctx context.Context, name string) (*edit.Series, error) {
	ledger, err := s.ledger(ctx, name)
	if err != nil {
		return nil, err
	}
	return edit.Load(ctx, s.config.Oracle, ledger)
}

// updateOutcomes replaces each stored outcome of a run by apply's copy of it.
func (e *editService) updateOutcomes(ctx context.Context, snapshot *runSnapshot, apply func(*outcome.Outcome, bool) *outcome.Outcome) error {
	name := snapshot.ledger.GetRun()
	runs, err := e.service.storeOf(name)
	if err != nil {
		return err
	}
	for {
		lineage, err := runs.Lineage(ctx, name)
		if err != nil || lineage.Latest() == nil {
			return err
		}
		for _, stored := range []**outcome.Outcome{&lineage.Result, &lineage.Checkpoint} {
			if *stored != nil {
				*stored = apply(*stored, edit.IsPartition(snapshot.Settings, *stored))
				(*stored).Fingerprint = nil
			}
		}
		if err := runs.ReplaceOutcomes(ctx, name, lineage); !errors.Is(err, store.ErrStaleOutcome) {
			return err
		}
	}
}
