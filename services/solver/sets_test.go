package solver_test

import (
	"slices"
	"strconv"
	"testing"

	"google.golang.org/grpc/codes"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func TestSolveStreamAsksSetsAndNamesClusters(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		settings.SetSize = 6
		var questionCount, itemsShown int64
		result := must(allInOne(t, nil).converse(func(question *labelerv1.Question) *labelerv1.Answer {
			if questionCount++; len(question.GetItems()) == 0 {
				itemsShown += 2
				return truthful(question)
			}
			reply := &labelerv1.Answer{Id: question.GetId()}
			for _, item := range question.GetItems() {
				reply.Groups = append(reply.Groups, &labelerv1.Group{Items: []string{item.GetId()}, Name: "group " + strconv.Itoa(group(item.GetId()))})
			}
			itemsShown += int64(len(question.GetItems()))
			return reply
		}, &solverv1.SolveRequest{Settings: settings, Items: inlineItems(numbers(60)...)}))
		for trueGroup, id := range exact(t, result) {
			index := slices.IndexFunc(result.GetClusters(), func(cluster *solverv1.Cluster) bool { return cluster.GetId() == id })
			same(t, "the name", result.GetClusters()[index].GetName(), "group "+strconv.Itoa(trueGroup))
		}
		same(t, "the questions", result.GetSummary().GetQuestions(), questionCount)
		same(t, "the items shown", result.GetSummary().GetItemsShown(), itemsShown)
	})
}

func TestFitRefusesMalformedSetsAndConstraints(t *testing.T) {
	n := allInOne(t, nil)
	newSets := func(items, members []int32) *oraclev1.Answers {
		grouping := &oraclev1.Grouping{Groups: []*oraclev1.IndexGroup{{Items: members}}}
		return &oraclev1.Answers{Sets: []*oraclev1.SetAnswer{{Set: &oraclev1.IndexSet{Items: items}, Grouping: grouping}}}
	}
	for name, request := range map[string]*solverv1.FitRequest{
		"an item out of range":     {Answers: newSets([]int32{0, 1, 4}, nil)},
		"a repeated item":          {Answers: newSets([]int32{0, 1, 1}, nil)},
		"a member outside the set": {Answers: newSets([]int32{0, 1, 2}, []int32{0, 3})},
		"a published algorithm":    {Answers: newSets([]int32{0, 1, 2}, nil), Settings: &solverv1.Settings{Algorithm: "convex"}},
		"an unknown block column":  {Settings: &solverv1.Settings{Block: "country"}},
		"a constraint on an unknown item": {Constraints: []*oraclev1.Constraint{
			{Kind: oraclev1.ConstraintKind_CONSTRAINT_KIND_MOVE, Items: []*oraclev1.ConstraintItem{{Id: "9"}}},
		}},
	} {
		request.Items = inlineItems(numbers(4)...)
		stream := must(n.Fit(t.Context()))
		check(t, stream.Send(request))
		check(t, stream.CloseSend())
		_, err := stream.Recv()
		fails(t, name, err, codes.InvalidArgument)
	}
}
