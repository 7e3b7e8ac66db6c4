//go:build e2e

package examples

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/membership"
)

// python is the system's own, which has the system's grpc package.
const python = "/usr/bin/python3"

func TestMain(m *testing.M) { akintest.Main(m) }

func stubs(t *testing.T, language string) []string {
	dir := t.TempDir()
	akintest.StartProgram(t, ".", nil, "./stubs.sh", language, dir).Expect(0)
	return []string{"PYTHONPATH=" + dir, "RUBYLIB=" + dir}
}

// expectPrimes checks clusters, given by number, against the numbers' prime factors.
func expectPrimes(t *testing.T, clusters map[string][]string) {
	t.Helper()
	var truth, found [][]int32
	for text, ids := range clusters {
		n, _ := strconv.Atoi(strings.TrimPrefix(text, "n"))
		var want, got []int32
		for i, prime := range []int{2, 3, 5, 7} {
			if n%prime == 0 {
				want = append(want, int32(i))
			}
		}
		for _, id := range ids {
			cluster, _ := strconv.Atoi(id)
			got = append(got, int32(cluster))
		}
		truth, found = append(truth, want), append(found, got)
	}
	if wrong := membership.Wrong(truth, found); len(found) != 139 || len(wrong) > 0 {
		t.Errorf("%d of %d numbers are wrong: %v", len(wrong), len(found), clusters)
	}
}

func TestClients(t *testing.T) {
	server := akintest.Start(t, t.TempDir(), nil, "serve", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0")
	address, url := server.Await(`grpc\W+([\d.:]+)`), server.Await(`http://[\d.:]+`)
	for language, command := range map[string][]string{
		"python": {python, "python/client.py", address},
		"ruby":   {"ruby", "ruby/client.rb", address},
		"curl":   {"curl/client.sh", url},
	} {
		t.Run(language, func(t *testing.T) {
			var env []string
			if language != "curl" {
				env = stubs(t, language)
			}
			clusters := map[string][]string{}
			for line := range strings.Lines(akintest.StartProgram(t, ".", env, command[0], command[1:]...).Expect(0).Stdout()) {
				words := strings.Fields(line)
				clusters[words[0]] = words[1:]
			}
			expectPrimes(t, clusters)
			if stored := akintest.Run(t, t.TempDir(), nil, 0, "runs", "export", language, "answers", "--server", address).Stdout(); strings.Count(stored, "\n") < 100 {
				t.Errorf("the run kept only %q", stored)
			}
		})
	}
}

func TestLabelers(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	service := akintest.StartProgram(t, ".", stubs(t, "python"), python, "python/labeler.py", "127.0.0.1:0")
	buildSpec := func(program string) string {
		return "exec:" + python + " '" + filepath.Join(here, "exec", program) + "'"
	}
	for _, flags := range [][]string{
		{"--labeler", service.Await(`(grpc://\S+)\n`)},
		{"--labeler", buildSpec("labeler.py")},
		{"--labeler", buildSpec("set_labeler.py"), "--set-size", "12"},
	} {
		result := akintest.Run(t, t.TempDir(), nil, 0, append([]string{"solve", filepath.Join(here, "numbers.csv")}, flags...)...).Stdout()
		rows, err := csv.NewReader(strings.NewReader(result)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		clusters := map[string][]string{}
		for _, row := range rows[1:] {
			clusters[row[0]] = append(clusters[row[0]], row[1])
		}
		expectPrimes(t, clusters)
	}
	if complaints := service.Stderr(); complaints != "" {
		t.Errorf("the service complained: %s", complaints)
	}
}
