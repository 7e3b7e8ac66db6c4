package exec

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestSplitCommandKeepsThePlatformsPaths(t *testing.T) {
	program, script := filepath.Join("tools", "python"), filepath.Join("my labelers", "judge.py")
	words, err := splitCommand(program + ` "` + script + `" --strict`)
	if expected := []string{program, script, "--strict"}; err != nil || !slices.Equal(words, expected) {
		t.Errorf("got %q (%v), expected %q", words, err, expected)
	}
}
