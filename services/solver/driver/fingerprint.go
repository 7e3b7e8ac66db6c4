package driver

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
)

// An algorithm that replays a ledger need not reach the state of the one that asked its questions, so it may ask more
// although the run had finished. The driver therefore stores a fingerprint of the inputs with a finished run's result,
// and returns that result for as long as the fingerprint matches.

// reviewedSuffix ends the fingerprint of a result that met its stop rule with a reviewer. Adding one reopens any other.
const reviewedSuffix = "reviewed"

// hashFeatureInput hashes embeddings if there are any, and otherwise the items' cells.
func hashFeatureInput(items *input.Items, embeddings *vectors.Matrix) []byte {
	hash := sha256.New()
	if embeddings != nil {
		for chunk := range slices.Chunk(embeddings.Values, 1<<14) {
			_ = binary.Write(hash, binary.LittleEndian, chunk)
		}
		return hash.Sum(nil)
	}
	var buffer []byte
	for column, cells := range items.Cells {
		_, _ = fmt.Fprintf(hash, "%q", items.Columns[column])
		for _, cell := range cells {
			buffer = append(binary.AppendUvarint(buffer[:0], uint64(len(cell))), cell...)
			_, _ = hash.Write(buffer)
		}
	}
	return hash.Sum(nil)
}

// hashAnswers returns the sum of a hash of each answer, so the order and the batching of answers do not affect it.
// Answer.Labeler is an index into labelers.
func hashAnswers(answers []answer.Answer, labelers []string) (sum uint64) {
	labeler, nameHash := int32(-1), uint64(0)
	for _, next := range answers {
		if next.Labeler != labeler {
			hash := fnv.New64a()
			_, _ = hash.Write([]byte(labelers[next.Labeler]))
			labeler, nameHash = next.Labeler, hash.Sum64()
		}
		sum += mixBits(mixBits(uint64(computeKey(next.Pair, nil, next.IsReview))^nameHash) + uint64(next.Shared)<<8 + uint64(next.Verdict))
	}
	return sum
}

// hashSetAnswers is hashAnswers for sets.
func hashSetAnswers(answers []answer.SetAnswer, labelers []string) (sum uint64) {
	for _, next := range answers {
		hash := fnv.New64a()
		_, _ = fmt.Fprintf(hash, "%d %q %d ", computeKey(answer.Pair{}, &next.Set, next.IsReview), labelers[next.Labeler], next.Unsure)
		for _, group := range next.Groups {
			_, _ = fmt.Fprintf(hash, "%d%q", group.Items, group.Name)
		}
		sum += mixBits(hash.Sum64())
	}
	return sum
}

// mixBits is the finalizer of SplitMix64.
func mixBits(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// hashInputs hashes the items, the features, the constraints, the model's answers and the settings. It omits
// the settings that only control how questions are delivered and paid for.
func (d *driver) hashInputs() []byte {
	settings := proto.CloneOf(d.Settings)
	settings.Labeler, settings.Caps, settings.InFlight, settings.Anchored, settings.Fit = "", nil, 0, false, false
	settings.SetSize, settings.SetSizeIsDefault, settings.Presorted, settings.Batched = 0, false, false, false
	settings.HasReviewer, settings.Reviewer, settings.ReviewOnly = false, "", false
	// Only invalid UTF-8 fails, and the settings have been stored in this encoding.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(settings)
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%x %x %d %d ", encoded, d.featureHash, d.model.questions, d.model.answerHash)
	_ = binary.Write(hash, binary.LittleEndian, d.items.Indices)
	if c := &d.constraints; !c.IsEmpty() {
		// Names are left out, so that renaming a cluster asks nothing.
		_, _ = fmt.Fprint(hash, c.Labels, c.Together, c.Apart, c.DistinctWithin, c.Block)
	}
	return hash.Sum(nil)
}

// hashLabelersAndCaps returns nil if no labeler is known, as for tools that call Lease without a session.
func hashLabelersAndCaps(started *oraclev1.AskStarted) []byte {
	if len(started.GetLabelerNames()) == 0 {
		return nil
	}
	caps := started.GetLedger().GetCaps()
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %d %v %d", started.GetLabelerNames(), caps.GetBudget(), caps.GetMaxCost(), caps.GetReviewBudget()))
	return hash[:]
}

// computeFingerprint returns the fingerprint of a result with the given stop, or nil if such a result is never reused.
func (d *driver) computeFingerprint(stop solverv1.Stop) []byte {
	switch stop {
	case solverv1.Stop_STOP_MET:
		if d.hasReviewer {
			return append(d.hashInputs(), reviewedSuffix...)
		}
		return d.hashInputs()
	case solverv1.Stop_STOP_STALLED, solverv1.Stop_STOP_EXHAUSTED, solverv1.Stop_STOP_NO_CLUSTERS:
		// Another labeler, a higher cap or another set size may get further.
		if d.labelersAndCapsHash != nil {
			return slices.Concat(d.hashInputs(), d.labelersAndCapsHash, []byte{byte(max(d.Settings.GetSetSize(), 2))})
		}
	}
	return nil
}

// canReuseEarlier reports whether Earlier is the result of a finished run with the model's present inputs.
func (d *driver) canReuseEarlier() bool {
	if d.Earlier == nil || d.Earlier.Fingerprint == nil {
		return false
	}
	if d.Settings.GetFit() || d.Earlier.Stop == solverv1.Stop_STOP_MET && !d.hasReviewer {
		// Who answered does not matter here.
		return bytes.HasPrefix(d.Earlier.Fingerprint, d.hashInputs())
	}
	return bytes.Equal(d.Earlier.Fingerprint, d.computeFingerprint(d.Earlier.Stop))
}

// reuseEarlier returns a copy of Earlier for the items' present order and row numbers, and reports its progress.
func (d *driver) reuseEarlier() *outcome.Outcome {
	reused := *d.Earlier
	reused.IDs, reused.Listing = d.items.IDs, d.items.Listing
	progress := &solverv1.Progress{
		Phase: "finished", Items: int32(len(reused.IDs)), Settled: -1, Clusters: int32(len(reused.Clusters)),
		Questions: reused.Questions + reused.ReviewQuestions, Rounds: reused.Rounds, FalseYes: -1, FalseNo: -1, ExpectedWrong: -1,
	}
	if len(reused.History) > 0 {
		last := reused.History[len(reused.History)-1]
		progress.Settled, progress.ExpectedWrong = int32(last.Settled), last.ExpectedWrong
	}
	if noise := reused.Result.Noise; noise != nil {
		progress.FalseYes, progress.FalseNo = noise.FalseYes, noise.FalseNo
	}
	d.Report(progress)
	return &reused
}
