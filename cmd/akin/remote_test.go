package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/internal/wire"
)

func (d desk) dial(address string) *grpc.ClientConn {
	conn, err := rpc.Dial(address, rpc.DialConfig{})
	d.must(err)
	d.Cleanup(func() { _ = conn.Close() })
	return conn
}

// remoteRun is a run on a server, as a program with its own labeling tool sees it. An item's id is its index.
type remoteRun struct {
	oracle oraclev1.OracleServiceClient
	solver solverv1.SolverServiceClient
	name   string
	truth  [][]int32
}

func newRemoteRun(oracle, solver *grpc.ClientConn, name string, items int, seed uint64) *remoteRun {
	return &remoteRun{
		oraclev1.NewOracleServiceClient(oracle), solverv1.NewSolverServiceClient(solver), name,
		simulate.Uniform(items, 6, 2, seed),
	}
}

func (r *remoteRun) putItems(ctx context.Context, inMemory bool) error {
	request := &oraclev1.PutItemsRequest{Header: &oraclev1.ItemsHeader{Run: r.name, Columns: []string{"text"}, InMemory: inMemory}}
	for item := range r.truth {
		request.Items = append(request.Items, &oraclev1.Item{Id: strconv.Itoa(item), Values: []string{fmt.Sprint("item ", item)}})
	}
	stream, err := r.oracle.PutItems(ctx)
	if err != nil {
		return err
	}
	_ = stream.Send(request) // CloseAndRecv gives the cause of a failure.
	_, err = stream.CloseAndRecv()
	return err
}

func (r *remoteRun) start(ctx context.Context, inFlight int32) error {
	if err := r.putItems(ctx, false); err != nil {
		return err
	}
	settings := &solverv1.Settings{InFlight: inFlight, NoFeatures: true}
	_, err := r.solver.CreateRun(ctx, &solverv1.CreateRunRequest{Run: r.name, Settings: settings})
	return err
}

// lease waits a short while for questions, and may return none.
func (r *remoteRun) lease(ctx context.Context, labeler string, limit int32) (*oraclev1.PackedQuestions, error) {
	response, err := r.oracle.Lease(ctx, &oraclev1.LeaseRequest{
		Run: r.name, Labeler: labeler, Limit: limit, Wait: durationpb.New(time.Second), Resume: true, Packed: true,
	})
	return response.GetPacked(), err
}

func (r *remoteRun) answer(pair answer.Pair) answer.Answer {
	return simulate.Labeler{Truth: r.truth}.Answer(pair, 0)
}

func (r *remoteRun) submit(ctx context.Context, labeler string, questions *oraclev1.PackedQuestions) ([]answer.Pair, error) {
	pairs, err := wire.UnpackPairs(questions.GetPairs())
	if err != nil {
		return nil, err
	}
	var verdicts []labelerv1.Verdict
	for _, pair := range pairs {
		verdicts = append(verdicts, wire.Verdict(r.answer(pair).Verdict))
	}
	_, err = r.oracle.Submit(ctx, &oraclev1.SubmitRequest{
		Run: r.name, Labeler: labeler, Late: true, Packed: &oraclev1.PackedAnswers{Ids: questions.GetIds(), Verdicts: verdicts},
	})
	return pairs, err
}

// wait returns when the run has ended, with an error unless it met its stop rule.
func (r *remoteRun) wait(ctx context.Context) error {
	stream, err := r.solver.WatchRun(ctx, &solverv1.WatchRunRequest{Run: r.name})
	if err != nil {
		return err
	}
	var run *solverv1.Run
	err = rpc.Each(stream, func(response *solverv1.WatchRunResponse) error {
		run = response.GetRun()
		return nil
	})
	switch {
	case err != nil:
		return err
	case run.GetState() == solverv1.RunState_RUN_STATE_INTERRUPTED:
		return rpc.Unavailable("no solver has taken %s over", r.name)
	case run.GetSummary().GetStop() != solverv1.Stop_STOP_MET:
		return fmt.Errorf("%s ended as %v: %s%s", r.name, run.GetState(), run.GetError(), run.GetSummary().GetReason())
	}
	return nil
}

func (r *remoteRun) checkResult(ctx context.Context) error {
	stream, err := r.solver.GetResult(ctx, &solverv1.GetResultRequest{Run: r.name})
	if err != nil {
		return err
	}
	var found [][]int32
	err = rpc.Each(stream, func(response *solverv1.GetResultResponse) error {
		for _, item := range response.GetPage().GetItems() {
			found = append(found, item.GetClusters())
		}
		return nil
	})
	if err == nil && (len(found) != len(r.truth) || len(membership.Wrong(r.truth, found)) > 0) {
		err = errors.New(r.name + " has a wrong result")
	}
	return err
}

func (r *remoteRun) ledger(ctx context.Context) (answers []answer.Answer, err error) {
	stream, err := r.oracle.ListAnswers(ctx, &oraclev1.ListAnswersRequest{Run: r.name, Packed: true})
	if err != nil {
		return nil, err
	}
	err = rpc.Each(stream, func(response *oraclev1.ListAnswersResponse) error {
		batch, err := wire.Unpack(response.GetPacked())
		answers = append(answers, batch...)
		return err
	})
	return answers, err
}

// checkLedger wants each acknowledged pair in the ledger, once and with the answer that was given.
func (r *remoteRun) checkLedger(ctx context.Context, acknowledged []answer.Pair) error {
	answers, err := r.ledger(ctx)
	if err != nil {
		return err
	}
	kept := map[uint64]bool{}
	for _, a := range answers {
		if kept[a.Key()] || a.Verdict != r.answer(a.Pair).Verdict {
			return fmt.Errorf("%s has a doubled or changed answer %v", r.name, a)
		}
		kept[a.Key()] = true
	}
	for _, pair := range acknowledged {
		if !kept[pair.Key()] {
			return fmt.Errorf("%s lost the acknowledged answer on %v", r.name, pair)
		}
	}
	return nil
}
