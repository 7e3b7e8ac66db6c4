// Command akin sorts items into clusters, overlapping or not, by asking as few questions as it can.
package main

import (
	"os"
	"runtime/debug"
)

// gcPercent is half of Go's default. A large run's memory is mostly answers, which hold no pointers and so cost the
// collector little.
const gcPercent = 50

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(execute(withParentProcess(newSignalContext()), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
