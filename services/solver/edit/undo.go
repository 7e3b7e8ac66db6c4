package edit

import (
	"bytes"
	"encoding/gob"
	"slices"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/outcome"
)

// undoState is what an edit replaced. It is stored with gob, so a field may be added but must never be renamed.
type undoState struct {
	Items []previousItem
	// Names holds the values of outcome.Assignment.Names that the edit changed or that went with a cluster.
	Names map[int32]string
	// Votes are the answers that a corrected pair withdrew.
	Votes []previousVote
}

type previousItem struct {
	Index      int32
	ClusterIDs []int32
	Confidence float64
	IsUnasked  bool
}

type previousVote struct {
	Verdict  int32
	Shared   uint32
	Labeler  string
	IsReview bool
}

// encodeUndoState records what differs between before and after, which are assignments of the items with the given indices.
func encodeUndoState(indices []int32, before, after *outcome.Assignment, votes []*oraclev1.Record) ([]byte, error) {
	state := undoState{Names: map[int32]string{}}
	for position, set := range before.Sets {
		confidence := getConfidence(before, int32(position))
		if set == nil || slices.Equal(set, after.Sets[position]) && confidence == getConfidence(after, int32(position)) {
			continue
		}
		state.Items = append(state.Items, previousItem{indices[position], set, confidence, before.Unasked != nil && before.Unasked[position]})
		for _, id := range set {
			if name := before.Names[id]; name != "" {
				state.Names[id] = name
			}
		}
	}
	for _, vote := range votes {
		state.Votes = append(state.Votes, previousVote{int32(vote.GetVerdict()), vote.GetShared(), vote.GetLabeler(), vote.GetReview()})
	}
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(state)
	return buffer.Bytes(), err
}

// Undo is the withdrawal of a series' last constraint.
type Undo struct {
	Description string
	// IsBindingCorrection is true for a corrected pair whose answer still stands.
	IsBindingCorrection bool

	constraint *constraint
	state      undoState
	remaining  *Series
}

// PrepareUndo returns an error if the series has no constraint.
func (s *Series) PrepareUndo() (*Undo, error) {
	last := len(s.stored) - 1
	if last < 0 {
		return nil, rpc.Conflict("there is no edit to undo")
	}
	c := s.stored[last]
	active := slices.DeleteFunc(slices.Clone(s.active), func(other *constraint) bool { return other == c })
	u := &Undo{Description: s.ListDescriptions()[last], constraint: c, remaining: &Series{stored: s.stored[:last], active: active}}
	u.IsBindingCorrection = c.pair != nil && len(active) < len(s.active)
	// An imported constraint has no undo state, and only the next fit reverts its effect.
	if gob.NewDecoder(bytes.NewReader(c.undo)).Decode(&u.state) != nil {
		u.state = undoState{}
	}
	return u, nil
}

// ListVotes returns the answers that the correction withdrew, without their items.
func (u *Undo) ListVotes() (votes []*oraclev1.Record) {
	for _, vote := range u.state.Votes {
		votes = append(votes, &oraclev1.Record{
			Verdict: labelerv1.Verdict(vote.Verdict), Shared: vote.Shared, Labeler: vote.Labeler, Review: vote.IsReview,
		})
	}
	return votes
}

// Apply returns a copy of o in which the items that the edit changed are as they were before it.
func (u *Undo) Apply(o *outcome.Outcome, isPartition bool) *outcome.Outcome {
	a, positions := o.GetAssignment(), newPositionIndex(o.Indices)
	if source, created := u.constraint.getSplitIDs(); source != 0 {
		// A fit may have added other members of the source to the created cluster.
		for position, set := range a.Sets {
			if slices.Contains(set, created) {
				a.Sets[position] = uniteIDs(removeID(set, created), source)
			}
		}
	}
	for id := range u.constraint.names {
		delete(a.Names, id)
	}
	for id, name := range u.state.Names {
		a.Names[id] = name
	}
	for _, item := range u.state.Items {
		position := positions.get(item.Index)
		if position < 0 {
			continue
		}
		a.Sets[position] = normalizeIDs(item.ClusterIDs)
		if a.Confidence != nil {
			a.Confidence[position] = item.Confidence
		}
		if a.Unasked != nil {
			a.Unasked[position] = item.IsUnasked
		}
		for _, id := range item.ClusterIDs {
			a.NextID = max(a.NextID, id+1)
		}
	}
	return o.Reassign(u.remaining.apply(u.remaining.resolve(o.Indices, isPartition), a))
}
