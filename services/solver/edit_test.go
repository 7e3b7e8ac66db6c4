package solver_test

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

type editRequest = solverv1.EditRunRequest

func newMove(item string, clusters ...int32) *editRequest {
	return &editRequest{Edit: &solverv1.EditRunRequest_Move{Move: &solverv1.Move{Items: []string{item}, Clusters: clusters}}}
}

func newMerge(clusters ...int32) *editRequest {
	return &editRequest{Edit: &solverv1.EditRunRequest_Merge{Merge: &solverv1.Merge{Clusters: clusters}}}
}

func newSplit(cluster int32, items ...string) *editRequest {
	return &editRequest{Edit: &solverv1.EditRunRequest_Split{Split: &solverv1.Split{Cluster: cluster, Items: items}}}
}

func newCorrection(a, b string, isTogether bool) *editRequest {
	return &editRequest{Edit: &solverv1.EditRunRequest_Correct{Correct: &solverv1.Correction{A: a, B: b, Together: isTogether}}}
}

func newAcceptance(cluster int32) *editRequest {
	return &editRequest{Edit: &solverv1.EditRunRequest_Accept{Accept: &solverv1.Acceptance{Clusters: []int32{cluster}}}}
}

// newLabels takes an item's id and then its cluster's name, for each item.
func newLabels(idsAndNames ...string) *editRequest {
	labels := &solverv1.KnownLabels{}
	for pair := range slices.Chunk(idsAndNames, 2) {
		labels.Items = append(labels.Items, &solverv1.KnownLabel{Id: pair[0], Names: pair[1:]})
	}
	return &editRequest{Edit: &solverv1.EditRunRequest_Labels{Labels: labels}}
}

func (n *node) getEditClient() solverv1.EditServiceClient {
	return solverv1.NewEditServiceClient(n.server.Conn())
}

// sendEdit returns once the run has been fitted again.
func (n *node) sendEdit(request *editRequest) (*solverv1.EditRunResponse, error) {
	request.Run, request.Wait = runName, true
	return n.getEditClient().EditRun(n.t.Context(), request)
}

func (n *node) undoEdit() error {
	_, err := n.getEditClient().UndoEdit(n.t.Context(), &solverv1.UndoEditRequest{Run: runName, Wait: true})
	return err
}

// getMemberships returns the stored cluster ids by item id.
func (n *node) getMemberships() map[string][]int32 {
	memberships := map[string][]int32{}
	for _, item := range n.result().GetItems() {
		memberships[item.GetId()] = item.GetClusters()
	}
	return memberships
}

func (n *node) getClusterNames() map[int32]string {
	names := map[int32]string{}
	for _, cluster := range n.result().GetClusters() {
		names[cluster.GetId()] = cluster.GetName()
	}
	return names
}

func (n *node) countShared(a, b string) int32 {
	return must(n.GetSimilarity(n.t.Context(), &solverv1.GetSimilarityRequest{Run: runName, A: a, B: b})).GetShared()
}

// startSolvedRun returns a node with a finished run of 40 items, and the cluster id of each group.
func startSolvedRun(t *testing.T, settings *solverv1.Settings) (*node, [groups]int32) {
	t.Parallel()
	n := allInOne(t, nil)
	n.solve(numbers(40), settings)
	var ids [groups]int32
	for item, clusters := range n.getMemberships() {
		ids[group(item)] = clusters[0]
	}
	return n, ids
}

