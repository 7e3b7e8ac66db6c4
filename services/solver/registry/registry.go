// Package registry names the algorithms. A new one needs a line here, and the suite in this folder then tests it.
package registry

import (
	"cmp"
	"strings"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/cliques"
	"github.com/akin/akin/cluster/published/convex"
	"github.com/akin/akin/cluster/published/direct"
	"github.com/akin/akin/cluster/published/disjoint"
	"github.com/akin/akin/cluster/published/triangles"
	"github.com/akin/akin/internal/rpc"
)

// Default is the algorithm used when none is named.
const Default = "adaptive"

// Entry is a named algorithm.
type Entry struct {
	Name string
	New  cluster.Factory
	// Features says that it reads Problem.Features, which are not built for the others.
	Features bool
	// IsMixed says that New returns a cluster.MixedAlgorithm. The others take only pairs, from one labeler.
	IsMixed bool
}

var entries = []Entry{
	{Name: Default, New: cluster.NewAlgorithm, Features: true, IsMixed: true},
	{Name: "disjoint", New: disjoint.New},
	{Name: "direct", New: direct.New},
	{Name: "triangles", New: triangles.New},
	{Name: "triangles-iid", New: triangles.NewIID},
	{Name: "triangles-blind", New: triangles.NewBlind},
	{Name: "triangles-dithered", New: triangles.NewDithered},
	{Name: "cliques", New: cliques.New},
	{Name: "convex", New: convex.New},
	{Name: "peel", New: convex.NewPeel},
	{Name: "peel-active", New: convex.NewPeelActive},
}

// Names lists the algorithms, the default first.
func Names() []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name
	}
	return names
}

// Find returns the named algorithm, or the default for an empty name.
func Find(name string) (Entry, error) {
	name = cmp.Or(name, Default)
	for _, entry := range entries {
		if entry.Name == name {
			return entry, nil
		}
	}
	return Entry{}, rpc.Invalid("there is no algorithm %q: choose from %s", name, strings.Join(Names(), ", "))
}
