// Package driver does for every algorithm the asking, the stopping and the reporting of progress.
//
// All that it knows follows from the oracle's items and answers. Resuming, reconnecting, a correction, an import and
// an added item are therefore one path: start the algorithm afresh, warm from its last guess, and replay the ledger.
package driver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/cluster"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
)

const (
	checkpointPause = time.Second
	// checkpointShare keeps checkpoints to one part in this many of a run's time.
	checkpointShare = 50
)

// Job is a run to drive.
type Job struct {
	Run       string
	Settings  *solverv1.Settings
	Algorithm registry.Entry
	Oracle    oraclev1.OracleServiceClient
	// Earlier is the run's latest outcome, or nil.
	Earlier *outcome.Outcome
	// UserNames holds the names that users gave, by cluster id.
	UserNames map[int32]string
	// FeatureCache may be nil.
	FeatureCache *FeatureCache
	// Asking ends when the run is cancelled. It must descend from the context given to Drive.
	Asking context.Context
	// Report is told of progress often, and must not block or change it.
	Report func(*solverv1.Progress)
	// Save is given a checkpoint now and then.
	Save func(context.Context, *outcome.Outcome) error
}

type driver struct {
	Job
	items       *input.Items
	features    input.Features
	constraints cluster.Constraints
	// featureHash identifies what features was built from. It is nil if the run uses none.
	featureHash []byte
	// labelersAndCapsHash is hashLabelersAndCaps of the latest Ask stream.
	labelersAndCapsHash []byte
	// hasReviewer is true if the latest Ask stream had a reviewer.
	hasReviewer bool
	model       *model
	// current says that the model has seen the whole ledger, as far as the oracle has told.
	current bool
	// received counts the new answers, over all streams.
	received int

	savedQuestions int64
	nextSave       time.Time
}

// Drive asks until the algorithm is done, a cap is reached or the job is cancelled, and returns the result.
// If ctx ends it returns at once, and leaves the run's labelers waiting for the next driver.
func Drive(ctx context.Context, job Job) (*outcome.Outcome, error) {
	d := &driver{Job: job, nextSave: time.Now().Add(checkpointPause)}
	var why interruption
	if !job.Settings.GetFit() {
		var err error
		why, err = d.askThroughOutages(ctx)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if job.Asking.Err() != nil {
			why = cancelled
		} else if err != nil {
			return nil, errors.Join(err, d.save(ctx))
		}
	}
	if !d.current {
		if err := rpc.Retry(ctx, func() error { return d.refit(ctx) }); err != nil {
			return nil, err
		}
	}
	if d.canReuseEarlier() {
		return d.reuseEarlier(), nil
	}
	final, progress, err := d.model.result(ctx, why)
	if err != nil {
		return nil, err
	}
	// A fit has had no opportunity to screen for hidden clusters, so a later run may still ask.
	if !job.Settings.GetFit() {
		final.Fingerprint = d.computeFingerprint(final.Stop)
	}
	d.Report(progress)
	return final, nil
}

// askThroughOutages has fresh patience for each outage, provided that answers came since the last.
func (d *driver) askThroughOutages(ctx context.Context) (why interruption, err error) {
	for again := true; again; {
		again = false
		err = rpc.Retry(d.Asking, func() (err error) {
			before := d.received
			why, err = d.ask(ctx)
			if again = status.Code(err) == codes.Unavailable && d.received > before; again {
				return nil
			}
			return err
		})
	}
	return why, err
}

// Before is the progress of a run whose algorithm has not started.
func Before(phase string, ledger *oraclev1.Ledger) *solverv1.Progress {
	return &solverv1.Progress{
		Phase: phase, Items: ledger.GetItems(), Questions: ledger.GetAnswers(),
		Settled: -1, Clusters: -1, QuestionsToGo: -1, FalseYes: -1, FalseNo: -1, ExpectedWrong: -1,
	}
}

// refit brings the model up to date without an Ask stream.
func (d *driver) refit(ctx context.Context) error {
	if _, err := d.load(ctx); err != nil {
		return err
	}
	if err := d.rebuild(buildOptions(d.Settings, nil)); err != nil {
		return err
	}
	return d.items.ListBatches(ctx, d.Oracle, d.Run, d.model.observe)
}

// load reads the items and constraints, and builds the items' features unless they are the same items as before.
func (d *driver) load(ctx context.Context) (*oraclev1.Ledger, error) {
	items, ledger, err := input.ListItems(ctx, d.Oracle, d.Run)
	if err != nil {
		return nil, err
	}
	if err := checkSetAnswers(d.Algorithm, ledger.GetSetAnswers() > 0); err != nil {
		return nil, err
	}
	series, err := edit.Load(ctx, d.Oracle, ledger)
	if err != nil {
		return nil, err
	}
	edits := series.Compile(items.Indices, edit.IsPartition(d.Settings, d.Earlier), d.UserNames)
	if d.constraints, err = addColumnConstraints(edits, d.Settings, items); err != nil {
		return nil, err
	}
	same := d.items != nil && slices.Equal(d.items.Indices, items.Indices)
	if !same && usesFeatures(d.Algorithm, d.Settings) {
		if d.model == nil && len(items.Columns)+len(d.Settings.GetVectorSource()) > 0 {
			d.Report(Before("reading the items", ledger))
		}
		var embeddings *vectors.Matrix
		if source := d.Settings.GetVectorSource(); source != "" {
			if embeddings, err = input.ListVectors(ctx, d.Oracle, d.Run, source, items); err != nil {
				return nil, err
			}
		}
		d.featureHash = hashFeatureInput(items, embeddings)
		buildFeatures := func() (input.Features, error) { return input.BuildFeatures(ctx, d.Settings, items, embeddings) }
		if d.features, err = d.FeatureCache.getFeatures(d.featureHash, d.Settings, buildFeatures); err != nil {
			return nil, err
		}
	}
	d.items, items.Cells = items, nil
	return ledger, nil
}

// rebuild replaces the model by one that has seen no answers.
func (d *driver) rebuild(options cluster.Options) error {
	var rounds int64
	if d.model != nil {
		rounds = d.model.rounds
		if rounds > 0 {
			d.Earlier = cmp.Or(d.model.checkpoint(), d.Earlier)
		}
	}
	d.model, d.current = nil, false // The old one may hold most of the memory.
	next, err := newModel(d.Algorithm, options, d.items, d.features, d.constraints, d.Earlier)
	if err != nil {
		return err
	}
	d.model, next.rounds = next, rounds
	return nil
}

func (d *driver) saveIfDue(ctx context.Context) error {
	if time.Now().Before(d.nextSave) {
		return nil
	}
	return d.save(ctx)
}

func (d *driver) save(ctx context.Context) error {
	if !d.current || d.model.questions == d.savedQuestions {
		return nil
	}
	start := time.Now()
	d.savedQuestions = d.model.questions
	checkpoint := d.model.checkpoint()
	if checkpoint == nil {
		return nil
	}
	err := d.Save(ctx, checkpoint)
	d.nextSave = time.Now().Add(max(checkpointPause, checkpointShare*time.Since(start)))
	return err
}
