package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Error is a failure of a known kind. It keeps its kind when wrapped and across a call, where status.Code reads it.
// Its text is the bare sentence, fit to show to a user.
type Error struct {
	code codes.Code
	err  error
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// GRPCStatus lets the status package read the kind.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.code, e.Error()) }

// Errorf makes an error of any kind. As in the functions below, the format may hold %w.
func Errorf(code codes.Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// Invalid is bad usage or input, which no retry will mend.
func Invalid(format string, args ...any) error { return Errorf(codes.InvalidArgument, format, args...) }

// NotFound says that a named thing does not exist.
func NotFound(format string, args ...any) error { return Errorf(codes.NotFound, format, args...) }

// Conflict is a sound request that the stored state forbids, such as continuing a run with edited items.
func Conflict(format string, args ...any) error {
	return Errorf(codes.FailedPrecondition, format, args...)
}

// Exhausted says that a limit of the server was reached.
func Exhausted(format string, args ...any) error {
	return Errorf(codes.ResourceExhausted, format, args...)
}

// Unavailable is a passing failure: the same request may succeed later, or at another replica.
func Unavailable(format string, args ...any) error { return Errorf(codes.Unavailable, format, args...) }

// IsUsage reports whether err is the fault of the request, and not of the system.
func IsUsage(err error) bool {
	switch status.Code(err) {
	case codes.InvalidArgument, codes.NotFound, codes.FailedPrecondition, codes.AlreadyExists, codes.OutOfRange:
		return true
	default:
		return false
	}
}

// toStatus is the one place where a handler's error becomes a gRPC code.
func toStatus(err error) error {
	if s, ok := status.FromError(err); ok {
		return s.Err()
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return status.FromContextError(err).Err()
	}
	return status.Error(codes.Internal, err.Error())
}

// fromStatus undoes toStatus in a client.
func fromStatus(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	s := status.Convert(err)
	return &Error{s.Code(), errors.New(s.Message())}
}
