package solver_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/rpc"
)

type membershipsByItem = map[string][]int32

// newCheck returns a function that reports whether an edit holds. before is the result that the edit was made on, and
// createdID the id of the cluster that it created.
func newCheck(request *editRequest, createdID int32, before membershipsByItem) func(membershipsByItem) bool {
	return func(after membershipsByItem) bool {
		isMember := func(id int32) func(string) bool {
			return func(item string) bool { return slices.Contains(after[item], id) }
		}
		listMembers := func(ids ...int32) []string {
			return slices.DeleteFunc(slices.Collect(maps.Keys(before)), func(item string) bool {
				return !slices.ContainsFunc(before[item], func(id int32) bool { return slices.Contains(ids, id) })
			})
		}
		areAll := func(items []string, holds func(string) bool) bool {
			return len(slices.DeleteFunc(slices.Clone(items), holds)) == 0
		}
		switch edit := request.GetEdit().(type) {
		case *solverv1.EditRunRequest_Move:
			return slices.Equal(after[edit.Move.GetItems()[0]], slices.Sorted(slices.Values(edit.Move.GetClusters())))
		case *solverv1.EditRunRequest_Merge:
			ids := edit.Merge.GetClusters()
			return areAll(listMembers(ids...), isMember(ids[0])) && !slices.ContainsFunc(slices.Collect(maps.Keys(after)), isMember(ids[1]))
		case *solverv1.EditRunRequest_Split:
			return areAll(edit.Split.GetItems(), isMember(createdID)) && !slices.ContainsFunc(edit.Split.GetItems(), isMember(edit.Split.GetCluster()))
		case *solverv1.EditRunRequest_Accept:
			return areAll(listMembers(edit.Accept.GetClusters()...), isMember(edit.Accept.GetClusters()[0]))
		}
		pair := request.GetCorrect()
		return membership.Shared(after[pair.GetA()], after[pair.GetB()]) > 0 == pair.GetTogether()
	}
}

// standingEdit is an edit that a sequence has made and not undone.
type standingEdit struct {
	request   *editRequest
	createdID int32
	before    membershipsByItem
}

// editSequence makes random changes to a run. It never edits the items of group 3, nor their cluster.
type editSequence struct {
	*node
	random    *rand.Rand
	db        *database.DB
	settings  *solverv1.Settings
	itemCount int
	// untouchedID is the cluster of group 3.
	untouchedID int32
	standing    []standingEdit
}

func (s *editSequence) pickItem() string {
	return strconv.Itoa(groups*s.random.IntN(s.itemCount/groups) + s.random.IntN(groups-1))
}

func (s *editSequence) buildRandomEdit(present membershipsByItem) *editRequest {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(s.getClusterNames())), func(id int32) bool { return id == s.untouchedID })
	s.random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	item := s.pickItem()
	switch kind := s.random.IntN(8); {
	case kind == 0 && len(ids) > 1:
		return newMerge(ids[:2]...)
	case kind == 1 && len(present[item]) > 0:
		return newSplit(present[item][0], item)
	case kind == 2 && len(ids) > 0:
		return newAcceptance(ids[0])
	case kind <= 5:
		return newCorrection(item, s.pickItem(), s.random.IntN(2) == 0)
	}
	return newMove(item, ids[:min(len(ids), s.random.IntN(3))]...)
}

// takeStep makes one random change, and returns its description.
func (s *editSequence) takeStep(previousSteps []string) string {
	switch kind := s.random.IntN(12); {
	case kind == 0:
		s.stop()
		s.node = allInOne(s.t, s.db)
		return "restart"
	case kind == 1:
		s.itemCount += groups
		s.solve(numbers(s.itemCount), s.settings)
		return "add items"
	case kind == 2:
		s.create(s.settings)
		s.finish()
		return "ask again"
	case kind <= 4 && len(s.standing) > 0:
		s.standing = s.standing[:len(s.standing)-1]
		check(s.t, s.undoEdit())
		return "undo"
	}
	before := s.getMemberships()
	request := s.buildRandomEdit(before)
	request.Run, request.Wait = runName, s.random.IntN(4) > 0
	response, err := s.getEditClient().EditRun(s.t.Context(), request)
	if rpc.IsUsage(err) {
		return "refused: " + err.Error()
	}
	check(s.t, err)
	s.standing = append(s.standing, standingEdit{request, response.GetNewCluster(), before})
	if !request.GetWait() {
		// The edit must hold before the fit as well. An undo that waits then ends the fit, so that steps do not overlap.
		s.checkInvariants(append(slices.Clip(previousSteps), response.GetDescription()+", before the fit"))
		s.standing = s.standing[:len(s.standing)-1]
		check(s.t, s.undoEdit())
		return response.GetDescription() + ", undone"
	}
	return response.GetDescription()
}

