package grid

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
)

// GeneratedData starts the name of a generated data set. Its settings follow, each as "&NAME=VALUE".
const GeneratedData = "generated"

// Facet is one setting of a cell, in the words of an experiment file. A bare word has no name.
type Facet struct{ Name, Value string }

// Facets describe a cell or a part of it.
type Facets []Facet

// Description is all that tells one cell from another.
type Description struct {
	// Instance covers the truth and the labeler, and Method the algorithm and its settings.
	Instance, Method Facets
}

// Describe lists a cell's settings.
func Describe(cell *benchv1.Cell) Description {
	return Description{describeInstance(cell.GetSetup()), describeMethod(cell)}
}

func describeInstance(setup *benchv1.Setup) Facets {
	var facets Facets
	switch model := setup.GetTruth().GetModel().(type) {
	case *benchv1.Truth_Uniform:
		facets.add("", "uniform")
		facets.add("items", model.Uniform.GetItems())
		facets.add("clusters", model.Uniform.GetClusters())
		facets.add("memberships", model.Uniform.GetMemberships())
	case *benchv1.Truth_Iid:
		facets.add("", "iid")
		facets.add("items", model.Iid.GetItems())
		facets.add("clusters", model.Iid.GetClusters())
		facets.add("p", model.Iid.GetP())
	case *benchv1.Truth_Planted:
		facets.add("planted", strings.ReplaceAll(strings.Trim(fmt.Sprint(model.Planted.GetSizes()), "[]"), " ", "+"))
	case *benchv1.Truth_Data:
		if strings.HasPrefix(model.Data, GeneratedData+"&") {
			facets.addSettings(model.Data)
		} else {
			facets.add("data", model.Data)
		}
	}
	facets.addSettings(cmp.Or(setup.GetLabeler(), "flip=0"))
	return facets
}

// addSettings adds a facet for each of the "&"-separated words and NAME=VALUE settings in query.
func (f *Facets) addSettings(query string) {
	for part := range strings.SplitSeq(query, "&") {
		if name, value, ok := strings.Cut(part, "="); ok {
			*f = append(*f, Facet{name, value})
		} else {
			f.add("", part)
		}
	}
}

func describeMethod(cell *benchv1.Cell) Facets {
	settings := cell.GetSetup().GetSettings()
	var facets Facets
	facets.add("", cmp.Or(cell.GetLabel(), Algorithm(cell.GetSetup())))
	facets.add("sample", settings.GetSample())
	facets.add("kappa", settings.GetKappa())
	facets.add("budget", cell.GetSetup().GetBudget())
	facets.add("set-size", settings.GetSetSize())
	if reviewer := cell.GetSetup().GetReviewer(); reviewer != "" {
		facets.add("reviewer", reviewer)
	}
	facets.add("review-budget", cell.GetSetup().GetReviewBudget())
	facets.add("confidence", settings.GetConfidence())
	facets.add("max-error", settings.GetMaxError())
	facets.add("min-cluster", settings.GetMinCluster())
	facets.add("repeats", settings.GetRepeats())
	facets.add("given-clusters", settings.GetClusters())
	facets.add("min-memberships", settings.GetMinMemberships())
	facets.add("max-memberships", settings.GetMaxMemberships())
	if settings.GetNoFeatures() {
		facets.add("", "no features")
	}
	for _, name := range slices.Sorted(maps.Keys(settings.GetParams())) {
		facets.add(name, settings.GetParams()[name])
	}
	if search := cell.GetSearch(); search != nil {
		facets.add("", "smallest "+search.GetOver())
	}
	return facets
}

// add leaves out a setting that was not given.
func (f *Facets) add(name string, value any) {
	if text := fmt.Sprint(value); text != "0" {
		*f = append(*f, Facet{name, text})
	}
}

func (f Facets) String() string {
	parts := make([]string, len(f))
	for i, facet := range f {
		parts[i] = strings.TrimPrefix(facet.Name+"="+facet.Value, "=")
	}
	return strings.Join(parts, ", ")
}

// Without leaves out the setting of this name.
func (f Facets) Without(name string) Facets {
	return slices.DeleteFunc(slices.Clone(f), func(facet Facet) bool { return facet.Name == name })
}

// All lists the instance's settings and then the method's.
func (d Description) All() Facets { return slices.Concat(d.Instance, d.Method) }

// Number returns the setting of this name, if there is one and it is a number.
func (d Description) Number(name string) (float64, bool) {
	for _, facet := range d.All() {
		if facet.Name == name && name != "" {
			number, err := strconv.ParseFloat(facet.Value, 64)
			return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
		}
	}
	return 0, false
}
