// Package runstate is the state of one run: its ledger, its queue and its caps, behind one lock. Every change is made in memory
// first and committed before anyone hears of it. Changes that arrive during a commit share the next one.
package runstate

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/queue"
	"github.com/akin/akin/services/oracle/store"
)

var errMoved = rpc.Unavailable("this server no longer holds the run")

// Config is what all the runs of a process share.
type Config struct {
	Metrics *Metrics
	// OwnerTimeout is how long a run with Caps.require_owner waits for its owner to reconnect.
	OwnerTimeout time.Duration
}

// Run is safe for concurrent use. After a failed commit its memory is ahead of the store, so it refuses all work, and
// must be closed and opened again.
type Run struct {
	writer *store.Writer
	config Config
	// lifetime ends when the run fails or closes.
	lifetime context.Context
	end      context.CancelCauseFunc
	// uploading has room for the one call that may write items or vectors.
	uploading chan struct{}
	// writing is held during a commit, and taken before mu. It guards written.
	writing sync.Mutex
	written int64

	mu sync.Mutex
	// changed is closed, and replaced, when those who wait should look again.
	changed chan struct{}
	// version counts the changes that must be committed.
	version int64
	// setsVersion is the version at which the last set was stored. A set is committed before it is leased.
	setsVersion int64
	// ledger is nil until the run has items.
	ledger       *ledger.Ledger
	present      items.Present
	shown        *catalog.Catalog
	queues       byRole[*queue.Queue]
	subscription *Subscription
	sessions     map[string]*Session
	reservations map[uint64]reservation
	// isPriceGiven says that the latest change of the caps set question_price, even if to 0.
	isPriceGiven bool
	// pending is by labeler name.
	pending map[string]*pendingQuestions
	// activeHolders has the time of each person's or tool's last request, in a run with repeats.
	activeHolders map[string]time.Time
	ownerTimer    *time.Timer
}

// Open reads a run, which need not exist yet. The run releases the writer when it closes, or fails to open.
func Open(ctx context.Context, writer *store.Writer, config Config) (*Run, error) {
	r := &Run{
		writer: writer, config: config, uploading: make(chan struct{}, 1), changed: make(chan struct{}),
		sessions: map[string]*Session{}, reservations: map[uint64]reservation{},
		pending: map[string]*pendingQuestions{}, activeHolders: map[string]time.Time{},
	}
	r.resetQueues()
	r.lifetime, r.end = context.WithCancelCause(context.Background())
	head, err := writer.Head(ctx, writer.Run)
	if err == nil {
		if r.ledger, err = ledger.Load(ctx, writer.Store, head); err == nil {
			r.migrateUnpriced()
			err = r.useItems(ctx)
		}
	}
	if err != nil && status.Code(err) != codes.NotFound {
		r.Close()
		return nil, err
	}
	go func() {
		<-writer.Lost()
		r.end(errMoved)
	}()
	return r, nil
}

// useItems forgets all that depended on the items that the ledger had before.
func (r *Run) useItems(ctx context.Context) (err error) {
	r.shown = nil
	r.resetQueues()
	r.present, err = items.ReadPresent(ctx, r.writer.Store, r.ledger.Head)
	return err
}

// Close gives up the run. Nothing that was acknowledged is left to write.
func (r *Run) Close() {
	r.end(errMoved)
	r.writer.Release()
}

// Failed reports whether the run refuses all work.
func (r *Run) Failed() bool { return r.lifetime.Err() != nil }

// Exists reports whether the run has items.
func (r *Run) Exists() bool { return r.withLock(func() error { return nil }) == nil }

// withLock runs work on a sound run whose run exists.
func (r *Run) withLock(work func() error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.checkUsable(); err != nil {
		return err
	}
	return work()
}

func (r *Run) checkUsable() error {
	if r.ledger == nil && !r.Failed() {
		return store.NoSuchRun(r.writer.Run)
	}
	return context.Cause(r.lifetime)
}

// withCommit is withLock, but returns only once all that work changed or saw is committed.
func (r *Run) withCommit(work func() error) error {
	var version int64
	err := r.withLock(func() error {
		defer func() { version = r.version }()
		return work()
	})
	if err != nil {
		return err
	}
	return r.commit(version, noExtra)
}

// markDirty marks a change that must be committed.
func (r *Run) markDirty() {
	r.version++
	r.notifyWaiters()
}

func (r *Run) notifyWaiters() {
	close(r.changed)
	r.changed = make(chan struct{})
}

var noExtra store.Change

// commit sees to it that the changes up to a version are written, together with extra.
func (r *Run) commit(version int64, extra store.Change) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	if r.written >= version && extra.Drop == nil {
		return nil
	}
	var change store.Change
	err := r.withLock(func() error {
		change, version = r.takeUnwritten(), r.version
		return nil
	})
	if err != nil {
		return err
	}
	change.Drop, change.Blocks = extra.Drop, append(change.Blocks, extra.Blocks...)
	return r.write(change, version)
}

// takeUnwritten returns what has changed since the last call, for the caller to write.
func (r *Run) takeUnwritten() store.Change {
	change := r.ledger.Unwritten()
	change.Blocks = append(change.Blocks, r.encodeDirtyPending()...)
	return change
}

func (r *Run) write(change store.Change, version int64) error {
	switch err := r.writer.Apply(r.lifetime, change); {
	case err == nil:
		r.written = version
		return nil
	case errors.Is(err, database.ErrLockLost):
		r.end(errMoved)
	default:
		r.end(err)
	}
	return context.Cause(r.lifetime)
}

// waitUntil gives up the lock until ready says so, which it asks whenever something has changed or a lease has expired.
func (r *Run) waitUntil(ctx context.Context, ready func() bool) error {
	for {
		if err := r.checkUsable(); err != nil {
			return err
		}
		expiry := r.expireLeases()
		if ready() {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		var expired <-chan time.Time
		if !expiry.IsZero() {
			expired = time.After(time.Until(expiry))
		}
		changed := r.changed
		r.mu.Unlock()
		select {
		case <-changed:
		case <-expired:
		case <-ctx.Done():
		case <-r.lifetime.Done():
		}
		r.mu.Lock()
	}
}

// Shown returns the items as labelers see them, which it reads when first asked.
func (r *Run) Shown(ctx context.Context) (shown *catalog.Catalog, err error) {
	err = r.withLock(func() error {
		shown, err = r.loadShown(ctx)
		return err
	})
	return shown, err
}

func (r *Run) loadShown(ctx context.Context) (*catalog.Catalog, error) {
	if r.shown == nil {
		shown, err := items.Load(ctx, r.writer.Store, r.ledger.Head, oraclev1.ItemView_ITEM_VIEW_SHOWN)
		if err != nil {
			return nil, err
		}
		r.shown = shown
	}
	return r.shown, nil
}

func (r *Run) hasItems(pair answer.Pair) bool { return r.present.Has(pair.A) && r.present.Has(pair.B) }

func (r *Run) checkPair(pair answer.Pair) error {
	if !r.hasItems(pair) || pair.A == pair.B {
		return rpc.Invalid("the indices %d and %d are not those of two items of run %q", pair.A, pair.B, r.writer.Run)
	}
	return nil
}