func TestUndoRestoresTheIDsAndNames(t *testing.T) {
	n, ids := startSolvedRun(t, nil)
	must(n.NameCluster(t.Context(), &solverv1.NameClusterRequest{Run: runName, Cluster: ids[1], Name: "ones"}))
	memberships, names := n.getMemberships(), n.getClusterNames()

	must(n.sendEdit(newMerge(ids[0], ids[1])))
	for item, clusters := range n.getMemberships() {
		same(t, "after the merge, item "+item, clusters, []int32{[]int32{ids[0], ids[0], ids[2], ids[3]}[group(item)]})
	}
	createdID := must(n.sendEdit(newSplit(ids[2], "2", "6"))).GetNewCluster()
	must(n.sendEdit(newMove("3")))
	edited := n.getMemberships()
	same(t, "the edited items", [][]int32{edited["2"], edited["6"], edited["3"]}, [][]int32{{createdID}, {createdID}, nil})
	same(t, "the summary in the record", must(n.GetRun(t.Context(), &solverv1.GetRunRequest{Run: runName})).GetRun().GetSummary(), n.result().GetSummary())

	for range 3 {
		check(t, n.undoEdit())
	}
	same(t, "the memberships", n.getMemberships(), memberships)
	same(t, "the names", n.getClusterNames(), names)
	fails(t, "a fourth undo", n.undoEdit(), codes.FailedPrecondition)
}

func TestAContradictionNamesBothEditsAndCanBeOverruled(t *testing.T) {
	type clusterIDs = [groups]int32
	for name, getEdits := range map[string]func(clusterIDs) (first, second *editRequest){
		"two moves":         func(ids clusterIDs) (_, _ *editRequest) { return newMove("0", ids[1]), newMove("0", ids[2]) },
		"apart, then moved": func(ids clusterIDs) (_, _ *editRequest) { return newCorrection("0", "37", false), newMove("0", ids[1]) },
		"apart, then merged": func(ids clusterIDs) (_, _ *editRequest) {
			return newCorrection("0", "1", false), newMerge(ids[0], ids[1])
		},
		"merged, then apart": func(ids clusterIDs) (_, _ *editRequest) {
			return newMerge(ids[0], ids[1]), newCorrection("0", "1", false)
		},
		"joined, then split": func(ids clusterIDs) (_, _ *editRequest) { return newCorrection("0", "4", true), newSplit(ids[0], "4") },
		"split, then merged": func(ids clusterIDs) (_, _ *editRequest) { return newSplit(ids[0], "4"), newMerge(ids[0], groups+1) },
		"accepted, then out": func(ids clusterIDs) (_, _ *editRequest) { return newAcceptance(ids[0]), newMove("8") },
		"labeled, then joined": func(clusterIDs) (_, _ *editRequest) {
			return newLabels("0", "a", "1", "b"), newCorrection("0", "1", true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, ids := startSolvedRun(t, nil)
			first, second := getEdits(ids)
			standing := must(n.sendEdit(first)).GetDescription()
			_, err := n.sendEdit(second)
			fails(t, "the second edit", err, codes.FailedPrecondition)
			second.Overrule = true
			overruling := must(n.sendEdit(second)).GetDescription()
			if err == nil || !strings.Contains(err.Error(), standing) || !strings.Contains(err.Error(), overruling) {
				t.Errorf("the error %v does not name %q and %q", err, standing, overruling)
			}
			if !newCheck(second, groups+1, n.getMemberships())(n.getMemberships()) {
				t.Errorf("%q does not hold", overruling)
			}
		})
	}
}

func TestInvalidEditsAreRefused(t *testing.T) {
	n, ids := startSolvedRun(t, &solverv1.Settings{MaxMemberships: 1})
	for _, request := range []*editRequest{
		{}, newMove("absent"), newMove("0", 99), newMove("0", ids[0], ids[1]), newMerge(ids[0]), newMerge(ids[0], ids[0]),
		newSplit(ids[0]), newSplit(ids[0], "1"), newCorrection("0", "0", true), newAcceptance(0), newLabels(), newLabels("0", "a\nb"),
	} {
		if _, err := n.sendEdit(request); !rpc.IsUsage(err) {
			t.Errorf("%v gave %v, expected a usage error", request, err)
		}
	}
	same(t, "the edits", must(n.getEditClient().ListEdits(t.Context(), &solverv1.ListEditsRequest{Run: runName})).GetRevision(), 0)
}

