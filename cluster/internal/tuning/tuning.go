// Package tuning holds the solver's tuned constants.
package tuning

// Parameters is every constant that was set by experiment.
type Parameters struct {
	// Noise model

	// InitialErrorRate is both error rates before any answer.
	InitialErrorRate float64
	// PriorErrorCount and PriorCorrectCount are the pseudo-counts of each error rate's beta prior.
	PriorErrorCount, PriorCorrectCount float64
	// MaxFalsePositiveRate and MaxFalseNegativeRate bound the error rates, beyond which clusters cannot be identified.
	MaxFalsePositiveRate, MaxFalseNegativeRate float64
	// SlopeMean and SlopeDeviation are the normal prior of the slope of the yes logit in similarity.
	SlopeMean, SlopeDeviation float64
	// LabelerDeviation is the standard deviation of a labeler's effect on the yes logit.
	LabelerDeviation float64
	// NoisyLogOdds is the prior log-odds that the labeler errs at all.
	NoisyLogOdds float64
	// TypicalErrorRate is the error rate below which a fit counts toward a labeler that never errs.
	TypicalErrorRate float64
	// PriorSimilarCount is the pseudo-count of correct noes on highly similar pairs.
	PriorSimilarCount float64
	// MaxSimilarFalsePositiveRate bounds the false positive rate of highly similar pairs.
	MaxSimilarFalsePositiveRate float64
	// HighSimilarity is the centered similarity above which the false negative rate is shrunk.
	HighSimilarity float64
	// TypicalFalseNegativeRate is the rate toward which it is shrunk.
	TypicalFalseNegativeRate float64
	// FalseNegativePriorRatio and MaxFalseNegativePriorCount set the weight of that prior, as a ratio to the answers and as a count.
	FalseNegativePriorRatio, MaxFalseNegativePriorCount float64
	// MaxSimilarPriorCount bounds that weight if there are features, which separate confusable clusters by other means.
	MaxSimilarPriorCount float64
	// MaxHiddenErrorRatio bounds the false negative rate as a multiple of the rate that cycles have shown.
	MaxHiddenErrorRatio float64
	// MaxEffectShare bounds a pair effect between clusters, as a fraction of the gap between the two yes rates.
	MaxEffectShare float64
	// MaxInsideEffectShare and MaxInsideEffectShareWithoutFeatures bound the effect inside a cluster likewise.
	MaxInsideEffectShare, MaxInsideEffectShareWithoutFeatures float64
	// RobustEffectWeight is the weight of the uniform component in the effects' prior when blocks are scored.
	RobustEffectWeight float64
	// DifficultGuessRate is the fraction of a difficult item's answers that are coin tosses.
	DifficultGuessRate float64
	// MinDifficultLogRatio is the evidence, in nats, from which the model has difficult items.
	MinDifficultLogRatio float64
	// MaxDifficultShare bounds the fraction of difficult items.
	MaxDifficultShare float64
	// MinShareProbability is the least probability that a misplaced reference item shares a cluster with another item.
	MinShareProbability float64

	// Priors over clusters

	// LargeClusterSize is the size from which a cluster counts as large.
	LargeClusterSize int32
	// SizeBandwidth is the kernel's bandwidth in log size.
	SizeBandwidth float64
	// SizeSmoothingCount is the pseudo-count of the smooth density in the counts of the smallest sizes.
	SizeSmoothingCount float64
	// TailPower is how fast the power law's weight falls with the number of large clusters.
	TailPower float64
	// PriorPairRate is the prior rate at which singletons are duplicates.
	PriorPairRate float64
	// PriorSingletonCount is the pseudo-count of singletons.
	PriorSingletonCount float64
	// HiddenPriorShape is the shape of the gamma prior on the pairs among singletons.
	HiddenPriorShape float64
	// HiddenPairRate is the least prior number of pairs for each singleton, under a bound on the mean error.
	HiddenPairRate float64
	// PriorMatchCount is the pseudo-count of matches among singletons while no large cluster is known.
	PriorMatchCount float64
	// UnseenCardinalityCount and SearchUnseenCardinalityCount are the pseudo-counts of each set cardinality in the belief and the search.
	UnseenCardinalityCount, SearchUnseenCardinalityCount float64
	// PriorFallbackCount and PriorFeatureCount are the beta prior of the probability that an item's features say nothing.
	PriorFallbackCount, PriorFeatureCount float64
	// MinFeatureFactor is the least factor by which features scale a cluster's prior under overlap.
	MinFeatureFactor float64
	// MaxFeatureRepeatCount bounds how many members' dissimilarities count against a merge.
	MaxFeatureRepeatCount float64
	// MixingSmoothing is the pseudo-weight of neighbors in a block's mixing.
	MixingSmoothing float64
	// UnaskedPairDiscount lowers the likelihood of a partner without an answer when the softmax is fitted.
	UnaskedPairDiscount float64
	// PartnerFloor and PartnerAnswerCount are the limit of a singleton's least partner weight, and the answers that give half of it.
	PartnerFloor, PartnerAnswerCount float64

	// Inference

	// UnlistedOptionCount is how many clusters without an answer or a neighbor an item's conditional lists.
	UnlistedOptionCount int
	// MinNovelty is the partner weight below which a singleton is not listed.
	MinNovelty float64
	// MinPairProbability is the probability from which two singletons with a yes are assigned as a pair.
	MinPairProbability float64
	// SoftmaxIterationCount bounds the quasi-Newton steps of one update.
	SoftmaxIterationCount int
	// MinGuessProbability is the mean predicted yes rate from which a result cut short merges two unasked fragments.
	MinGuessProbability float64
	// MaxGuessAnswerRatio is the answers for each item from which no merge is guessed.
	MaxGuessAnswerRatio int
	// MaxTemperingLoss is how far the power of the posterior odds falls below 1 where mistakes follow the features.
	MaxTemperingLoss float64
	// MinMoveOdds is the odds against staying from which a block moves.
	MinMoveOdds float64
	// SpeculativeLogOdds is the log-odds from which a bisection by features is applied without answers of its own.
	SpeculativeLogOdds float64
	// MaxExhaustiveAnswerCount is the number of answers up to which the search tries every move.
	MaxExhaustiveAnswerCount int
	// MinGreedyErrorRate and MinSamplingErrorRate are the least error rates in the search's greedy and sampling passes.
	MinGreedyErrorRate, MinSamplingErrorRate float64
	// ParameterPenalty is the search's cost of a parameter, in nats.
	ParameterPenalty float64
	// BirthMargin and OverlapMargin are the gains, in nats, that a new cluster and a change to overlap need.
	BirthMargin, OverlapMargin float64
	// RareOverlapShare is the fraction of overlapping items below which their overlap must keep earning its margin.
	RareOverlapShare float64
	// SimilarityGainWeight is the fraction of the similarity slope's gain that overlap must also beat.
	SimilarityGainWeight float64
	// MaxDissimilarYesRate is the yes rate on dissimilar items above which confusion no longer explains structured yeses.
	MaxDissimilarYesRate float64
	// MinStructureLogRatio is the evidence, in nats, from which one structure or noise model replaces another.
	MinStructureLogRatio float64
	// UpdateGrowth and FinalUpdateGrowth are the growth of the placed items, and later of the answers, between updates.
	UpdateGrowth, FinalUpdateGrowth float64
	// MaxIdleUpdateCount bounds the updates without a new answer.
	MaxIdleUpdateCount int

	// Acquisition

	// ConfirmationProbability is the probability of the best set from which questions test it, rather than search.
	ConfirmationProbability float64
	// BreadthBonus is the relative worth of each cluster of a reference item during a search.
	BreadthBonus float64
	// FlattenPower evens out the alternatives when answers are decisive.
	FlattenPower float64
	// ReferenceWorth is the relative worth of an answer to the reference item.
	ReferenceWorth float64
	// BatchProbability is the reduction rate that one round of an item's questions should reach.
	BatchProbability float64
	// BatchDivergence is the evidence, in nats, after which an item has one more question in each round.
	BatchDivergence float64
	// BlockSaturation is the evidence, in nats, at which a further answer on a block has half its worth.
	BlockSaturation float64
	// WaveGrowth and MaxWaveShare bound a wave as a fraction of the placed items and of all items.
	WaveGrowth, MaxWaveShare float64
	// MinPlacementError and MaxPlacementError bound the error at which an item counts as placed.
	MinPlacementError, MaxPlacementError float64
	// MinPlacementGain is the gain at which an item counts as placed.
	MinPlacementGain float64
	// PlacementErrorFactor and PlacementGainFactor raise that error and gain to multiples of Options.MaxError.
	PlacementErrorFactor, PlacementGainFactor float64
	// PlacementBlockFactor is the multiple of those bounds that a block's gain needs during placement.
	PlacementBlockFactor float64
	// MaxBudgetError and BudgetGainFactor limit how far a short budget raises that error and gain.
	MaxBudgetError, BudgetGainFactor float64
	// PairedItemCount is how many of the first items are ordered beside their nearest neighbor.
	PairedItemCount int

	// Stopping

	// MinGain is the least gain that is worth a question if the stop rule is out of reach.
	MinGain float64
	// UselessErrorShare and MinGainWhileUseless are the fraction of wrong items above which a lower gain applies, and that gain.
	UselessErrorShare, MinGainWhileUseless float64
	// MinMarginGain is the least gain that is worth a question once the stop rule is met.
	MinMarginGain float64
	// MaxCostRatio is the multiple of the answers so far beyond which the stop rule is out of reach.
	MaxCostRatio float64
	// StallGrowth is the growth of the answers between two measurements of progress.
	StallGrowth float64
	// ThresholdStep is the factor by which the gain threshold falls in one round.
	ThresholdStep float64
	// ExactMargin, IndependentErrorMargin and MaxErrorMargin are the target's fraction of the bound: for an exact result, and for a
	// mean error under independent and under correlated errors.
	ExactMargin, IndependentErrorMargin, MaxErrorMargin float64

	// Diagnostics

	// AuditedItemCount and AuditInterval select the items that have a question however certain the prior is: the first, and every n-th.
	AuditedItemCount, AuditInterval int
	// AuditShare and MinAuditCount are the audits as a fraction of the answers, and those added at the end.
	AuditShare, MinAuditCount float64
	// FollowUpShare and MaxFollowUpShare are the fractions of the answers for follow-ups of weak and of strong residuals.
	FollowUpShare, MaxFollowUpShare float64
	// FollowUpOffspring is the number of false residuals that one residual's follow-ups may be expected to add.
	FollowUpOffspring float64
	// SingletonShare and NoisySingletonPairCount are the questions among singletons as a fraction of the answers, and those added under heavy noise.
	SingletonShare, NoisySingletonPairCount float64
	// FinalBatchFactor is the size of the last batch of singletons, as a multiple of the smallest visible cluster.
	FinalBatchFactor float64
	// SeedYesRate and SeedErrorRate are the yes rate and the sum of error rates from which a seed sample is asked.
	SeedYesRate, SeedErrorRate float64
	// SeedSize and WideSeedSize are the seed sample's sizes.
	SeedSize, WideSeedSize int

	// Sets

	// PriorAcceptance is the prior probability that a person accepts a wrong suggestion.
	PriorAcceptance float64
	// MaxDropRate bounds the rate at which an item is left out of its group.
	MaxDropRate float64
	// PriorSlipCount is the pseudo-count of wrong joins of each type.
	PriorSlipCount float64
	// NoisyRatePower is the power of the fitted rate in the prior mass of a labeler who errs that seldom.
	NoisyRatePower float64
	// DropsPerSplit is the prior ratio of dropped items to split groups.
	DropsPerSplit float64
	// TypicalAffinity is the affinity of the wrong group that resembles an item most.
	TypicalAffinity float64
	// MaxPersistence bounds the probability that a mistake is made again.
	MaxPersistence float64
	// PersistenceScale is the rate of systematic mistakes that gives half of that, if there are no slips.
	PersistenceScale float64
	// BlockCorrelation is the correlation of the evidence on two clusters, as a fraction of the persistence.
	BlockCorrelation float64
	// ReviewerErrorFactor is the prior ratio of the reviewer's error rates to the first labeler's.
	ReviewerErrorFactor float64
	// MinMultipleShare is the fraction of shown items in several groups from which clusters may overlap.
	MinMultipleShare float64
	// OverlapMergeOdds is the prior odds that two overlapping clusters that no showing has separated are one.
	OverlapMergeOdds float64
	// MaxNestedLogRatio bounds the evidence for such a merge from the members of one of the two.
	MaxNestedLogRatio float64
	// UntestedWeight is the power of the correction of a cluster's prior for the items that were not tested for it.
	UntestedWeight float64
	// PriorTestedCount is the pseudo-count of tested items in that correction.
	PriorTestedCount float64
	// ShowingReductionRate is the fraction of an item's error that a showing with the right clusters removes.
	ShowingReductionRate float64
	// UnnamedDecay is the factor by which each further unnamed cluster is less likely to be present.
	UnnamedDecay float64
	// SureClusterShare is the relative worth of listing a cluster that an item certainly has.
	SureClusterShare float64
	// MinMemberDemand is the least sum of shares for which a member stands in for an unnamed cluster.
	MinMemberDemand float64
	// SubjectValue is the worth of adding a subject to a question that has nothing for it yet.
	SubjectValue float64
	// NameThreshold scales the share that a name needs to be listed.
	NameThreshold float64
	// NameRiskFactor scales the unnoticed error from which a name is listed regardless.
	NameRiskFactor float64
	// MaxLargeSetErrorRate is the fraction of misplaced items above which smaller sets are tried.
	MaxLargeSetErrorRate float64
	// MaxSuggestionError is the error probability up to which an item is shown in its most probable clusters.
	MaxSuggestionError float64
	// UnsortedShare is the fraction of the other items that are shown unsorted.
	UnsortedShare float64
	// NewGroupWeight is the prior weight of an unnamed group's being a new cluster, against 1 for each known one, in the first showing.
	NewGroupWeight float64
	// SetFillShare is the typical fraction of a set that is filled.
	SetFillShare float64
	// UnshownErrorFactor scales the error up to which a noisy labeler is not shown an item that the prior puts in a cluster.
	UnshownErrorFactor float64
	// SetTemperingWeight is the fraction of that for a noisy labeler of sets.
	SetTemperingWeight float64
	// SetWaveGrowth bounds a wave of sets as a fraction of the placed items.
	SetWaveGrowth float64
	// SetPlacementError is the error at which an item counts as placed, unless the stop rule allows more.
	SetPlacementError float64
	// SetThresholdStep is ThresholdStep for sets.
	SetThresholdStep float64
	// SetAuditShare is the fraction of the placed items that are shown again at random, up to a few square roots of their number.
	SetAuditShare float64
	// MaxSlipRatio bounds the ratio of wrong joins to drops.
	MaxSlipRatio float64
	// MaxSlipRate bounds the rate of wrong joins, beyond which any group could pass as slips of singletons.
	MaxSlipRate float64
	// MinTestableMergeOdds is the odds from which two clusters merge while sets can still be asked.
	MinTestableMergeOdds float64
	// FragmentOpportunityShare is the fraction of a name's earlier showings that count as occasions for a split group.
	FragmentOpportunityShare float64
	// MaxBlockDesignEffect is the correlation times the tested items from which a merge is tested no further.
	MaxBlockDesignEffect float64
	// FragmentationScale is the rate of split groups at which a labeler without slips is half strict.
	FragmentationScale float64
	// StrictSplitRate is what a strict labeler adds to the rate of split groups beside a fragment.
	StrictSplitRate float64
	// StrictDropRate is what a strict labeler adds to the drop rate of a fragment's items.
	StrictDropRate float64

	// Review

	// PriorReviewCount is the pseudo-count of correct answers in the prior of the reviewer's error rates.
	PriorReviewCount float64
	// ReviewYield is the error that the first labeler leaves for each question of the review budget.
	ReviewYield float64
	// ReviewMargin is the target's fraction of the bound during the review.
	ReviewMargin float64
	// MinReviewGain is the least gain that is worth a question to the reviewer once the stop rule is met.
	MinReviewGain float64
	// ReviewAuditShare is the audit's fraction of the review budget.
	ReviewAuditShare float64
	// MaxReviewAuditCount bounds the items of that audit.
	MaxReviewAuditCount int
	// UnlinkedReviewFactor scales the gain of a review that no yes of the first labeler has suggested.
	UnlinkedReviewFactor float64
	// MinGainBeforeReview is MinGain for the first labeler if there is a reviewer.
	MinGainBeforeReview float64
	// SetAuditFactor multiplies the audit's share and bound if the reviewer gets sets.
	SetAuditFactor int
	// MinNameShare is the share of the best name's items that another name needs to stand for the cluster, with a labeler who rarely splits clusters.
	MinNameShare float64
	// UntestedTemperingWeight is the share of MaxTemperingLoss that applies to sets under overlap.
	UntestedTemperingWeight float64
	// MinFeatureGain is the FeatureGain from which the members of a hidden cluster are taken to be neighbors.
	MinFeatureGain float64
	// BatchedWaveShare is the least fraction of the items in a wave, if rounds are slow.
	BatchedWaveShare float64
	// BatchedRoundShare is the number of questions an item that a slow round is filled up to.
	BatchedRoundShare float64
	// BatchedGainFactor scales the final gain threshold for the questions that fill a slow round.
	BatchedGainFactor float64
	// BothNamesRate is the probability that a labeler uses both of two listed names of one cluster in one answer.
	BothNamesRate float64
}

