package solver

import (
	"bufio"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/report"
)

func (s *Service) livePage() http.Handler {
	return report.Handler(func(r *http.Request) (report.Source, error) {
		return &reportSource{service: s, name: r.PathValue("run")}, nil
	})
}

// ExportReport implements solverv1.SolverServiceServer.
func (s *Service) ExportReport(request *solverv1.ExportReportRequest, stream solverv1.SolverService_ExportReportServer) error {
	file := bufio.NewWriterSize(reportWriter{stream}, rpc.BatchBytes)
	if err := report.Write(stream.Context(), file, &reportSource{service: s, name: request.GetRun(), hidesUnshown: !request.GetAllColumns()}); err != nil {
		return err
	}
	return file.Flush()
}

type reportWriter struct {
	stream solverv1.SolverService_ExportReportServer
}

func (w reportWriter) Write(html []byte) (written int, err error) {
	for piece := range slices.Chunk(html, rpc.BatchBytes) {
		if err := w.stream.Send(&solverv1.ExportReportResponse{Html: slices.Clone(piece)}); err != nil {
			return written, err
		}
		written += len(piece)
	}
	return written, nil
}

// reportSource is a run as one request for its page sees it. Answers relies on Run, which it calls if need be.
type reportSource struct {
	service *Service
	name    string
	// hidesUnshown leaves out the columns that labelers are not shown.
	hidesUnshown bool
	items        *input.Items
	roster       input.Roster
}

func (r *reportSource) Run(ctx context.Context) (*report.Run, error) {
	run, _, err := r.service.current(ctx, r.name)
	if err != nil {
		return nil, err
	}
	oracle, err := r.service.oracle()
	if err != nil {
		return nil, err
	}
	items, ledger, err := input.ListItems(ctx, oracle, r.name)
	if err != nil {
		return nil, err
	}
	runs, err := r.service.storeOf(r.name)
	if err != nil {
		return nil, err
	}
	lineage, err := runs.Lineage(ctx, r.name)
	if err != nil {
		return nil, err
	}
	progress := run.GetProgress()
	page := &report.Run{
		Name: r.name, Question: ledger.GetQuestion(), Questions: progress.GetQuestions(),
		State: strings.ToLower(strings.TrimPrefix(run.GetState().String(), "RUN_STATE_")),
		Live:  run.GetState() == solverv1.RunState_RUN_STATE_RUNNING,
		IDs:   items.IDs, Columns: items.Columns, Cells: items.Cells,
		Progress: cluster.Progress{
			Phase: progress.GetPhase(), Settled: int(progress.GetSettled()), Clusters: int(progress.GetClusters()),
			FalseYes: progress.GetFalseYes(), FalseNo: progress.GetFalseNo(),
			ExpectedWrong: progress.GetExpectedWrong(), QuestionsToGo: progress.GetQuestionsToGo(),
		},
	}
	if r.hidesUnshown && len(ledger.GetShow()) > 0 {
		page.Columns, page.Cells = ledger.GetShow(), nil
		for _, column := range page.Columns {
			page.Cells = append(page.Cells, items.Cells[slices.Index(items.Columns, column)])
		}
	}
	r.items, r.roster = items, input.Roster{}
	if latest := lineage.Latest(); latest != nil {
		r.show(page, latest, lineage.Names)
	}
	for _, labeler := range ledger.GetLabelers() {
		r.roster.Number(labeler.GetName())
	}
	page.Labelers = slices.Clone(r.roster.Names)
	return page, nil
}

// show puts an outcome on the page, whose items may have changed since.
func (r *reportSource) show(page *report.Run, o *outcome.Outcome, names map[int32]string) {
	result := o.Result
	result.Memberships = o.RowsFor(r.items.Indices)
	result.Confidence = outcome.Rearrange(result.Confidence, o.Indices, r.items.Indices)
	result.Unasked = outcome.Rearrange(result.Unasked, o.Indices, r.items.Indices)
	page.Result, page.History = &result, o.History
	for number, id := range o.Clusters {
		cluster := report.Cluster{ID: strconv.Itoa(int(id)), Name: o.GetClusterName(number, names)}
		for _, then := range o.Typical[number] {
			if now := r.items.Position(o.Indices[then]); now >= 0 {
				cluster.Typical = append(cluster.Typical, now)
			}
		}
		page.Clusters = append(page.Clusters, cluster)
	}
	for _, name := range o.Labelers {
		r.roster.Number(name)
	}
}

func (r *reportSource) Answers(ctx context.Context, visit func([]answer.Answer, []answer.SetAnswer)) error {
	if r.items == nil {
		if _, err := r.Run(ctx); err != nil {
			return err
		}
	}
	known := int32(len(r.roster.Names))
	return r.items.ListBatches(ctx, r.service.config.Oracle, r.name, func(batch input.Batch, labelers []string) {
		r.roster.RenumberBatch(batch, labelers)
		// The answers of a labeler who joined after the page was read are left for the next request.
		visit(slices.DeleteFunc(batch.Pairs, func(a answer.Answer) bool { return a.Labeler >= known }),
			slices.DeleteFunc(batch.Sets, func(a answer.SetAnswer) bool { return a.Labeler >= known }))
	})
}

func (r *reportSource) Rename(ctx context.Context, clusterID, name string) error {
	id, err := strconv.ParseInt(clusterID, 10, 32)
	if err != nil {
		return rpc.NotFound("run %q has no cluster %.80q", r.name, clusterID)
	}
	_, err = r.service.NameCluster(ctx, &solverv1.NameClusterRequest{Run: r.name, Cluster: int32(id), Name: name})
	return err
}
