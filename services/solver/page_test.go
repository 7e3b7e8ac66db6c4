package solver_test

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"testing"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

func (n *node) fetch(method, path, form string) (int, string) {
	request := must(http.NewRequestWithContext(n.t.Context(), method, n.server.URL()+path, strings.NewReader(form)))
	request.Close = true
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	check(n.t, err)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (n *node) export() string {
	var file strings.Builder
	stream := must(n.ExportReport(n.t.Context(), &solverv1.ExportReportRequest{Run: runName}))
	check(n.t, rpc.Each(stream, func(piece *solverv1.ExportReportResponse) error {
		file.Write(piece.GetHtml())
		return nil
	}))
	return file.String()
}

func TestResultsPage(t *testing.T) {
	n := startNode(t, rpc.Config{HTTP: "0"}, &oracle.Config{}, &solver.Config{})
	n.solve(numbers(40), &solverv1.Settings{Algorithm: testAlgorithm})
	n.put(numbers(50)[8:])
	code, body := n.fetch("POST", "/runs/run/name", "cluster=2&name=Seconds")
	same(t, cmp.Or(body, "naming"), code, http.StatusNoContent)
	same(t, "the name", n.result().GetClusters()[1].GetName(), "Seconds")

	_, live := n.fetch("GET", "/runs/run/", "")
	same(t, "the pages show the name", []bool{strings.Contains(live, "Seconds"), strings.Contains(n.export(), "Seconds")}, []bool{true, true})
	_, item := n.fetch("GET", "/runs/run/item?id=20", "")
	same(t, "an item's sheet names its labeler", strings.Contains(item, "tester"), true)
	code, _ = n.fetch("GET", "/runs/absent/", "")
	same(t, "an unknown run", code, http.StatusNotFound)
}
