package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maximize climbs from x by L-BFGS with backtracking (Nocedal and Wright, 2006, algorithm 7.4), for at most
// evaluationCount evaluations. evaluate returns the objective and overwrites gradient. inverseCurvatures scales the
// first step, which gonum's L-BFGS has no way to be told.
func maximize(x, inverseCurvatures []float64, evaluationCount int, evaluate func(x, gradient []float64) float64) []float64 {
	const memory, maxStep, tolerance = 8, 1.5, 0.003
	type update struct{ step, change []float64 }
	var updates []update
	gradient := make([]float64, len(x))
	value := evaluate(x, gradient)
	for evaluationCount > 0 {
		direction, weights := slices.Clone(gradient), make([]float64, len(updates))
		for i, u := range slices.Backward(updates) {
			weights[i] = floats.Dot(u.step, direction) / floats.Dot(u.step, u.change)
			floats.AddScaled(direction, -weights[i], u.change)
		}
		floats.Mul(direction, inverseCurvatures)
		for i, u := range updates {
			floats.AddScaled(direction, weights[i]-floats.Dot(u.change, direction)/floats.Dot(u.step, u.change), u.step)
		}
		if floats.Dot(direction, gradient) < tolerance {
			break
		}
		next, nextGradient := make([]float64, len(x)), make([]float64, len(x))
		for scale := min(1, maxStep/floats.Norm(direction, math.Inf(1))); evaluationCount > 0; scale /= 3 {
			evaluationCount--
			if nextValue := evaluate(floats.AddScaledTo(next, x, scale, direction), nextGradient); nextValue > value {
				u := update{floats.ScaleTo(direction, scale, direction), floats.SubTo(gradient, gradient, nextGradient)}
				if floats.Dot(u.step, u.change) > 1e-9 {
					updates = append(updates[max(len(updates)+1-memory, 0):], u)
				}
				x, value, gradient = next, nextValue, nextGradient
				break
			}
			if scale < 1e-3 {
				return x
			}
		}
	}
	return x
}
