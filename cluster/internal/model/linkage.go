package model

import "math"

// LinkageSample is an answer on two items with their cosine similarity.
type LinkageSample struct {
	Similarity float64
	IsYes      bool
}

// Linkage is the yes rate as a logistic function of the cosine similarity.
type Linkage struct{ intercept, slope float64 }

// centerLinkage is the similarity at which the intercept applies.
const centerLinkage = 0.6

// FitLinkage returns the posterior mode under weak normal priors.
func FitLinkage(samples []LinkageSample) Linkage {
	const evaluationCount = 60
	modes, deviations := []float64{-1, 10}, []float64{3, 8}
	scale := 4 / float64(len(samples)+4)
	x := maximize(modes, []float64{scale, 25 * scale}, evaluationCount, func(x, gradient []float64) (logPosterior float64) {
		for i := range x {
			z := (x[i] - modes[i]) / deviations[i]
			logPosterior, gradient[i] = logPosterior-z*z/2, -z/deviations[i]
		}
		for _, sample := range samples {
			rate := Clamp(Linkage{x[0], x[1]}.Predict(sample.Similarity), minErrorRate, 1-minErrorRate)
			residual := -rate
			if sample.IsYes {
				residual++
			}
			logPosterior += math.Log(1 - math.Abs(residual))
			gradient[0], gradient[1] = gradient[0]+residual, gradient[1]+residual*(sample.Similarity-centerLinkage)
		}
		return logPosterior
	})
	return Linkage{x[0], x[1]}
}

// Predict returns the yes rate at a similarity.
func (l Linkage) Predict(similarity float64) float64 {
	return Sigmoid(l.intercept + l.slope*(similarity-centerLinkage))
}
