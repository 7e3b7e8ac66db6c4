package main

import (
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// showActivity prints description if the step that it names lasts over firstLineDelay, and again with the elapsed time in
// each logInterval, until stop is called. It writes whole lines, so the step may print too.
func showActivity(cmd *cobra.Command, description string) (stop func()) {
	if isDisabled, _ := cmd.Flags().GetBool("no-progress"); isDisabled {
		return func() {}
	}
	var printing sync.WaitGroup
	start, stopped := time.Now(), make(chan struct{})
	printing.Go(func() {
		for delay := firstLineDelay; ; delay = logInterval {
			select {
			case <-stopped:
				return
			case <-time.After(delay):
				say(cmd.ErrOrStderr(), "%s (%s so far)", description, time.Since(start).Round(time.Second).String())
			}
		}
	})
	return func() {
		close(stopped)
		printing.Wait()
	}
}
