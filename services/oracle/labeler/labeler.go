// Package labeler is how a person, model, program or simulator is attached to a run's queue of questions.
package labeler

import (
	"context"
	"errors"
	"time"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/services/oracle/remote"
)

// Labeler answers questions.
type Labeler interface {
	Traits() Traits
	// Label leases questions from the queue and submits their answers, until the queue gives ErrDone or ctx ends.
	// Any error but those and ErrCapReached fails the run. On a server it may be called for several runs at once.
	Label(ctx context.Context, queue Queue) error
}

// ProgramInFlight is the window that suits a labeler that answers in microseconds.
const ProgramInFlight = 4096

// Traits is what others need to know of a labeler.
type Traits struct {
	// Name is recorded with answers that name nobody. It must hold no secret.
	Name string
	// InFlight is how many open questions suit the labeler, if the user does not say.
	InFlight int
	// Simulated answers may not be mixed with real ones.
	Simulated bool
	// Human labelers get runs of questions that share their first item, and what they leave unanswered is not counted.
	Human bool
	// NeedsCap forbids a run that has neither a budget nor a maximum cost.
	NeedsCap bool
	// IsBilledByToken labelers use the Meter. Their TokenPrice is nil if it is not known.
	IsBilledByToken bool
	TokenPrice      *oraclev1.TokenPrice
	// IsIdempotent labelers bill each question id once, and return the stored answer when it is sent again.
	IsIdempotent bool
	// IsReviewer is set by AsReviewer.
	IsReviewer bool
}

// Queue is a run's open questions. It is safe for concurrent use, and may be in another process.
type Queue interface {
	Run() Run
	// Item returns the shown columns of an item.
	Item(index int32) Item
	// Status is at most a moment old, and costs nothing.
	Status() Status

	// Lease waits until there are questions, and takes some. Each counts against the caps from its first lease.
	// It returns ErrDone once the solver has stopped asking.
	Lease(ctx context.Context, request Lease) ([]Question, error)
	// Submit returns once the answers are committed. Repeating it is harmless. It accepts an answer whose lease has
	// expired or predates a restart, so the caller must see to it that the ids are ones it was given.
	// An answer in hand is committed even if ctx has ended.
	Submit(ctx context.Context, answers ...Answer) error
	// Release gives questions back for others to answer. holder is as in Lease.
	Release(ctx context.Context, holder string, ids ...uint64) error
	// Correct replaces the answer that its labeler gave to a question before.
	Correct(ctx context.Context, correction Answer) error
	// Withdraw takes back the answer that a labeler gave to a question.
	Withdraw(ctx context.Context, labeler string, id uint64) error
	// Refund gives back questions that cannot have been billed, and cancels the charges of their leases.
	Refund(ctx context.Context, questions ...Question) error
	// Skip records "unsure" from names.SkippedLabeler for a pair, or all of a set, that the labeler cannot be asked.
	// isUnbilled cancels
	// the charge of its lease. reasons says, by item id, why items will be skipped from now on.
	Skip(ctx context.Context, question Question, isUnbilled bool, reasons map[string]string) error

	Meter
}

// Meter counts calls that are billed by the token against a run's caps.
type Meter interface {
	// Reserve must come before each attempt at a call, and Settle after it. retryCount is the number of its questions
	// whose leases' charges an earlier attempt has used up. It waits while other reservations might yet make room, and
	// returns ErrCapReached if the call may not be made: finish the calls in flight, then return that error.
	Reserve(ctx context.Context, retryCount int, maxTokens Tokens) (Reservation, error)
	// Settle replaces the reservation with the billed tokens, refunds it or keeps it, as settlement says.
	Settle(ctx context.Context, reservation Reservation, settlement oraclev1.Settlement, billed Tokens) error
	// ReportFailure adds a failed call to the oracle's metrics.
	ReportFailure(kind remote.Kind)
}

// ErrDeferred ends a run whose questions will be answered outside akin. It is no failure.
var ErrDeferred = errors.New("the questions await their answers")

// ErrUninformative ends a run whose labeler has shown that its answers hold no information.
var ErrUninformative = errors.New("the answers hold no information")

// Errors that end a labeler's work without failing the run.
var (
	ErrDone       = errors.New("the run needs no more answers")
	ErrCapReached = errors.New("the run's budget or maximum cost is reached")
)

// Run describes the run that a queue belongs to.
type Run struct {
	Name string
	// ID tells the run from every other. With a question's id it makes an idempotency key.
	ID       string
	Question string
	// Columns names the values of each Item.
	Columns []string
	// Items is the number of present items. Their indices are below IndexLimit.
	Items, IndexLimit int
	// Order holds those indices in the user's order.
	Order []int32
	// InFlight is the user's choice, or else the labeler's own.
	InFlight int
	Seed     uint64
	// IsReview means that the queue is the reviewer's.
	IsReview bool
	// SkippedItems has the reasons given to Skip before the labeler attached.
	SkippedItems map[string]string
}

// Item is as much of an item as a labeler may see. An index that no present item has gives the zero Item.
type Item struct {
	ID     string
	Values []string
}

// Status is how far a run has come. A negative number is unknown.
type Status struct {
	// Done means that the solver has stopped asking.
	Done              bool
	Phase             string
	Settled, Clusters int
	Answers           int64
	QuestionsToGo     int64
	// Asked and Cost are what has been spent of Budget and MaxCost, which are 0 if not set. A reviewer
	// gets its own Asked and Budget.
	Asked, Budget int64
	Cost, MaxCost float64
	OutputTokens  int64
}

// Lease asks for questions.
type Lease struct {
	// Holder is who will answer: the labeler's own name if empty.
	Holder string
	// Limit is the most questions wanted.
	Limit int
	// TTL is how long they are kept from others. 0 means until Label returns.
	TTL time.Duration
	// Resume starts with the questions that the holder has already, in the order leased, and renews their leases.
	Resume bool
	// NoWait returns at once, perhaps with no question.
	NoWait bool
}

// Question is a leased pair or set.
type Question struct {
	// ID is below 2^53, and the same if the question is asked again after a failure or a restart.
	ID uint64
	// Pair is zero for a set.
	answer.Pair
	// Set is nil for a pair. It must not be modified.
	Set *answer.Set
}

// Answer is a verdict on a pair, or the Grouping of a set.
type Answer struct {
	ID      uint64
	Verdict answer.Verdict
	Shared  uint16
	// Grouping is nil for a pair, and required for a set.
	Grouping *Grouping
	// Labeler is who answered: the labeler's own name if empty.
	Labeler string
}

// Grouping is what a labeler says of a set. Submit normalizes it, and refuses one that setquestion.NormalizeGrouping does.
type Grouping = setquestion.Grouping

// Reservation names a reserved cost.
type Reservation uint64

// Tokens counts what a model reads and writes.
type Tokens struct{ Input, Output int64 }
