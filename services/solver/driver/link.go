package driver

import (
	"cmp"
	"context"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
)

const (
	eventsAhead = 16
	// maxSetBytes bounds the sets of one message, beside up to maxRound pairs.
	maxSetBytes = 4 << 20
)

// link is an Ask stream whose events can be waited for along with other things.
type link struct {
	stream oraclev1.OracleService_AskClient
	// events is closed when the stream ends. From then on err says why, or is nil if the oracle ended it in good order.
	events chan *oraclev1.AskResponse
	err    error
	hangUp func()
}

func dial(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, settings *solverv1.Settings) (*link, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := oracle.Ask(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	l := &link{stream: stream, events: make(chan *oraclev1.AskResponse, eventsAhead)}
	l.hangUp = func() {
		cancel()
		for range l.events { //nolint:revive // The reader must be let finish.
		}
	}
	go func() {
		defer close(l.events)
		l.err = rpc.Each(stream, func(event *oraclev1.AskResponse) error {
			l.events <- event
			return nil
		})
	}()
	l.send(&oraclev1.AskRequest{Start: &oraclev1.AskStart{
		Run: run, Labeler: settings.GetLabeler(), Caps: settings.GetCaps(),
		Repeats: settings.GetRepeats(), InFlight: settings.GetInFlight(), Seed: settings.GetSeed(), Reviewer: settings.GetReviewer(),
	}})
	return l, nil
}

// send leaves a failure to show as the end of the events, which has its cause.
func (l *link) send(request *oraclev1.AskRequest) { _ = l.stream.Send(request) }

// sendQuestions sends questions on items whose positions are translated by indices.
func (l *link) sendQuestions(questions []cluster.Question, indices []int32) {
	getIndex := setquestion.ItemMap(func(position int32) int32 { return indices[position] })
	newRequest := func() *oraclev1.AskRequest {
		return &oraclev1.AskRequest{Pairs: &oraclev1.Pairs{}, ReviewPairs: &oraclev1.Pairs{}}
	}
	request, setBytes := newRequest(), 0
	for _, question := range questions {
		if setBytes > maxSetBytes {
			l.send(request)
			request, setBytes = newRequest(), 0
		}
		if question.Set != nil {
			packed := wire.PackSet(getIndex.RemapSet(*question.Set), question.IsReview)
			request.Sets, setBytes = append(request.Sets, packed), setBytes+proto.Size(packed)
			continue
		}
		pairs := request.GetPairs()
		if question.IsReview {
			pairs = request.GetReviewPairs()
		}
		pairs.A, pairs.B = append(pairs.A, indices[question.A]), append(pairs.B, indices[question.B])
	}
	l.send(request)
}

func (l *link) sendProgress(p *solverv1.Progress) {
	l.send(&oraclev1.AskRequest{Progress: &oraclev1.Progress{
		Phase: p.GetPhase(), Settled: p.GetSettled(), Clusters: p.GetClusters(), QuestionsToGo: p.GetQuestionsToGo(),
	}})
}

// broken says why the events ended while more were expected.
func (l *link) broken() error {
	// The oracle may take a moment to notice that the run's previous stream has gone.
	if l.err == nil || status.Code(l.err) == codes.Aborted {
		return rpc.Unavailable("lost the oracle: %w", cmp.Or(l.err, io.EOF))
	}
	return l.err
}
