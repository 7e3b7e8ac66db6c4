// Package combinatorics counts pairs and subsets.
package combinatorics

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// CountPairs returns the number of unordered pairs of n items.
func CountPairs(n int) int64 { return int64(n) * int64(n-1) / 2 }

// Binomial returns the binomial coefficient of n and k, which is 0 if k is not in [0, n].
func Binomial(n, k int) float64 {
	if k < 0 || k > n {
		return 0
	}
	return math.Round(combin.GeneralizedBinomial(float64(n), float64(k)))
}
