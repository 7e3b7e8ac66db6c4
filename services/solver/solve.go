package solver

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/driver"
	"github.com/akin/akin/services/solver/outcome"
)

const (
	clientLabeler = "client"
	tidyPatience  = 10 * time.Second
)

// Solve implements solverv1.SolverServiceServer. It makes the calls that a client could make itself: put the items,
// attach as a labeler, create the run, watch it and get its result.
func (s *Service) Solve(stream solverv1.SolverService_SolveServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return rpc.Invalid("the stream ended before its first message: %w", err)
	}
	_, settings, err := checked(first.GetSettings())
	if err != nil {
		return err
	}
	if settings.GetLabeler() != "" {
		return rpc.Invalid("in Solve the client is the labeler: to use another, call CreateRun")
	}
	if settings.GetHasReviewer() {
		return rpc.Invalid("in Solve the client cannot also review: name the operator's labeler in reviewer, or call CreateRun")
	}
	name, unnamed := cmp.Or(first.GetRun(), "solve-"+rand.Text()), first.GetRun() == ""
	if unnamed {
		defer s.tidy(name, func(ctx context.Context) error {
			_, err := s.DeleteRun(ctx, &solverv1.DeleteRunRequest{Run: name, DeleteAnswers: true})
			return err
		})
	}
	header := &oraclev1.ItemsHeader{Run: name, Question: first.GetQuestion(), InMemory: unnamed}
	if err := s.upload(stream, first, header, settings); err != nil {
		return err
	}
	run, err := s.converse(stream, name, settings)
	if err != nil {
		return err
	}
	if run.GetState() != solverv1.RunState_RUN_STATE_FINISHED {
		return rpc.Errorf(cmp.Or(codes.Code(run.GetErrorCode()), codes.Aborted), "%s", cmp.Or(run.GetError(), "the run was interrupted"))
	}
	result, names, err := s.result(ctx, name)
	if err != nil {
		return err
	}
	return result.Send(outcome.View{Items: true, Names: names},
		func(page *solverv1.ResultPage) error { return stream.Send(&solverv1.SolveResponse{Result: page}) })
}

// tidy does what must be done even if the client has gone.
func (s *Service) tidy(run string, work func(context.Context) error) {
	ctx, cancel := context.WithTimeout(s.life, tidyPatience)
	defer cancel()
	if err := work(ctx); !rpc.IsUsage(err) {
		s.warn("cannot tidy up after a Solve stream", run, err)
	}
}

// converse starts the run, and relays its questions and answers until it ends.
func (s *Service) converse(stream solverv1.SolverService_SolveServer, name string, settings *solverv1.Settings) (*solverv1.Run, error) {
	ctx, stop := context.WithCancel(stream.Context())
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	label, err := s.attach(ctx, name, settings)
	if err != nil {
		return nil, err
	}
	if _, err := s.start(ctx, name, settings, false); err != nil {
		return nil, err
	}
	var sending sync.Mutex
	send := func(response *solverv1.SolveResponse) error {
		sending.Lock()
		defer sending.Unlock()
		return stream.Send(response)
	}
	var clientDone atomic.Bool
	// Only the handler's return can end this wait for the client, so it is not in the group.
	go func() {
		_ = rpc.Each(stream, func(request *solverv1.SolveRequest) error {
			return label.Send(&oraclev1.LabelRequest{Answers: request.GetAnswers()})
		})
		clientDone.Store(true)
		_ = label.CloseSend()
	}()
	group.Go(func() error {
		err := rpc.Each(label, func(response *oraclev1.LabelResponse) error {
			questions := response.GetQuestions()
			return rpc.SendBatches(len(questions), func(i int) *labelerv1.Question { return questions[i] },
				func(batch []*labelerv1.Question) error { return send(&solverv1.SolveResponse{Questions: batch}) })
		})
		if err == nil && clientDone.Load() {
			err = s.cancel(ctx, name)
		}
		return err
	})
	run, err := s.follow(ctx, name, func(run *solverv1.Run) error { return send(&solverv1.SolveResponse{Progress: run.GetProgress()}) })
	stop()
	if relayErr := group.Wait(); err != nil {
		// With no labeler left, the run would hold its slot for ever.
		s.tidy(name, func(ctx context.Context) error { return s.cancel(ctx, name) })
		return nil, cmp.Or(relayErr, err)
	}
	return run, nil
}

func (s *Service) attach(ctx context.Context, name string, settings *solverv1.Settings) (oraclev1.OracleService_LabelClient, error) {
	label, err := s.config.Oracle.Label(ctx)
	if err != nil {
		return nil, err
	}
	traits := &oraclev1.LabelerTraits{
		Name: clientLabeler, InFlight: cmp.Or(settings.GetInFlight(), driver.DefaultInFlight), Billing: oraclev1.Billing_BILLING_PER_QUESTION,
	}
	// A failure to send shows in the reply.
	_ = label.Send(&oraclev1.LabelRequest{Start: &oraclev1.LabelStart{Run: name, Labeler: traits}})
	_, err = label.Recv()
	return label, err
}
