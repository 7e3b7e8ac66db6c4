package diagnostics

import (
	"math"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// DriftMonitor notices a labeler who stops telling clusters apart. Such a labeler's noes look like new singletons, and
// its yeses like a larger cluster, so only the control pairs can show the change.
type DriftMonitor struct {
	// DiscardedCount is the number of answers that were discarded.
	DiscardedCount int
	// Failure says why more answers from this session's labeler would be useless, or is empty.
	Failure string

	belief *inference.Belief
	// recent holds the latest answers in order. Each one is the last link of its two items when those after it are removed.
	recent []recordedAnswer
	// sessionCount counts the answers since StartSession.
	sessionCount, sessionUnsureCount int
}

// recordedAnswer is an answer with the side that the model predicted for it: 1 for a shared cluster, 0 for none,
// state.None if it is no control, or unpredicted if it came before the model.
type recordedAnswer struct {
	answer.Answer
	side int8
}

const unpredicted = 2

const maxRecentCount = 1 << 16

// NewDriftMonitor returns a monitor of b's answers.
func NewDriftMonitor(b *inference.Belief) *DriftMonitor { return &DriftMonitor{belief: b} }

// Record must be given every answer that the belief is given. isNew means that the belief does not reflect them yet:
// once it does, a changed labeler has made the items uncertain.
func (m *DriftMonitor) Record(answers []answer.Answer, isNew bool) {
	for _, a := range answers {
		if len(m.recent) == 2*maxRecentCount {
			m.recent = append(m.recent[:0], m.recent[maxRecentCount:]...)
		}
		if m.sessionUnsureCount += toIndex(a.Verdict == answer.Unsure); a.A != a.B {
			recorded := recordedAnswer{a, unpredicted}
			if isNew {
				recorded.side = m.predictSide(a)
			}
			m.recent = append(m.recent, recorded)
		}
	}
	m.sessionCount += len(answers)
}

// StartSession gives a labeler that had failed another chance.
func (m *DriftMonitor) StartSession() { m.sessionCount, m.sessionUnsureCount, m.Failure = 0, 0, "" }

// segment is a run of one labeler's control answers on one side, and its log-likelihood ratio for a change.
type segment struct {
	// start is the index in recent after the last correct control answer before it.
	start    int
	logRatio float64
	earlier  model.BinomialCount
	own      model.BinomialCount
}

// Check discards the answers of any stretch in which a labeler got most control pairs wrong.
// It is a CUSUM test against the labeler's own earlier error rate.
func (m *DriftMonitor) Check() {
	const changedErrorRate, minLogRatio, minSessionCount = 0.8, 18, 20
	const minUnsureCount, maxUnsureShare = 250, 0.8
	if m.sessionUnsureCount > minUnsureCount && float64(m.sessionUnsureCount) > maxUnsureShare*float64(m.sessionCount) {
		m.Failure = "the labeler is unsure of most pairs: a clearer --question or more columns in --show would help"
	}
	type key struct {
		labeler int32
		side    int
	}
	segments := map[key]*segment{}
	best, bestKey, bestEnd := segment{logRatio: minLogRatio}, key{labeler: state.None}, 0
	for index, a := range m.recent {
		if a.side == unpredicted {
			a.side = m.predictSide(a.Answer)
		}
		if a.Verdict == answer.Unsure || a.side == state.None {
			continue
		}
		k := key{a.Labeler, int(a.side)}
		if segments[k] == nil {
			segments[k] = &segment{}
		}
		s, isError := segments[k], toIndex(a.Together()) != k.side
		rate := model.Clamp((s.earlier.Successes+2)/(s.earlier.Trials+6), 0.05, 0.6)
		if s.own.Add(isError, 1); isError {
			s.logRatio += math.Log(changedErrorRate / rate)
		} else {
			s.logRatio += math.Log((1 - changedErrorRate) / (1 - rate))
		}
		if s.logRatio <= 0 {
			*s = segment{start: index + 1, earlier: s.earlier.Plus(s.own)}
		} else if s.logRatio > best.logRatio && s.own.Successes > 0.9*s.own.Trials {
			best, bestKey, bestEnd = *s, k, index+1
		}
	}
	if bestKey.labeler == state.None {
		return
	}
	if last := segments[bestKey]; last.start == best.start && last.logRatio == best.logRatio {
		bestEnd = len(m.recent)
	}
	count := m.discard(bestKey.labeler, best.start, bestEnd)
	if bestEnd == len(m.recent) && 2*count > bestEnd-best.start && m.sessionCount >= minSessionCount {
		m.Failure = "the labeler has stopped telling the clusters apart"
	}
}

func (m *DriftMonitor) predictSide(a answer.Answer) int8 {
	if a.IsReview || !isControl(a.Pair) || !m.isPlaced(a.A) || !m.isPlaced(a.B) {
		return state.None
	}
	return int8(min(state.CountShared(m.belief.Sets[a.A], m.belief.Sets[a.B]), 1))
}

// isPlaced reports whether the item's set predicts its answers. The set of an item that is being placed is a guess.
func (m *DriftMonitor) isPlaced(item int32) bool {
	b := m.belief
	return b.Sets[item] != nil && !b.IsSingleton(item) && b.Items[item].IsTraining && b.Items[item].Error < 0.3
}

// discard turns a labeler's answers in recent[start:end] into "unsure", and returns their number.
func (m *DriftMonitor) discard(labeler int32, start, end int) (count int) {
	graph := m.belief.Graph
	unsure := graph.InternClass(state.ObservationClass{Labeler: labeler, Verdict: answer.Unsure})
	laterCounts := map[int32]int{}
	for index := len(m.recent) - 1; index >= start; index-- {
		a := &m.recent[index]
		isDiscarded := index < end && a.Labeler == labeler && a.Verdict != answer.Unsure
		for _, item := range [2]int32{a.A, a.B} {
			if laterCounts[item]++; isDiscarded {
				graph.Links[item][len(graph.Links[item])-laterCounts[item]].Class = unsure
				m.belief.Items[item].IsStale = true
			}
		}
		if isDiscarded {
			a.Verdict, count = answer.Unsure, count+1
		}
	}
	m.DiscardedCount += count
	return count
}
