package triangles

import "math"

// minSeparation is how many standard deviations must lie between two neighboring groups. Halving one Gaussian gives 2.7.
const minSeparation = 4

// moments are the number, sum and sum of squares of some counts.
type moments struct{ n, sum, squares float64 }

func (m moments) subtract(other moments) moments {
	return moments{m.n - other.n, m.sum - other.sum, m.squares - other.squares}
}

func (m moments) computeMean() float64 { return m.sum / m.n }

// computeScatter returns the sum of squared distances from the mean. It is infinite for no counts, so that no group is empty.
func (m moments) computeScatter() float64 {
	if m.n == 0 {
		return math.Inf(1)
	}
	return max(0, m.squares-m.sum*m.sum/m.n)
}

// splitCounts is step 3 of Algorithm 14. It splits a histogram into the groups with the least scatter, by dynamic
// programming, and returns their means in ascending order. It fails if they are not separated by minSeparation.
func splitCounts(histogram []float64, groupCount int) (means []float64, ok bool) {
	prefixes := []moments{{}}
	for count, pairs := range histogram {
		if m, c := prefixes[len(prefixes)-1], float64(count); pairs > 0 {
			prefixes = append(prefixes, moments{m.n + pairs, m.sum + pairs*c, m.squares + pairs*c*c})
		}
	}
	if len(prefixes) <= groupCount {
		return nil, false
	}
	// minScatter[end] is the least scatter of the values before end, in the groups so far, and starts[g][end] is where
	// group g then starts.
	minScatter, starts := make([]float64, len(prefixes)), make([][]int, groupCount)
	for end := 1; end < len(minScatter); end++ {
		minScatter[end] = math.Inf(1)
	}
	for g := range starts {
		starts[g] = make([]int, len(prefixes))
		for end := len(prefixes) - 1; end >= 0; end-- {
			minScatter[end] = math.Inf(1)
			for start := range end {
				if total := minScatter[start] + prefixes[end].subtract(prefixes[start]).computeScatter(); total < minScatter[end] {
					minScatter[end], starts[g][end] = total, start
				}
			}
		}
	}
	means = make([]float64, groupCount)
	var upperGroup moments
	for g, end := groupCount-1, len(prefixes)-1; g >= 0; g, end = g-1, starts[g][end] {
		group := prefixes[end].subtract(prefixes[starts[g][end]])
		means[g] = group.computeMean()
		if g < groupCount-1 && upperGroup.computeMean()-group.computeMean() < minSeparation*(computeDeviation(upperGroup)+computeDeviation(group))/2 {
			return nil, false
		}
		upperGroup = group
	}
	return means, true
}

func computeDeviation(m moments) float64 { return math.Sqrt(m.computeScatter() / m.n) }