func (n *node) listVotes() (votes []*oraclev1.Record) {
	stream := must(n.oracle.ListAnswers(n.t.Context(), &oraclev1.ListAnswersRequest{Run: runName}))
	check(n.t, rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		votes = append(votes, batch.GetRecords()...)
		return nil
	}))
	return votes
}

func TestUndoingACorrectionRestoresTheAnswer(t *testing.T) {
	n, _ := startSolvedRun(t, nil)
	votes := n.listVotes()
	vote := votes[slices.IndexFunc(votes, func(vote *oraclev1.Record) bool { return vote.GetVerdict() == labelerv1.Verdict_VERDICT_YES })]
	same(t, "the answers replaced", must(n.sendEdit(newCorrection(vote.GetA(), vote.GetB(), false))).GetWithdrawn(), 1)
	must(n.sendEdit(newCorrection(vote.GetB(), vote.GetA(), true)))
	same(t, "after a second correction", n.countShared(vote.GetA(), vote.GetB()), 1)
	check(t, n.undoEdit())
	same(t, "after the first correction", n.countShared(vote.GetA(), vote.GetB()), 0)
	check(t, n.undoEdit())
	same(t, "after no correction", n.countShared(vote.GetA(), vote.GetB()), 1)
	restored := n.listVotes()
	same(t, "the answers", []any{len(restored), restored[len(restored)-1]}, []any{len(votes), vote})
}

func TestStoredCorrectionsBindAndTheLaterOneWins(t *testing.T) {
	n, _ := startSolvedRun(t, nil)
	correct := func(a, b string, verdict labelerv1.Verdict) {
		must(n.oracle.CorrectAnswer(t.Context(), &oraclev1.CorrectAnswerRequest{Run: runName, Answer: &oraclev1.Record{A: a, B: b, Verdict: verdict}}))
	}
	correct("0", "1", labelerv1.Verdict_VERDICT_YES)
	correct("1", "2", labelerv1.Verdict_VERDICT_YES)
	correct("0", "2", labelerv1.Verdict_VERDICT_NO)
	n.create(&solverv1.Settings{Fit: true, MaxMemberships: 1})
	n.finish()
	same(t, "the shared clusters", []int32{n.countShared("1", "2"), n.countShared("0", "2")}, []int32{1, 0})
}

func TestLabelsNameTheClustersOfANewRunOnce(t *testing.T) {
	n := allInOne(t, nil)
	n.put(numbers(40))
	labels := newLabels("0", "zeros", "4", "zeros", "1", "ones")
	must(n.sendEdit(labels))
	n.create(nil)
	n.finish()
	ids, names := exact(t, n.result()), n.getClusterNames()
	same(t, "the names", []string{names[ids[0]], names[ids[1]], names[ids[2]]}, []string{"zeros", "ones", ""})
	same(t, "the same labels again", must(n.sendEdit(labels)).GetUnchanged(), true)
}

func TestEditsBindAPublishedAlgorithm(t *testing.T) {
	settings := &solverv1.Settings{Algorithm: "disjoint", Clusters: groups, MinCluster: 10}
	n, ids := startSolvedRun(t, settings)
	must(n.sendEdit(newMove("0", ids[1])))
	must(n.sendEdit(newMerge(ids[2], ids[3])))
	expected := n.getMemberships()
	n.create(settings)
	n.finish()
	same(t, "the memberships after another run", n.getMemberships(), expected)
}

func TestARunUnderWayTakesAnEditIn(t *testing.T) {
	n, ids := startSolvedRun(t, nil)
	n.put(numbers(80))
	n.create(nil)
	n.answer(t.Context(), 10)
	must(n.sendEdit(newMove("0", ids[1])))
	must(n.sendEdit(newMove("79", ids[2])))
	same(t, "the stored result during the run", n.getMemberships()["0"], []int32{ids[1]})
	n.finish()
	final := n.getMemberships()
	same(t, "the final result", [][]int32{final["0"], final["79"], final["75"]}, [][]int32{{ids[1]}, {ids[2]}, {ids[3]}})
}
