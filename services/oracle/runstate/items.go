package runstate

import (
	"context"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/store"
)

// withUploadLock waits for any upload to end, and runs work with the run's head, which has no Ledger if the run is new.
func (r *Run) withUploadLock(ctx context.Context, work func(store.Head) error) error {
	select {
	case r.uploading <- struct{}{}:
		defer func() { <-r.uploading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var head store.Head
	_ = r.withLock(func() error {
		head = r.ledger.Head.Clone()
		return nil
	})
	if r.Failed() {
		return context.Cause(r.lifetime)
	}
	return work(head)
}

// PutItems creates the run or brings its items up to date. feed passes the items to add.
func (r *Run) PutItems(ctx context.Context, header *oraclev1.ItemsHeader,
	feed func(add func([]*oraclev1.Item) error) error,
) (response *oraclev1.PutItemsResponse, err error) {
	err = r.withUploadLock(ctx, func(before store.Head) error {
		response = &oraclev1.PutItemsResponse{Created: before.Ledger == nil}
		upload, err := items.Begin(ctx, r.writer, before, header)
		if err == nil {
			err = feed(func(batch []*oraclev1.Item) error { return upload.Add(ctx, batch) })
		}
		var change store.Change
		if err == nil {
			change, err = upload.Finish(ctx)
		}
		if err == nil && upload.Differs() {
			if err = r.replaceItems(upload, change, response); err == nil {
				return nil
			}
		} else if err == nil {
			err = r.setInput(upload, change.Head.GetInput())
		}
		response.Ledger = before.Ledger
		// What a failure leaves behind is swept by the next upload.
		_ = r.writer.Apply(r.lifetime, items.Sweep(before))
		return err
	})
	return response, err
}

// setInput records where unchanged items were read from.
func (r *Run) setInput(upload *items.Upload, input *oraclev1.InputPaths) error {
	return r.withCommit(func() error {
		head := r.ledger.Head
		if err := upload.CheckInput(); err != nil && r.ledger.HasHistory() {
			return err
		}
		if !proto.Equal(head.GetInput(), input) {
			head.Input = input
			r.markDirty()
		}
		return nil
	})
}

func (r *Run) replaceItems(upload *items.Upload, change store.Change, response *oraclev1.PutItemsResponse) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()

	next := change.Head
	if r.ledger == nil {
		created, err := ledger.Load(r.lifetime, r.writer.Store, next)
		if err != nil {
			return err
		}
		r.ledger = created
	}
	head := &r.ledger.Head
	if err := upload.CheckInput(); err != nil && r.ledger.HasHistory() {
		return err
	}
	editedPairs, editedSets := r.ledger.ListPairsOn(upload.Edited), r.listSetAnswersOn(upload.Edited)
	if err := upload.CheckEdits(int64(len(editedPairs) + len(editedSets))); err != nil {
		return err
	}
	if r.isPaused() {
		r.subscription.abort(errItemsReplaced)
	}
	if r.subscription != nil {
		return rpc.Conflict("run %q is under way with other items: stop it with `akin runs cancel`, or let it finish", r.writer.Run)
	}
	head.Question, head.Columns, head.Show, head.RowNumberIds = next.Question, next.Columns, next.Show, next.RowNumberIds
	head.Items, head.IndexLimit, head.ItemsVersion = next.Items, next.IndexLimit, next.ItemsVersion
	head.Input, head.FormerlyShown = next.Input, next.FormerlyShown
	for _, pair := range editedPairs {
		response.Withdrawn += r.ledger.Withdraw(pair, ledger.Anyone)
	}
	response.Withdrawn += r.ledger.WithdrawSetAnswers(slices.Values(editedSets), ledger.Anyone)
	if len(upload.Edited) > 0 {
		head.SkippedItems = nil // An edit may have been what a model needed.
	}
	head.Revision++
	r.markDirty()

	unwritten := r.takeUnwritten()
	change.Blocks, change.Head = append(change.Blocks, unwritten.Blocks...), unwritten.Head
	if err := r.write(change, r.version); err != nil {
		return err
	}
	for _, session := range r.sessions {
		session.ended = rpc.Errorf(codes.Aborted, "the items of run %q have changed: start the labeler again", r.writer.Run)
	}
	if err := r.useItems(r.lifetime); err != nil {
		r.end(err)
		return err
	}
	response.Ledger, response.Added, response.Removed = change.Head.Ledger, upload.Added, upload.Removed
	return nil
}

// PutVectors stores a batch of embeddings.
func (r *Run) PutVectors(ctx context.Context, request *oraclev1.PutVectorsRequest) error {
	return r.withUploadLock(ctx, func(head store.Head) error {
		if head.Ledger == nil {
			return store.NoSuchRun(r.writer.Run)
		}
		return items.PutVectors(ctx, r.writer, head, request)
	})
}

// Delete removes the run, and ends all work on it.
func (r *Run) Delete(ctx context.Context, realAnswers bool) error {
	return r.withUploadLock(ctx, func(store.Head) error {
		r.writing.Lock()
		defer r.writing.Unlock()
		return r.withLock(func() error {
			if head := r.ledger.Head; head.GetAnswers() > 0 && !head.GetSimulated() && !realAnswers {
				return rpc.Conflict("run %q holds %d real answers: export them if they are wanted, then delete it with --delete-answers",
					r.writer.Run, head.GetAnswers())
			}
			err := r.writer.Delete(r.lifetime)
			if err != nil {
				r.end(err)
			}
			r.end(store.NoSuchRun(r.writer.Run))
			return err
		})
	})
}
