// Package remote is what every caller of a paid service shares: one error classifier, one retry policy and one adaptive
// concurrency limit.
package remote

import (
	"errors"
	"time"
)

// Kind is a class of failure.
type Kind string

// The kinds. Caller retries the first four.
const (
	// Transient is a server error or a broken connection.
	Transient Kind = "transient"
	// Overloaded is a rate limit, or a server with no capacity.
	Overloaded Kind = "overloaded"
	Timeout    Kind = "timeout"
	// Unreachable means that the request was never sent.
	Unreachable  Kind = "unreachable"
	Unauthorized Kind = "unauthorized"
	// Quota means that the account has no credit or quota left.
	Quota Kind = "quota"
	// OutputLimit means that a model reached its token limit before it finished.
	OutputLimit Kind = "output_limit"
	// Rejected means that the server refused the request's content or parameters.
	Rejected Kind = "rejected"
	// Fatal is any other failure that no retry can fix, such as a wrong path.
	Fatal Kind = "fatal"
)

// Kinds lists them all.
var Kinds = []Kind{Transient, Overloaded, Timeout, Unreachable, Unauthorized, Quota, OutputLimit, Rejected, Fatal}

// Error is a classified failure of one attempt.
type Error struct {
	Kind Kind
	// Message has the server's own words, if it sent any.
	Message string
	// IsUnbilled means that the server did no work that it could bill.
	IsUnbilled bool
	// RetryAfter is the delay that the server asked for, or nil.
	RetryAfter *time.Duration
}

func (e *Error) Error() string { return e.Message }

// GetKind returns the kind of the Error in err's chain, or an empty Kind.
func GetKind(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

// IsUnbilled reports whether err is that of an attempt that cannot have been billed.
func IsUnbilled(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.IsUnbilled
}
