package staged

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published"
)

// NewConfigError formats a *cluster.ConfigError.
func NewConfigError(format string, args ...any) error {
	return &cluster.ConfigError{Message: fmt.Sprintf(format, args...)}
}

// Param is a positive number that a method takes from Options.Params.
type Param struct {
	Name string
	// Value holds the default until ReadParams finds another. A default of 0 means "not given".
	Value *float64
	// Max is the largest value allowed.
	Max float64
}

// NewEpsilonParam returns the theorems' ε: their samples fail with probability n^−ε. It sets the default.
func NewEpsilonParam(value *float64) Param {
	*value = published.DefaultEpsilon
	return Param{"epsilon", value, 10}
}

// ReadParams sets the method's parameters, and rejects any other.
func ReadParams(method string, options cluster.Options, params ...Param) error {
	for _, name := range slices.Sorted(maps.Keys(options.Params)) {
		index := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if index < 0 {
			var names []string
			for _, p := range params {
				names = append(names, p.Name)
			}
			return NewConfigError("%s has no parameter %q; it takes %s", method, name, strings.Join(names, ", "))
		}
		value, err := strconv.ParseFloat(options.Params[name], 64)
		if err != nil || !(value > 0 && value <= params[index].Max) {
			return NewConfigError("%s needs --param %s above 0 and at most %g, not %q", method, name, params[index].Max, options.Params[name])
		}
		*params[index].Value = value
	}
	return nil
}

// ChooseSampleSize returns --sample if given, or else a theorem's size. It is at least 2 and at most the number of items.
func ChooseSampleSize(problem cluster.Problem, theoremSize float64) int {
	size := cmp.Or(float64(problem.Sample), math.Ceil(theoremSize))
	return int(min(max(size, 2), float64(problem.Items)))
}

// RejectNoise returns an error if options.YesRates has noise.
func RejectNoise(method string, options cluster.Options) error {
	if rates := options.YesRates; rates != nil && *rates != (cluster.YesRates{Same: 1}) {
		return NewConfigError("%s needs answers with no errors, but --yes-rates is %g,%g; try --algorithm adaptive", method, rates.Same, rates.Different)
	}
	return nil
}

// RejectOverlap returns an error if options.MaxMemberships allows overlap.
func RejectOverlap(method string, options cluster.Options) error {
	if options.MaxMemberships > 1 {
		return NewConfigError("%s needs disjoint clusters, but --memberships allows %d an item; try --algorithm adaptive", method, options.MaxMemberships)
	}
	return nil
}

// CheckRates rejects yes rates that are out of range or uninformative.
func CheckRates(method string, rates *cluster.YesRates) error {
	if rates != nil && !(0 <= rates.Different && rates.Different < rates.Same && rates.Same <= 1) {
		return NewConfigError("%s needs --yes-rates SAME,DIFFERENT between 0 and 1 with SAME the larger, not %g,%g", method, rates.Same, rates.Different)
	}
	return nil
}

// ComputeResolution returns the size of a cluster that a sample misses with probability 1/n or less.
func ComputeResolution(itemCount, sampleSize int) int {
	if sampleSize >= itemCount {
		return 2
	}
	n := float64(itemCount)
	return int(math.Ceil(min(n, n*math.Log(n)/float64(sampleSize))))
}

// GetFixedMembershipCount returns the number of clusters that the options give every item, or 0.
func GetFixedMembershipCount(options cluster.Options) int {
	if options.MinMemberships == options.MaxMemberships {
		return options.MaxMemberships
	}
	return 0
}

// RequireClusters returns an error unless options.Clusters is from 1 to maxClusters and allows options.MinMemberships.
func RequireClusters(method string, options cluster.Options, maxClusters int) error {
	switch {
	case options.Clusters < 1:
		return NewConfigError("%s needs the number of clusters: give --clusters K", method)
	case options.Clusters > maxClusters:
		return NewConfigError("%s takes at most %d clusters, not %d; use --algorithm adaptive", method, maxClusters, options.Clusters)
	case options.MinMemberships > options.Clusters:
		return NewConfigError("%s cannot put an item in %d of %d clusters; check --memberships and --clusters", method, options.MinMemberships, options.Clusters)
	}
	return nil
}
