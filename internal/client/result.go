package client

import (
	"context"

	"google.golang.org/grpc/codes"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
)

// Result is a result with its items in the user's order.
type Result struct {
	files.Result
	Summary  *solverv1.Summary
	Clusters []*solverv1.Cluster
	// Missing counts the items that were added after the result was made.
	Missing int

	index *files.Index
}

func newResult(ids []string) *Result {
	return &Result{
		Result:  files.Result{IDs: ids, Rows: make([][]int32, len(ids)), Unasked: make([]bool, len(ids)), Names: map[int32]string{}},
		Missing: len(ids),
		index:   files.NewIndex(ids),
	}
}

// Row returns the place of an item in the result.
func (r *Result) Row(id string) (int32, bool) { return r.index.Number(id) }

func (r *Result) add(page *solverv1.ResultPage) {
	if page.GetSummary() != nil {
		r.Summary = page.GetSummary()
	}
	r.Clusters = append(r.Clusters, page.GetClusters()...)
	for _, cluster := range page.GetClusters() {
		if cluster.GetName() != "" {
			r.Names[cluster.GetId()] = cluster.GetName()
		}
	}
	for _, placement := range page.GetItems() {
		item, present := r.Row(placement.GetId())
		if !present {
			continue
		}
		r.Missing--
		r.Rows[item], r.Unasked[item] = placement.GetClusters(), placement.GetUnasked()
		if placement.Confidence != nil {
			if r.Confidence == nil {
				r.Confidence = make([]float64, len(r.IDs))
			}
			r.Confidence[item] = placement.GetConfidence()
		}
	}
}

// Result returns a run's latest result for the items with these ids.
func (c Client) Result(ctx context.Context, run string, ids []string) (result *Result, err error) {
	err = rpc.Retry(ctx, func() error {
		stream, err := c.Solver.GetResult(ctx, &solverv1.GetResultRequest{Run: run})
		if err != nil {
			return err
		}
		result = newResult(ids)
		return rpc.Each(stream, func(response *solverv1.GetResultResponse) error {
			result.add(response.GetPage())
			return nil
		})
	})
	return result, err
}

// Watch shows a run's progress until it ends, across restarts of its server. It returns the error of a run that failed.
func (c Client) Watch(ctx context.Context, name string, show func(*solverv1.Progress)) error {
	var run *solverv1.Run
	err := rpc.Retry(ctx, func() error {
		stream, err := c.Solver.WatchRun(ctx, &solverv1.WatchRunRequest{Run: name})
		if err != nil {
			return err
		}
		err = rpc.Each(stream, func(response *solverv1.WatchRunResponse) error {
			run = response.GetRun()
			show(run.GetProgress())
			return nil
		})
		if err == nil && run.GetState() == solverv1.RunState_RUN_STATE_INTERRUPTED {
			if _, err = c.Solver.ResumeRun(ctx, &solverv1.ResumeRunRequest{Run: name}); err == nil {
				err = rpc.Unavailable("the run %q keeps being interrupted", name)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return Failure(run)
}

// Failure returns the error with which a run ended, or nil.
func Failure(run *solverv1.Run) error {
	if run.GetState() != solverv1.RunState_RUN_STATE_FAILED {
		return nil
	}
	return rpc.Errorf(codes.Code(run.GetErrorCode()), "%s", run.GetError())
}
