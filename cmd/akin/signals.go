package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// newSignalContext returns a context that ends at the first SIGINT, SIGTERM or SIGHUP, which asks for the result so far.
// A second SIGINT or SIGTERM kills the process.
func newSignalContext() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A closing terminal sends SIGHUP more than once, and breaks the pipes on which progress is shown. Neither may kill
	// the process before the answers in flight are saved, so this channel stays registered.
	hangups := make(chan os.Signal, 1)
	if !signal.Ignored(syscall.SIGHUP) { // It is under nohup.
		signal.Notify(hangups, syscall.SIGHUP)
	}
	go func() {
		select {
		case <-ctx.Done():
		case <-hangups:
		}
		signal.Notify(hangups, syscall.SIGPIPE)
		stop()
	}()
	return ctx
}
