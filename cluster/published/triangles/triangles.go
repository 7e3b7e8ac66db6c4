// Package triangles is Algorithms 6 to 16 of Huleihel, Mazumdar, Médard and Pal, "Same-Cluster Querying for
// Overlapping Clusters" (NeurIPS 2019): overlapping clusters from noisy yes/no answers.
//
// It asks every item against a sample of m items: m(m−1)/2 + m(n−m) questions. The more clusters two items share,
// the more sampled items say yes to both, so the count of these triangles gives the similarity matrix, which is then
// factorized. The four methods differ only in the counts that they expect.
package triangles

import (
	"cmp"
	"math"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/factor"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/simulate"
)

// New starts `triangles`, for the uniform ensemble and known flips (Algorithms 6 to 8).
func New(problem cluster.Problem) (cluster.Algorithm, error) {
	m := &method{name: "triangles", options: problem.Options}
	if err := cmp.Or(m.readSettings(), m.requireMemberships(), m.requireRates()); err != nil {
		return nil, err
	}
	return m.startUniform(problem, ComputeUniformSampleSize)
}

// NewIID starts `triangles-iid`, for the i.i.d. ensemble and known flips (Algorithms 9 to 13).
func NewIID(problem cluster.Problem) (cluster.Algorithm, error) {
	m := &method{name: "triangles-iid", options: problem.Options}
	var p float64
	if err := cmp.Or(m.readSettings(staged.Param{Name: "p", Value: &p, Max: 0.99}), m.requireRates()); err != nil {
		return nil, err
	}
	if p == 0 {
		return nil, staged.NewConfigError("triangles-iid needs the probability of each membership: give --param p=P")
	}
	m.model = newIIDModel(problem.Clusters, p, m.noise)
	return m.start(problem, ComputeIIDSampleSize(problem.Items, problem.Clusters, p, m.noise, m.epsilon)), nil
}

// NewBlind starts `triangles-blind`, for the uniform ensemble and unknown flips (Algorithm 14). Yes rates, if
// given, only size the sample.
func NewBlind(problem cluster.Problem) (cluster.Algorithm, error) {
	m := &method{name: "triangles-blind", options: problem.Options, isBlind: true}
	if err := cmp.Or(m.readSettings(), m.requireMemberships()); err != nil {
		return nil, err
	}
	return m.startUniform(problem, ComputeBlindSampleSize)
}

// NewDithered starts `triangles-dithered`, for the uniform ensemble and known dither (Algorithms 6, 15 and 16).
func NewDithered(problem cluster.Problem) (cluster.Algorithm, error) {
	m := &method{name: "triangles-dithered", options: problem.Options}
	var sigma float64
	if err := cmp.Or(m.readSettings(staged.Param{Name: "sigma", Value: &sigma, Max: 100}), m.requireMemberships()); err != nil {
		return nil, err
	}
	if sigma == 0 || problem.YesRates != nil {
		return nil, staged.NewConfigError("triangles-dithered needs the dither's standard deviation, and no --yes-rates: give --param sigma=S")
	}
	m.noise = simulate.Noise{Sigma: sigma}
	return m.startUniform(problem, ComputeUniformSampleSize)
}

func (m *method) readSettings(params ...staged.Param) error {
	if rates := m.options.YesRates; rates != nil {
		m.noise = simulate.YesRates(rates.Same, rates.Different)
	}
	return cmp.Or(
		staged.ReadParams(m.name, m.options, append(params, staged.NewEpsilonParam(&m.epsilon))...),
		staged.RequireClusters(m.name, m.options, factor.MaxClusters),
		staged.CheckRates(m.name, m.options.YesRates),
	)
}

func (m *method) requireMemberships() error {
	if m.membershipCount = staged.GetFixedMembershipCount(m.options); m.membershipCount == 0 {
		return staged.NewConfigError("%s needs every item in the same number of clusters: give --memberships N, or use triangles-iid", m.name)
	}
	return nil
}

func (m *method) requireRates() error {
	if m.options.YesRates == nil {
		return staged.NewConfigError("%s needs the labeler's noise: give --yes-rates SAME,DIFFERENT (1,0 for none), or use triangles-blind", m.name)
	}
	return nil
}

func (m *method) startUniform(problem cluster.Problem, computeSampleSize func(int, int, int, simulate.Noise, float64) float64) (cluster.Algorithm, error) {
	size := computeSampleSize(problem.Items, problem.Clusters, m.membershipCount, m.noise, m.epsilon)
	if math.IsInf(size, 1) || m.membershipCount == problem.Clusters {
		return nil, staged.NewConfigError("%s cannot tell overlaps apart with %d of %d clusters an item; it needs at least %d clusters, or use --algorithm adaptive",
			m.name, m.membershipCount, problem.Clusters, 3*m.membershipCount-1)
	}
	m.model = uniformModel(computeUniformRates(problem.Clusters, m.membershipCount, m.noise))
	return m.start(problem, size), nil
}

func (m *method) start(problem cluster.Problem, theoremSize float64) cluster.Algorithm {
	m.answers, m.sampleSize = staged.NewAnswerMatrix(problem), staged.ChooseSampleSize(problem, theoremSize)
	return staged.NewAlgorithm(m, m.answers, problem.Options)
}
