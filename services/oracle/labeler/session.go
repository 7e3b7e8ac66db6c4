package labeler

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/remote"
)

// Session is a labeler attached to a run. It outlasts a restart of the oracle.
type Session struct {
	*Connection
	labeler        Labeler
	traits         *oraclev1.LabelerTraits
	ledger         *oraclev1.Ledger
	items          *catalog.Catalog
	hasFailedLease atomic.Bool

	mu sync.Mutex
	// unanswered holds the questions that the labeler has until it answers them, so that it is not given them a second
	// time by an oracle that has restarted.
	unanswered map[uint64]struct{}
}

// Attach connects a labeler to a run that has its items, and fails if the two do not suit each other. Attach before
// the solver starts, so as not to miss its end. Then call Serve, or Close. The session lasts no longer than ctx.
func Attach(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, labeler Labeler) (*Session, error) {
	s := &Session{labeler: labeler, traits: labeler.Traits().Message(), unanswered: map[uint64]struct{}{}}
	err := rpc.Retry(ctx, func() error { return s.loadItems(ctx, oracle, run) })
	if err != nil {
		return nil, err
	}
	if s.Connection, err = Connect(ctx, oracle, run, oraclev1.SessionRole_SESSION_ROLE_UNSPECIFIED, s.traits); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) loadItems(ctx context.Context, oracle oraclev1.OracleServiceClient, run string) error {
	stream, err := oracle.ListItems(ctx, &oraclev1.ListItemsRequest{Run: run, View: oraclev1.ItemView_ITEM_VIEW_SHOWN})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(batch *oraclev1.ListItemsResponse) error {
		if batch.GetLedger() != nil {
			s.ledger, s.items = batch.GetLedger(), catalog.New(batch.GetLedger(), batch.GetColumns())
		}
		s.items.Add(batch.GetItems())
		return nil
	})
}

// Serve runs the labeler from when the solver starts asking until it has finished, and then closes the session.
// It returns an error only if the labeler or the connection to the oracle failed.
func (s *Session) Serve(ctx context.Context) error {
	defer s.Close()
	var err error
	select {
	case <-s.asking.Done():
		err = s.labeler.Label(ctx, remoteQueue{s})
		if s.hasFailedLease.Load() && ctx.Err() == nil && status.Code(err) != codes.Unavailable {
			_ = remoteQueue{s}.refundUndelivered(ctx) // If it fails, the questions stay charged.
		}
	case <-s.finished.Done():
	case <-ctx.Done():
	}
	if err == nil || errors.Is(err, ErrDone) || errors.Is(err, ErrCapReached) {
		err = context.Cause(s.finished)
	}
	if err == nil || errors.Is(err, ErrDone) || ctx.Err() != nil {
		return nil
	}
	if !errors.Is(err, ErrDeferred) {
		s.ReportFailure(remote.Fatal)
	}
	return err
}
