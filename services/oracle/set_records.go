package oracle

import (
	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/catalog"
)

// buildSetRecord names an answer's items by id, and its labeler by an element of labelers.
func buildSetRecord(packed *oraclev1.SetAnswer, labelers []string, getID func(int32) string) *oraclev1.SetRecord {
	set, grouping := wire.UnpackSet(packed.GetSet()), setquestion.UnpackGrouping(packed.GetGrouping())
	record := &oraclev1.SetRecord{
		QuestionId: packed.GetQuestionId(), Labeler: labelers[packed.GetLabeler()], Review: packed.GetSet().GetReview(),
		Items: setquestion.ListIDs(set.Items, getID), Names: set.Names, Suggestion: setquestion.BuildGroupMessages(set.Suggestion, getID),
		Groups: setquestion.BuildGroupMessages(grouping.Groups, getID), Unsure: setquestion.ListIDs(grouping.Unsure, getID),
	}
	for _, members := range set.Examples {
		record.Examples = append(record.Examples, &labelerv1.Group{Items: setquestion.ListIDs(members, getID)})
	}
	return record
}

// parseSetRecord validates a record, and returns it as an answer with no labeler.
func parseSetRecord(record *oraclev1.SetRecord, items *catalog.Catalog) (answer.SetAnswer, error) {
	resolver := &setquestion.ItemResolver{FindIndex: items.Index, GetID: items.ID}
	set := answer.Set{Items: resolver.ResolveItems(record.GetItems()), Names: record.GetNames(), Suggestion: resolver.ResolveGroups(record.GetSuggestion())}
	for _, members := range record.GetExamples() {
		set.Examples = append(set.Examples, resolver.ResolveItems(members.GetItems()))
	}
	if err := setquestion.CheckSet(&set, items.Has, resolver.DescribeItem); err != nil {
		return answer.SetAnswer{}, err
	}
	grouping, err := resolver.ParseGrouping(&set, record.GetGroups(), record.GetUnsure())
	return answer.SetAnswer{Set: set, Groups: grouping.Groups, Unsure: grouping.Unsure, IsReview: record.GetReview()}, err
}
