package labeler

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	// reportTimeout keeps a report for the metrics from delaying a run.
	reportTimeout = time.Second
	// reserveGracePeriod lets the id of a committed reservation arrive, without which it could not be refunded.
	reserveGracePeriod = 2 * time.Second
)

// Connection is a Label stream in pull mode, which it reopens after a restart of the oracle. It implements Meter.
type Connection struct {
	oracle oraclev1.OracleServiceClient
	start  *oraclev1.LabelStart

	disconnect   context.CancelFunc
	disconnected chan struct{}
	// asking ends when a solver first asks, and finished when it has finished or the stream has failed for good.
	asking, finished         context.Context
	markAsking, markFinished context.CancelCauseFunc
	sessionID                atomic.Pointer[string]
	status                   atomic.Pointer[oraclev1.QueueStatus]
}

// Connect opens a session on a run that has its items. It lasts until Close, or until ctx ends.
func Connect(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, role oraclev1.SessionRole,
	traits *oraclev1.LabelerTraits,
) (*Connection, error) {
	c := &Connection{
		oracle: oracle, start: &oraclev1.LabelStart{Run: run, Labeler: traits, Pull: true, Role: role}, disconnected: make(chan struct{}),
	}
	c.asking, c.markAsking = context.WithCancelCause(context.Background())
	c.finished, c.markFinished = context.WithCancelCause(context.Background())
	ctx, c.disconnect = context.WithCancel(ctx)
	connected := make(chan struct{})
	markConnected := sync.OnceFunc(func() { close(connected) })
	go func() {
		defer close(c.disconnected)
		c.markFinished(cmp.Or(rpc.Retry(ctx, func() error { return c.watchStream(ctx, markConnected) }), ErrDone))
	}()
	select {
	case <-connected:
		return c, nil
	case <-c.disconnected:
		c.disconnect()
		if c.sessionID.Load() != nil {
			return c, nil
		}
		return nil, context.Cause(c.finished)
	}
}

// Close ends the session. The questions that it still holds go back to the queue.
func (c *Connection) Close() {
	c.disconnect()
	<-c.disconnected
}

// watchStream holds the stream on which the session's leases and reservations depend.
func (c *Connection) watchStream(ctx context.Context, markConnected func()) error {
	stream, err := c.oracle.Label(ctx)
	if err != nil {
		return err
	}
	// A failed send shows as the stream's own error.
	_ = stream.Send(&oraclev1.LabelRequest{Start: c.start})
	return rpc.Each(stream, func(message *oraclev1.LabelResponse) error {
		c.recordStatus(message.GetStatus())
		if id := message.GetSession(); id != "" {
			c.sessionID.Store(&id)
			markConnected()
		}
		return nil
	})
}

func (c *Connection) recordStatus(status *oraclev1.QueueStatus) {
	if status == nil {
		return
	}
	c.status.Store(status)
	if status.GetAsking() {
		c.markAsking(nil)
	}
	if status.GetFinished() {
		c.markFinished(ErrDone)
	}
}

// callInSession makes a call that is pointless once the session has finished, and that a cap may refuse.
// A call that succeeded has been charged, so its result is returned whatever has happened meanwhile.
func (c *Connection) callInSession(ctx context.Context, call func(sessionID string) error) error {
	err := rpc.Retry(ctx, func() error {
		if c.finished.Err() != nil {
			return ErrDone
		}
		return call(*c.sessionID.Load())
	})
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case c.finished.Err() != nil:
		return context.Cause(c.finished)
	case status.Code(err) == codes.ResourceExhausted:
		return ErrCapReached
	default:
		return err
	}
}

// Reserve implements Meter.
func (c *Connection) Reserve(ctx context.Context, retryCount int, maxTokens Tokens) (Reservation, error) {
	callCtx, cancel := WithGracePeriod(ctx, reserveGracePeriod)
	defer cancel()
	var response *oraclev1.ReserveResponse
	err := c.callInSession(ctx, func(sessionID string) (err error) {
		response, err = c.oracle.Reserve(callCtx, &oraclev1.ReserveRequest{
			Run: c.start.GetRun(), Session: sessionID, Retries: int32(retryCount), InputTokens: maxTokens.Input, OutputTokens: maxTokens.Output,
		})
		return err
	})
	reservation := Reservation(response.GetReservation())
	if err == nil && ctx.Err() != nil {
		return 0, cmp.Or(c.Settle(ctx, reservation, oraclev1.Settlement_SETTLEMENT_UNBILLED, Tokens{}), ctx.Err())
	}
	return reservation, err
}

// Settle implements Meter.
func (c *Connection) Settle(ctx context.Context, reservation Reservation, settlement oraclev1.Settlement, billed Tokens) error {
	return Save(ctx, func(ctx context.Context) error {
		_, err := c.oracle.Settle(ctx, &oraclev1.SettleRequest{
			Run: c.start.GetRun(), Reservation: uint64(reservation), Settlement: settlement, InputTokens: billed.Input, OutputTokens: billed.Output,
		})
		return err
	})
}

// ReportFailure implements Meter.
func (c *Connection) ReportFailure(kind remote.Kind) {
	ctx, cancel := context.WithTimeout(context.Background(), reportTimeout)
	defer cancel()
	_, _ = c.oracle.ReportFailure(ctx, &oraclev1.ReportFailureRequest{Kind: string(kind)}) // A lost report only lowers a metric.
}
