package cluster_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var (
	allowedModulePackages = regexp.MustCompile(`^(gonum\.org/v1/gonum/|golang\.org/x/(sys|text|sync)/|` +
		`github\.com/akin/akin/(cluster(/|$)|internal/(combinatorics|membership|simulate)$))`)
	deniedStandardPackages = regexp.MustCompile(`^(net$|net/http|database/|archive/|compress/|encoding/(csv|gob|json|xml))`)
)

func TestLibraryHasNoRPCDatabaseOrFileFormatDependency(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.Standard}} {{.ImportPath}}", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(output)) {
		isStandard, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		if deniedStandardPackages.MatchString(path) || isStandard == "false" && !allowedModulePackages.MatchString(path) {
			t.Errorf("the library depends on %s", path)
		}
	}
}
