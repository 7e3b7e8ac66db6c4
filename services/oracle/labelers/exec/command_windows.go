package exec

import (
	"strings"

	"golang.org/x/sys/windows"
)

// splitCommand splits a command as Windows does, which keeps the backslashes of a path.
func splitCommand(command string) ([]string, error) {
	return windows.DecomposeCommandLine(strings.TrimSpace(command))
}
