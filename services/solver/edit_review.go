package solver

import (
	"context"
	"fmt"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/review"
)

// ReadRun implements review.Source.
func (e *editService) ReadRun(ctx context.Context, name string) (*review.Run, error) {
	// Read first, so that the page never takes an outcome from before the end of a fit for the fitted one.
	isRefitting := e.refits.get(name) != nil
	snapshot, err := e.readSnapshot(ctx, name)
	if err != nil {
		return nil, err
	}
	ledger := snapshot.ledger
	return &review.Run{
		Snapshot: snapshot.Snapshot, Name: name, Question: ledger.GetQuestion(), HasRowNumberIDs: ledger.GetRowNumberIds(),
		Version:   fmt.Sprint(ledger.GetRevision(), " ", snapshot.Series.Revision, " ", snapshot.outcomeVersion),
		IsRunning: snapshot.run.GetState() == solverv1.RunState_RUN_STATE_RUNNING, IsRefitting: isRefitting,
	}, nil
}

// NameCluster implements review.Source.
func (e *editService) NameCluster(ctx context.Context, request *solverv1.NameClusterRequest) (*solverv1.NameClusterResponse, error) {
	return e.service.NameCluster(ctx, request)
}
