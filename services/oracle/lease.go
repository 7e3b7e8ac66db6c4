package oracle

import (
	"cmp"
	"context"
	"slices"
	"time"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/queue"
	"github.com/akin/akin/services/oracle/runstate"
)

const (
	defaultTTL = 2 * time.Minute
	maxWait    = time.Minute
	// unnamed is the labeler of a client that gives no name.
	unnamed = "client"
)

// Lease implements OracleService.
func (s *Service) Lease(ctx context.Context, request *oraclev1.LeaseRequest) (*oraclev1.LeaseResponse, error) {
	lease := runstate.Lease{
		Holder: cmp.Or(request.GetLabeler(), unnamed), Session: request.GetSession(), Resume: request.GetResume(),
		Limit: min(int(cmp.Or(request.GetLimit(), 1)), wire.Batch), MaxSize: 2 * wire.Batch, IsReview: request.GetReview(),
		TTL: request.GetTtl().AsDuration(), Wait: min(request.GetWait().AsDuration(), maxWait),
	}
	if lease.Limit < 0 || lease.TTL < 0 {
		return nil, rpc.Invalid("a lease's limit and ttl cannot be negative")
	}
	if err := names.Check("labeler", lease.Holder); err != nil {
		return nil, err
	}
	if lease.Session == "" {
		lease.TTL = cmp.Or(lease.TTL, defaultTTL)
	}
	var response *oraclev1.LeaseResponse
	err := s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response, err = leaseFrom(ctx, run, lease, request.GetPacked())
		return err
	})
	return response, err
}

func leaseFrom(ctx context.Context, run *ownedRun, lease runstate.Lease, packed bool) (*oraclev1.LeaseResponse, error) {
	if !packed {
		shown, err := run.Shown(ctx)
		if err != nil {
			return nil, err
		}
		lease.Limit, lease.MaxSize = min(lease.Limit, countPairsPerMessage(shown)), 2*countPairsPerMessage(shown)
	}
	leased, err := run.Lease(ctx, lease)
	if err != nil {
		return nil, err
	}
	response := &oraclev1.LeaseResponse{Text: leased.Text, Status: leased.Status}
	if packed {
		response.Packed = packQuestions(leased.Questions)
		return response, nil
	}
	// The items may have changed during the wait.
	shown, err := run.Shown(ctx)
	if err == nil {
		response.Questions = hydrateQuestions(shown, leased.Questions)
	}
	return response, err
}

func packQuestions(questions []queue.Question) *oraclev1.PackedQuestions {
	n := len(questions)
	packed := &oraclev1.PackedQuestions{Ids: make([]uint64, n), Pairs: &oraclev1.Pairs{A: make([]int32, n), B: make([]int32, n)}}
	packed.Sets = map[uint64]*oraclev1.IndexSet{}
	for i, q := range questions {
		packed.Ids[i], packed.Pairs.A[i], packed.Pairs.B[i] = q.ID, q.A, q.B
		if q.Set != nil {
			packed.Sets[q.ID] = wire.PackSet(*q.Set, q.IsReview)
		}
	}
	return packed
}

func hydrateQuestions(shown *catalog.Catalog, questions []queue.Question) []*labelerv1.Question {
	var messages []*labelerv1.Question
	for _, q := range questions {
		isComplete := true
		message := catalog.BuildQuestionMessage(q.ID, q.Pair, q.Set, q.IsReview, func(index int32) *labelerv1.Item {
			if !shown.Has(index) {
				isComplete = false
				return nil
			}
			return shown.Message(index)
		})
		if isComplete {
			messages = append(messages, message)
		}
	}
	return messages
}

// Release implements OracleService.
func (s *Service) Release(ctx context.Context, request *oraclev1.ReleaseRequest) (*oraclev1.ReleaseResponse, error) {
	return &oraclev1.ReleaseResponse{}, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error {
		return run.Release(cmp.Or(request.GetLabeler(), unnamed), request)
	})
}

// ListQuestions implements OracleService.
func (s *Service) ListQuestions(request *oraclev1.ListQuestionsRequest, stream oraclev1.OracleService_ListQuestionsServer) error {
	return s.withRun(stream.Context(), request.GetRun(), mustExist, func(run *ownedRun) error {
		questions, err := run.OpenQuestions(stream.Context())
		if err != nil {
			return err
		}
		shown, err := run.Shown(stream.Context())
		if err != nil {
			return err
		}
		send := func(batch []*labelerv1.Question) error {
			return stream.Send(&oraclev1.ListQuestionsResponse{Questions: batch})
		}
		for part := range slices.Chunk(questions, countPairsPerMessage(shown)) {
			if err := sendInBatches(hydrateQuestions(shown, part), send); err != nil {
				return err
			}
		}
		return nil
	})
}
