// Package exec is the labeler that runs a program and exchanges JSON Lines with it.
package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// exitGracePeriod is how long a program has, after a failure or an interruption, to print what it was paid for and exit.
	exitGracePeriod = 2 * time.Second
	// defaultTimeout allows for a program that loads a model, or that answers a whole window at once.
	defaultTimeout = 15 * time.Minute
	// flushHintDelay is how long to wait before naming the most common fault of a new program.
	flushHintDelay = 20 * time.Second
	flushHint      = "must flush its output: in Python, print(..., flush=True)"
)

// Labeler starts its program once for each run.
type Labeler struct {
	command []string
	stderr  io.Writer
	timeout time.Duration
}

// New splits a command as the platform does, and checks that its program exists. The program's standard error goes to
// stderr. timeout bounds the time for which it may have open questions and print nothing; 0 is the default.
func New(command string, stderr io.Writer, timeout time.Duration) (*Labeler, error) {
	words, err := splitCommand(command)
	if err != nil {
		return nil, rpc.Invalid("cannot split the command of exec: (%w): check its quotes", err)
	}
	if len(words) == 0 {
		return nil, rpc.Invalid("exec: needs a command, as in exec:./label.py")
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, rpc.Invalid("cannot run the labeler %q (%w): give an executable's path, or put its interpreter first", words[0], errors.Unwrap(err))
	}
	return &Labeler{words, stderr, cmp.Or(timeout, defaultTimeout)}, nil
}

// Traits implements labeler.Labeler. The name leaves out the arguments, which may hold a secret.
func (l *Labeler) Traits() labeler.Traits {
	return labeler.Traits{Name: "exec:" + l.getProgramName(), InFlight: labeler.ProgramInFlight}
}

func (l *Labeler) getProgramName() string { return filepath.Base(l.command[0]) }

// Label implements labeler.Labeler. It returns once the program has exited, all that it printed is saved, and the
// questions that it never read are refunded.
func (l *Labeler) Label(parentCtx context.Context, queue labeler.Queue) error {
	ctx, fail := context.WithCancelCause(parentCtx)
	defer fail(nil)

	// The read end stays open here too, so that what the program has not read can be counted after it exits.
	stdinReader, stdinWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdinReader.Close()
	defer stdinWriter.Close()
	stdoutReader, stdoutWriter := io.Pipe()
	program := exec.CommandContext(ctx, l.command[0], l.command[1:]...)
	program.Stdin, program.Stdout, program.Stderr = stdinReader, stdoutWriter, l.stderr
	program.Cancel, program.WaitDelay = stdinWriter.Close, exitGracePeriod
	if err := program.Start(); err != nil {
		return rpc.Invalid("cannot start the labeler: %w", err)
	}

	session := newProcessSession(queue)
	written := &lineCounter{Writer: stdinWriter}
	writeResult, readResult := make(chan error, 1), make(chan error, 1)
	go func() {
		err := session.writeQuestions(ctx, written)
		// A program whose input has ended may have answers still to print.
		if err != nil && !errors.Is(err, labeler.ErrDone) && !errors.Is(err, labeler.ErrCapReached) {
			fail(err)
		}
		_ = stdinWriter.Close()
		writeResult <- err
	}()
	go func() { readResult <- session.saveAnswers(ctx, stdoutReader, fail) }()
	go l.watchForSilence(ctx, session, fail)

	exitErr := program.Wait()
	_ = stdoutWriter.Close()
	readErr := <-readResult
	fail(nil)
	unread := &lineCounter{Writer: io.Discard}
	_, _ = io.Copy(unread, stdinReader) // After a failure fewer questions are refunded.
	writeErr := <-writeResult
	refundErr := queue.Refund(parentCtx, session.listOpenQuestionsFrom(written.lineCount-unread.lineCount)...)

	switch {
	case readErr != nil || refundErr != nil:
		return cmp.Or(readErr, refundErr)
	case errors.Is(context.Cause(ctx), errSilent):
		return context.Cause(ctx)
	case writeErr == nil || errors.Is(writeErr, context.Canceled):
		return fmt.Errorf("the labeler %s stopped (%s) after %d lines, before the run ended: its answers are saved; "+
			"fix it and run the same command again", l.getProgramName(), describeExit(exitErr), session.lineCount.Load())
	default:
		return writeErr
	}
}

var errSilent = errors.New("had open questions and printed nothing")

func (l *Labeler) watchForSilence(ctx context.Context, session *processSession, fail func(error)) {
	if l.timeout > flushHintDelay && session.waitForSilence(ctx, flushHintDelay) && l.stderr != nil {
		_, _ = fmt.Fprintln(l.stderr, "Waiting for the labeler. If it has answered, it "+flushHint+".")
	}
	if session.waitForSilence(ctx, l.timeout) {
		fail(fmt.Errorf("the labeler %s %w for %v: it %s; if it is only slow, raise --labeler-timeout", l.getProgramName(), errSilent, l.timeout, flushHint))
	}
}

func describeExit(exitErr error) string {
	if exitErr == nil {
		return "exit status 0"
	}
	return exitErr.Error()
}
