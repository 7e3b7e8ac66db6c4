//go:build !windows

package exec

import "github.com/google/shlex"

// splitCommand splits a command as a POSIX shell does.
func splitCommand(command string) ([]string, error) { return shlex.Split(command) }
