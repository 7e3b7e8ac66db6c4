package report

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
)

// placement is what an answer to a set says of one item and one group.
type placement struct {
	// Name is the group's, or empty.
	Name string `json:"name,omitempty"`
	// Others lists the group's other items. In a sheet, they are indices into its Items.
	Others    []int32 `json:"others,omitempty"`
	IsGrouped bool    `json:"grouped,omitempty"`
	IsUnsure  bool    `json:"unsure,omitempty"`
	Labeler   int32   `json:"labeler"`
}

// visitAnswers passes each answer to a pair to visitSide twice, once from each item, and each placement in an answer to
// a set to visitPlacement. It skips answers on items from itemCount on, which were added since the run was read.
func visitAnswers(ctx context.Context, source Source, itemCount int,
	visitSide func(item, other int32, a answer.Answer), visitPlacement func(item int32, p placement),
) error {
	return source.Answers(ctx, func(pairs []answer.Answer, sets []answer.SetAnswer) {
		for _, a := range pairs {
			if int(max(a.A, a.B)) < itemCount {
				visitSide(a.A, a.B, a)
				visitSide(a.B, a.A, a)
			}
		}
		for _, a := range sets {
			if len(a.Items) > 0 && int(slices.Max(a.Items)) < itemCount {
				visitPlacements(a, visitPlacement)
			}
		}
	})
}

func visitPlacements(a answer.SetAnswer, visit func(item int32, p placement)) {
	for _, item := range a.Items {
		isGrouped := false
		for _, group := range a.Groups {
			if index := slices.Index(group.Items, item); index >= 0 {
				_, name := answer.SplitName(group.Name)
				isGrouped = true
				others := slices.Concat(group.Items[:index], group.Items[index+1:])
				visit(item, placement{Name: name, Others: others, IsGrouped: true, Labeler: a.Labeler})
			}
		}
		if !isGrouped {
			visit(item, placement{IsUnsure: slices.Contains(a.Unsure, item), Labeler: a.Labeler})
		}
	}
}
