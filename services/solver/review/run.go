// Package review serves the page on which a run's owner reads and edits its clusters.
package review

import (
	"context"
	"os"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/edit"
)

// Source reads and edits runs.
type Source interface {
	// ReadRun returns the same Run.Items for as long as the items are unchanged, so that they are indexed once.
	ReadRun(ctx context.Context, name string) (*Run, error)
	EditRun(context.Context, *solverv1.EditRunRequest) (*solverv1.EditRunResponse, error)
	UndoEdit(context.Context, *solverv1.UndoEditRequest) (*solverv1.UndoEditResponse, error)
	NameCluster(context.Context, *solverv1.NameClusterRequest) (*solverv1.NameClusterResponse, error)
}

// Run is the state of a run. The page modifies nothing in it.
type Run struct {
	edit.Snapshot
	Name, Question string
	// Version changes whenever Snapshot.Items, Series or Outcome does.
	Version string
	// HasRowNumberIDs means that the items' table has no column of ids.
	HasRowNumberIDs bool
	// IsRunning means that the solver is asking or inferring, and IsRefitting that it is learning from an edit.
	IsRunning, IsRefitting bool
}

// Config holds the page's optional parts.
type Config struct {
	// OpenImage opens the image file that a cell names, or returns an error.
	OpenImage func(value string) (*os.File, error)
	// IsImageURL reports whether a cell of the named column is the address of an image.
	IsImageURL func(column, value string) bool
	// Session is set if the server lasts only as long as the review.
	Session *Session
}
