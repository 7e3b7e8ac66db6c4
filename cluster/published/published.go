// Package published is the parent of the algorithms from the literature, which have a package each.
// Each one's New functions are a [github.com/akin/akin/cluster.Factory].
package published

// DefaultEpsilon is the default exponent ε of the sample size theorems, whose failure probability on n items is n^-ε.
const DefaultEpsilon = 1
