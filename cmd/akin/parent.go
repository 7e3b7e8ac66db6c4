package main

import (
	"context"
	"os"
	"runtime"
	"strconv"
	"time"
)

const (
	// parentVariable holds the id of a parent process that this one must not outlive.
	parentVariable     = "AKIN_PARENT_PID"
	parentPollInterval = 200 * time.Millisecond
	// orphanExitTimeout bounds the shutdown after the parent has exited. It allows for labelerGrace.
	orphanExitTimeout = labelerGrace + 5*time.Second
)

// withParentProcess returns a context that is cancelled when the process in $AKIN_PARENT_PID exits, or ctx itself if
// that variable holds no process id.
func withParentProcess(ctx context.Context) context.Context {
	pid, err := strconv.Atoi(os.Getenv(parentVariable))
	if err != nil {
		return ctx
	}
	// The variable does not apply to the children of this process.
	_ = os.Unsetenv(parentVariable)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		waitForParentExit(pid)
		cancel()
		time.Sleep(orphanExitTimeout)
		os.Exit(exitFailure)
	}()
	return ctx
}

func waitForParentExit(pid int) {
	// Windows can wait for any process, and never reparents one. Unix does the opposite.
	if runtime.GOOS == "windows" {
		if parent, err := os.FindProcess(pid); err == nil {
			_, _ = parent.Wait()
		}
		return
	}
	for os.Getppid() == pid {
		time.Sleep(parentPollInterval)
	}
}
