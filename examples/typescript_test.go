//go:build e2e

package examples

import (
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
)

func TestTypeScriptClient(t *testing.T) {
	akintest.StartProgram(t, "typescript", nil, "npm", "ci", "--ignore-scripts", "--no-audit").Expect(0)
	akintest.StartProgram(t, "typescript", nil, "npm", "run", "check").Expect(0)
	address := akintest.Start(t, t.TempDir(), nil, "serve", "--listen=127.0.0.1:0", "--http=").Await(`grpc=(\S+) `)
	clusters := map[string][]string{}
	for line := range strings.Lines(akintest.StartProgram(t, ".", nil, "node", "typescript/client.ts", address).Expect(0).Stdout()) {
		words := strings.Fields(line)
		clusters[words[0]] = words[1:]
	}
	expectPrimes(t, clusters)
}