// Default is read by the solver's packages. Only tests change it.
var Default = Parameters{
	// Noise model
	InitialErrorRate: 0.03,
	PriorErrorCount:  0.5, PriorCorrectCount: 12,
	MaxFalsePositiveRate: 0.6, MaxFalseNegativeRate: 0.42,
	SlopeMean: 1, SlopeDeviation: 3,
	LabelerDeviation:            0.8,
	NoisyLogOdds:                1,
	TypicalErrorRate:            0.05,
	PriorSimilarCount:           30,
	MaxSimilarFalsePositiveRate: 0.45,
	HighSimilarity:              0.25,
	TypicalFalseNegativeRate:    0.12,
	FalseNegativePriorRatio:     3, MaxFalseNegativePriorCount: 4000,
	MaxSimilarPriorCount: 60,
	MaxHiddenErrorRatio:  2,
	MaxEffectShare:       0.55,
	MaxInsideEffectShare: 0.6, MaxInsideEffectShareWithoutFeatures: 0.15,
	RobustEffectWeight:   0.02,
	DifficultGuessRate:   0.65,
	MinDifficultLogRatio: 8,
	MaxDifficultShare:    0.15,
	MinShareProbability:  0.05,

	// Priors over clusters
	LargeClusterSize:       6,
	SizeBandwidth:          0.45,
	SizeSmoothingCount:     3,
	TailPower:              2,
	PriorPairRate:          0.15,
	PriorSingletonCount:    0.5,
	HiddenPriorShape:       0.7,
	HiddenPairRate:         0.15,
	PriorMatchCount:        1,
	UnseenCardinalityCount: 0.08, SearchUnseenCardinalityCount: 0.3,
	PriorFallbackCount: 0.4, PriorFeatureCount: 8,
	MinFeatureFactor:      0.02,
	MaxFeatureRepeatCount: 3,
	MixingSmoothing:       0.3,
	UnaskedPairDiscount:   0.08,
	PartnerFloor:          0.1, PartnerAnswerCount: 6,

	// Inference
	UnlistedOptionCount:      16,
	MinNovelty:               0.001,
	MinPairProbability:       0.02,
	SoftmaxIterationCount:    14,
	MinGuessProbability:      0.5,
	MaxGuessAnswerRatio:      2,
	MaxTemperingLoss:         0.25,
	MinMoveOdds:              2,
	SpeculativeLogOdds:       2,
	MaxExhaustiveAnswerCount: 6000,
	MinGreedyErrorRate:       0.0005, MinSamplingErrorRate: 0.01,
	ParameterPenalty: 2,
	BirthMargin:      5, OverlapMargin: 6,
	RareOverlapShare:     0.1,
	SimilarityGainWeight: 0.5,
	MaxDissimilarYesRate: 0.05,
	MinStructureLogRatio: 6,
	UpdateGrowth:         1.3, FinalUpdateGrowth: 1.15,
	MaxIdleUpdateCount: 10,

	// Acquisition
	ConfirmationProbability: 0.75,
	BreadthBonus:            0.05,
	FlattenPower:            0.7,
	ReferenceWorth:          0.5,
	BatchProbability:        0.08,
	BatchDivergence:         24,
	BlockSaturation:         20,
	WaveGrowth:              0.3, MaxWaveShare: 0.1,
	MinPlacementError: 0.002, MaxPlacementError: 0.03,
	MinPlacementGain:     0.004,
	PlacementErrorFactor: 2, PlacementGainFactor: 0.5,
	PlacementBlockFactor: 2,
	MaxBudgetError:       0.6, BudgetGainFactor: 0.2,
	PairedItemCount: 64,

	// Stopping
	MinGain:           0.005,
	UselessErrorShare: 0.2, MinGainWhileUseless: 3e-4,
	MinMarginGain: 0.04,
	MaxCostRatio:  3,
	StallGrowth:   1.4,
	ThresholdStep: 1.6,
	ExactMargin:   0.8, IndependentErrorMargin: 0.92, MaxErrorMargin: 0.7,

	// Diagnostics
	AuditedItemCount: 32, AuditInterval: 40,
	AuditShare: 0.025, MinAuditCount: 12,
	FollowUpShare: 0.02, MaxFollowUpShare: 0.15,
	FollowUpOffspring: 0.12,
	SingletonShare:    0.04, NoisySingletonPairCount: 250,
	FinalBatchFactor: 8,
	SeedYesRate:      0.17, SeedErrorRate: 0.06,
	SeedSize: 26, WideSeedSize: 56,

	// Sets
	PriorAcceptance:          0.1,
	MaxDropRate:              0.4,
	PriorSlipCount:           1,
	NoisyRatePower:           1.3,
	DropsPerSplit:            3,
	TypicalAffinity:          0.3,
	MaxPersistence:           0.7,
	PersistenceScale:         0.01,
	BlockCorrelation:         0.15,
	ReviewerErrorFactor:      0.2,
	MinMultipleShare:         0.005,
	OverlapMergeOdds:         0.05,
	MaxNestedLogRatio:        4.5,
	UntestedWeight:           1,
	PriorTestedCount:         20,
	ShowingReductionRate:     0.85,
	UnnamedDecay:             0.6,
	SureClusterShare:         0.1,
	MinMemberDemand:          0.3,
	SubjectValue:             0.15,
	NameThreshold:            1,
	NameRiskFactor:           1,
	MaxLargeSetErrorRate:     0.2,
	MaxSuggestionError:       0.7,
	UnsortedShare:            0.06,
	NewGroupWeight:           1,
	SetFillShare:             0.8,
	UnshownErrorFactor:       0.06,
	SetTemperingWeight:       1.2,
	SetWaveGrowth:            1,
	SetPlacementError:        0.1,
	SetThresholdStep:         8,
	SetAuditShare:            0.1,
	MaxSlipRatio:             2,
	MaxSlipRate:              0.15,
	MinTestableMergeOdds:     15,
	FragmentOpportunityShare: 0.5,
	MaxBlockDesignEffect:     2,
	FragmentationScale:       0.01,
	StrictSplitRate:          0.1,
	StrictDropRate:           0.45,

	// Review
	PriorReviewCount:        200,
	ReviewYield:             0.15,
	ReviewMargin:            0.3,
	MinReviewGain:           0.01,
	ReviewAuditShare:        0.1,
	MaxReviewAuditCount:     40,
	UnlinkedReviewFactor:    0.15,
	MinGainBeforeReview:     0.04,
	SetAuditFactor:          3,
	MinNameShare:            0.3,
	UntestedTemperingWeight: 0.4,
	MinFeatureGain:          0.1,
	BatchedWaveShare:        0.25,
	BatchedRoundShare:       1,
	BatchedGainFactor:       0.25,
	BothNamesRate:           0.5,
}