// renameMerged returns a copy of the edit in which getID has replaced each cluster id, except the one that it merged away.
func (e standingEdit) renameMerged(getID func(int32) int32) standingEdit {
	getIDs := func(ids []int32) (renamed []int32) {
		for _, id := range ids {
			renamed = append(renamed, getID(id))
		}
		slices.Sort(renamed)
		return slices.Compact(renamed)
	}
	renamed := standingEdit{e.request, getID(e.createdID), maps.Clone(e.before)}
	switch edit := e.request.GetEdit().(type) {
	case *solverv1.EditRunRequest_Move:
		renamed.request = newMove(edit.Move.GetItems()[0], getIDs(edit.Move.GetClusters())...)
	case *solverv1.EditRunRequest_Split:
		renamed.request = newSplit(getID(edit.Split.GetCluster()), edit.Split.GetItems()...)
	case *solverv1.EditRunRequest_Merge:
		renamed.request = newMerge(getID(edit.Merge.GetClusters()[0]), edit.Merge.GetClusters()[1])
	case *solverv1.EditRunRequest_Accept:
		renamed.request = newAcceptance(getID(edit.Accept.GetClusters()[0]))
	}
	// The members that the edit found in its first cluster are now those of that cluster's new id, and no others are.
	if oldIDs := slices.Concat(e.request.GetMerge().GetClusters(), e.request.GetAccept().GetClusters()); len(oldIDs) > 0 {
		for item, ids := range e.before {
			if renamed.before[item] = nil; slices.ContainsFunc(ids, func(id int32) bool { return slices.Contains(oldIDs, id) }) {
				renamed.before[item] = []int32{getID(oldIDs[0])}
			}
		}
	}
	return renamed
}

// findViolation returns a standing edit that does not hold, or nil. It reads each edit together with the later ones: a
// merge renames a cluster, a correction replaces one of the same pair, and an edited item may leave a merged cluster.
func (s *editSequence) findViolation(present membershipsByItem) *editRequest {
	editedItems, correctedPairs, mergedInto := map[string]bool{}, map[[2]string]bool{}, map[int32]int32{}
	for _, original := range slices.Backward(s.standing) {
		edit := original.renameMerged(func(id int32) int32 { return cmp.Or(mergedInto[id], id) })
		request, pair := edit.request, edit.request.GetCorrect()
		if merge := request.GetMerge(); merge != nil {
			maps.DeleteFunc(edit.before, func(item string, _ []int32) bool { return editedItems[item] })
			mergedInto[merge.GetClusters()[1]] = merge.GetClusters()[0]
		}
		key := [2]string{min(pair.GetA(), pair.GetB()), max(pair.GetA(), pair.GetB())}
		if (pair == nil || !correctedPairs[key]) && !newCheck(request, edit.createdID, edit.before)(present) {
			return original.request
		}
		correctedPairs[key] = true
		for _, item := range slices.Concat(request.GetMove().GetItems(), request.GetSplit().GetItems(), key[:]) {
			editedItems[item] = true
		}
	}
	return nil
}

func (s *editSequence) checkInvariants(steps []string) {
	s.t.Helper()
	present := s.getMemberships()
	if violated := s.findViolation(present); violated != nil {
		s.t.Fatalf("%v does not hold in %v after:\n%s", violated, present, strings.Join(steps, "\n"))
	}
	if name := s.getClusterNames()[s.untouchedID]; name != "untouched" || !slices.Equal(present["3"], []int32{s.untouchedID}) {
		s.t.Fatalf("item 3 is in %v, and cluster %d is named %q, after:\n%s", present["3"], s.untouchedID, name, strings.Join(steps, "\n"))
	}
}

func TestStandingEditsHoldAfterAnySequence(t *testing.T) {
	const sequenceCount, stepCount = 8, 40
	for seed := range uint64(sequenceCount) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			db := must(database.Open(t.Context(), t.TempDir()))
			t.Cleanup(func() { _ = db.Close() })
			s := &editSequence{
				node: allInOne(t, db), random: rand.New(rand.NewPCG(seed, 0)), db: db, itemCount: 32,
				settings: &solverv1.Settings{Seed: seed, MaxMemberships: int32(seed % 2)},
			}
			s.untouchedID = exact(t, s.solve(numbers(s.itemCount), s.settings))[3]
			must(s.NameCluster(t.Context(), &solverv1.NameClusterRequest{Run: runName, Cluster: s.untouchedID, Name: "untouched"}))
			var steps []string
			for range stepCount {
				steps = append(steps, s.takeStep(steps))
				s.checkInvariants(steps)
			}
		})
	}
}
