// Package report draws a run's results page: live over HTTP, or as one self-contained file.
package report

import (
	"context"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/describe"
)

// Source is one stored run.
type Source interface {
	// Run returns the run as it stands. The page changes nothing in it.
	Run(ctx context.Context) (*Run, error)
	// Answers passes the run's current answers to visit in batches, oldest first. A batch is not kept.
	Answers(ctx context.Context, visit func(pairs []answer.Answer, sets []answer.SetAnswer)) error
	// Rename names the cluster that has the given Cluster.ID. An empty name removes the name.
	Rename(ctx context.Context, clusterID, name string) error
}

// Run is all that the page shows, apart from the answers.
type Run struct {
	Name, Question string
	// State is a word or two, such as "running" or "finished".
	State string
	// Live is true while the result may still change.
	Live      bool
	Questions int64

	IDs     []string
	Columns []string
	// Cells holds the items' text, by column and then by item.
	Cells [][]string

	// Result is the final result or a checkpoint, or nil if there is neither yet.
	Result *cluster.Result
	// Clusters is indexed by the numbers in Result.Memberships.
	Clusters []Cluster
	// Labelers holds names, indexed by answer.Answer.Labeler.
	Labelers []string
	Progress cluster.Progress
	History  []Point

	// captioner is built on first use.
	captioner *describe.Captioner
}

// Cluster is a cluster's lasting id, and the name that a user gave it, if any.
type Cluster struct {
	ID, Name string
	// Typical lists the members to show. If it is empty, any are shown.
	Typical []int32
}

// Point is the state of a run after some number of questions. A negative ExpectedWrong is unknown.
type Point struct {
	Questions     int64
	ExpectedWrong float64
	Settled       int
}
