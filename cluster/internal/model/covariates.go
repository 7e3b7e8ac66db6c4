package model

// The indices of Covariates. Staying a singleton has all of them 0.
const (
	// covariateMembership is 1 for each cluster.
	covariateMembership = iota
	// covariateLogRarity is the log of the number of items over the cluster's size.
	covariateLogRarity
	covariateSingleton
	covariatePair
	// CovariateAnswered and CovariateLogUnanswered describe which pairs with the cluster's members have answers. They
	// are evidence only when someone else chose the pairs.
	CovariateAnswered
	CovariateLogUnanswered
	covariateNoNeighbor
	covariateNearest
	covariateTopThree
	covariateLogRank
	covariateVote
	covariateMutual
	covariateGap
	covariateIdentical
	covariateCentroid
	covariateKeyword
	covariateLogTermPrecision
	// CovariateCount is the number of covariates.
	CovariateCount
)

// weightPriors is the prior of Softmax.Weights. The features' covariates are near 0 for the cluster of a typical
// nearest neighbor and negative for others, so that sharper weights take probability from the dissimilar clusters, which
// are seldom asked.
var weightPriors = [CovariateCount]weightPrior{
	covariateMembership:       {0, 2, 2},
	covariateLogRarity:        {0.8, 0.5, 0.2},
	covariateSingleton:        {0, 3, 1},
	covariatePair:             {0, 1.5, 0.5},
	CovariateAnswered:         {0, 0.5, 3},
	CovariateLogUnanswered:    {0, 2, 0.3},
	covariateNoNeighbor:       {-0.5, 2, 0.4},
	covariateNearest:          {0.7, 0.4, 2},
	covariateTopThree:         {0.2, 0.3, 1.5},
	covariateLogRank:          {-0.8, 1, 0.3},
	covariateVote:             {0.5, 0.4, 2},
	covariateMutual:           {0.7, 0.4, 2},
	covariateGap:              {0.5, 0.3, 1.5},
	covariateIdentical:        {2, 1.5, 2},
	covariateCentroid:         {0.5, 0.3, 1.5},
	covariateKeyword:          {0.3, 0.3, 1.5},
	covariateLogTermPrecision: {0.3, 0.3, 1.5},
}

// weightPrior is a normal distribution with one deviation below its mode and another above. The narrow side keeps a
// weight from taking the wrong sign, which collinear covariates would otherwise allow.
type weightPrior struct{ mode, lowerDeviation, upperDeviation float64 }

// NewSoftmax returns the softmax before any answer.
func NewSoftmax() Softmax {
	s := Softmax{FallbackWeight: tuned.PriorFallbackCount / (tuned.PriorFallbackCount + tuned.PriorFeatureCount)}
	for i, prior := range weightPriors {
		s.Weights[i] = float32(prior.mode)
	}
	return s
}

// SetSize sets the covariates that correct the size distribution, for a cluster of size other items.
func (x *Covariates) SetSize(size int32) {
	x[covariateMembership] = 1
	switch size {
	case 1:
		x[covariateSingleton] = 1
	case 2:
		x[covariatePair] = 1
	}
}

// SetFeatures sets the covariates that come from the items' features. logRarity is the log of the number of items over
// the cluster's size, and bestMargin is FeatureBuffer.BestMargin.
func (x *Covariates) SetFeatures(f *ClusterFeatures, logRarity, bestMargin float32) {
	const logMinFarRank = 3.9
	x[covariateLogRarity], x[covariateLogRank] = logRarity-1, f.logRank
	if f.neighborCount == 0 {
		x[covariateNoNeighbor], x[covariateLogRank] = 1, max(logRarity-0.7, logMinFarRank)
	}
	x[covariateGap] = f.nearest - bestMargin
	x[covariateNearest], x[covariateTopThree], x[covariateVote] = f.nearest-1, f.topThree-0.33, f.vote-0.2
	x[covariateMutual], x[covariateIdentical], x[covariateCentroid] = f.mutual-1, f.identical, f.centroid
	if f.keyword > 0 {
		x[covariateKeyword], x[covariateLogTermPrecision] = 4*f.keyword, log32(1+100*f.termPrecision)
	}
}

// AddScaled adds scale times other.
func (x *Covariates) AddScaled(other *Covariates, scale float32) {
	for i := range x {
		x[i] += scale * other[i]
	}
}

// SetPairProbability treats a pair as two singletons to the extent that it is improbable.
func (x *Covariates) SetPairProbability(probability float64) {
	x[covariateSingleton], x[covariatePair] = float32(1-probability), float32(probability)
}
