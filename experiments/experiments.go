// Package experiments holds the experiment files that ship inside akin.
package experiments

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names lists the shipped experiments.
func Names() []string {
	entries, _ := files.ReadDir(".")
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	return names
}

// Text returns the file of a shipped experiment, if there is one of that name.
func Text(name string) (text string, found bool) {
	content, err := files.ReadFile(name + ".yaml")
	return string(content), err == nil
}
