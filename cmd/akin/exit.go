package main

import (
	"errors"
	"fmt"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
)

// The exit codes, on which scripts depend.
const (
	exitMet     = 0
	exitFailure = 1
	exitUsage   = 2
	exitUnmet   = 3
)

// exitError is an error with its own exit code.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

// usagef reports bad usage or input.
func usagef(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func exitCode(err error) int {
	if explicit, ok := errors.AsType[exitError](err); ok {
		return explicit.code
	}
	if _, ok := errors.AsType[*table.Error](err); ok {
		return exitUsage
	}
	if rpc.IsUsage(err) {
		return exitUsage
	}
	return exitFailure
}
