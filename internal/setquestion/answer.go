package setquestion

import "github.com/akin/akin/cluster/answer"

// NormalizeAnswer applies CheckSet and NormalizeGrouping to a recorded answer on items numbered below itemCount, and adds
// its names to known.
func NormalizeAnswer(a *answer.SetAnswer, itemCount int, known KnownNames, describeItem func(int32) string) error {
	if err := CheckSet(&a.Set, func(item int32) bool { return item >= 0 && int(item) < itemCount }, describeItem); err != nil {
		return err
	}
	grouping, err := NormalizeGrouping(&a.Set, Grouping{Groups: a.Groups, Unsure: a.Unsure}, known, describeItem)
	a.Groups, a.Unsure = grouping.Groups, grouping.Unsure
	for _, group := range a.Groups {
		known.Add(group.Name)
	}
	return err
}
