package edit

import (
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
)

// Snapshot is the state of a run from which an edit is made.
type Snapshot struct {
	Items    *input.Items
	Series   *Series
	Settings *solverv1.Settings
	// Outcome is the latest one, or nil.
	Outcome *outcome.Outcome
	// UserNames holds the names that users gave, by cluster id.
	UserNames map[int32]string
	// PairVotes holds, for a correction, the standing answers on its pair.
	PairVotes []*oraclev1.Record
}

// Change is an edit that has been checked and is not yet stored.
type Change struct {
	// Constraint is nil if the series has the edit already.
	Constraint  *oraclev1.Constraint
	Description string
	// NewClusterID is the id of the cluster that the edit creates, or 0.
	NewClusterID int32

	series *Series
}

// Apply returns a copy of a stored outcome that has the edit.
func (c *Change) Apply(o *outcome.Outcome, isPartition bool) *outcome.Outcome {
	return o.Reassign(c.series.apply(c.series.resolve(o.Indices, isPartition), o.GetAssignment()))
}

// editor builds one constraint. Its positions are those of Items.
type editor struct {
	Snapshot
	// present is the assignment before the edit.
	present      *outcome.Assignment
	isPartition  bool
	positionByID map[string]int32
	newClusterID int32
}

// Prepare builds the constraint for an edit. It returns a *ConflictError if that contradicts a standing one, unless
// request.Overrule is set.
func Prepare(snapshot Snapshot, request *solverv1.EditRunRequest) (*Change, error) {
	e := &editor{Snapshot: snapshot, isPartition: IsPartition(snapshot.Settings, snapshot.Outcome), positionByID: map[string]int32{}}
	e.present = e.CopyAssignment()
	for position, id := range e.Items.IDs {
		e.positionByID[id] = int32(position)
	}
	c, err := e.buildConstraint(request)
	if err != nil {
		return nil, err
	}
	if c.kind == kindLabels && slices.ContainsFunc(e.Series.stored, c.hasSameLabels) {
		return &Change{Description: c.description}, nil
	}
	if err := e.checkMembershipCounts(c); err != nil {
		return nil, err
	}
	before := e.Series.resolve(e.Items.Indices, e.isPartition)
	e.labelBrokenPairs(c, before)
	series := e.Series.add(c)
	after := series.resolve(e.Items.Indices, e.isPartition)
	if earlier := e.findContradicted(c, before, after); earlier != nil && !request.GetOverrule() {
		return nil, &ConflictError{Edit: c.description, Standing: e.describe(earlier)}
	}
	edited := series.apply(after, e.CopyAssignment())
	checkedBefore, checkedAfter := e.present, edited
	if c.kind == kindLabels || c.kind == kindPair {
		// These name no present cluster, so only other constraints count. The solver moves the remaining members.
		blank := Snapshot{Items: e.Items, Series: series}
		checkedBefore, checkedAfter = blank.CopyAssignment(), series.apply(after, blank.CopyAssignment())
	}
	if err := e.checkColumnRules(c, checkedBefore, checkedAfter); err != nil {
		return nil, err
	}
	if c.undo, err = encodeUndoState(e.Items.Indices, e.present, edited, e.PairVotes); err != nil {
		return nil, err
	}
	return &Change{Constraint: c.toMessage(e.getItemID), Description: c.description, NewClusterID: e.newClusterID, series: series}, nil
}

func (e *editor) buildConstraint(request *solverv1.EditRunRequest) (*constraint, error) {
	switch edit := request.GetEdit().(type) {
	case *solverv1.EditRunRequest_Move:
		return e.buildMove(edit.Move)
	case *solverv1.EditRunRequest_Merge:
		return e.buildMerge(edit.Merge)
	case *solverv1.EditRunRequest_Split:
		return e.buildSplit(edit.Split)
	case *solverv1.EditRunRequest_Correct:
		return e.buildCorrection(edit.Correct)
	case *solverv1.EditRunRequest_Accept:
		return e.buildAcceptance(edit.Accept)
	case *solverv1.EditRunRequest_Labels:
		return e.buildLabels(edit.Labels)
	}
	return nil, rpc.Invalid("the request has no edit: set move, merge, split, correct, accept or labels")
}

// CopyAssignment returns Outcome's assignment for the positions of Items, with a nil set for an item that it lacks.
func (s Snapshot) CopyAssignment() *outcome.Assignment {
	if s.Outcome == nil {
		return &outcome.Assignment{Sets: make([][]int32, len(s.Items.IDs)), Names: map[int32]string{}, NextID: s.Series.getMaxID() + 1}
	}
	a, from, to := s.Outcome.GetAssignment(), s.Outcome.Indices, s.Items.Indices
	a.Sets, a.Confidence = outcome.Rearrange(a.Sets, from, to), outcome.Rearrange(a.Confidence, from, to)
	a.Unasked, a.NextID = outcome.Rearrange(a.Unasked, from, to), s.Series.getNextID(s.Outcome)
	return a
}

func (e *editor) checkMembershipCounts(c *constraint) error {
	maxCount := int(e.Settings.GetMaxMemberships())
	for _, l := range c.labels {
		if maxCount > 0 && len(l.ids) > maxCount {
			return rpc.Invalid("the item %.80q would be in %d clusters, but this run allows %d", e.getItemID(l.item), len(l.ids), maxCount)
		}
	}
	return nil
}

func (e *editor) getItemID(index int32) string { return e.Items.IDs[e.Items.Position(index)] }

// findPositions returns the distinct positions of the items with the given ids, ascending.
func (e *editor) findPositions(ids ...string) ([]int32, error) {
	positions := make([]int32, len(ids))
	for i, id := range ids {
		position, found := e.positionByID[id]
		if !found {
			return nil, rpc.Invalid("the run has no item with the id %.80q", id)
		}
		positions[i] = position
	}
	return normalizeIDs(positions), nil
}

func (e *editor) checkClustersExist(ids ...int32) error {
	for _, id := range ids {
		if e.findClusterIndex(id) < 0 {
			return rpc.NotFound("the result has no cluster %d", id)
		}
	}
	return nil
}

// findClusterIndex returns the index of id in Outcome.Clusters, or -1.
func (e *editor) findClusterIndex(id int32) int {
	if e.Outcome != nil {
		if index, found := slices.BinarySearch(e.Outcome.Clusters, id); found {
			return index
		}
	}
	return -1
}

// listMembers returns the positions of the present members of each of the given clusters, by id.
func (e *editor) listMembers(ids ...int32) map[int32][]int32 {
	members := make(map[int32][]int32, len(ids))
	for _, id := range ids {
		members[id] = []int32{}
	}
	for position, set := range e.present.Sets {
		for _, id := range set {
			if members[id] != nil {
				members[id] = append(members[id], int32(position))
			}
		}
	}
	return members
}
