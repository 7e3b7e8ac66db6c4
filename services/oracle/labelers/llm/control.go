package llm

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
)

const (
	// A model that starts with suspectYesCount yeses and no "no" gets up to controlCount control questions. It passes at
	// the first right answer, and fails at failedControlCount wrong ones.
	suspectYesCount    = 16
	controlCount       = 8
	failedControlCount = 2
	// minSuspectSetSize is the fewest items for which a reply to a set can make a model suspect by itself.
	minSuspectSetSize = 4
	// unrelatedText belongs with no item, whatever the question is.
	unrelatedText = "qzxv 0419 jjkw"
)

// controlOutcome is how a model answered a question whose answer is known.
type controlOutcome int

const (
	inconclusive controlOutcome = iota
	passed
	failed
)

// controlState decides when a model gets control questions, which is at most once. Other answers wait for them on mu,
// or the solver might finish first.
type controlState struct {
	mu sync.Mutex
	// streakItems are those of the model's first yeses, until it keeps two items apart.
	streakItems             []int32
	isStreakEnded, wasAsked bool
}

// extendStreak adds the items of a yes, and reports whether the streak now has suspectCount of them.
func (c *controlState) extendStreak(verdict answer.Verdict, suspectCount int, items ...int32) bool {
	if c.isStreakEnded = c.isStreakEnded || verdict == answer.No; c.isStreakEnded || verdict != answer.Yes {
		return false
	}
	c.streakItems = append(c.streakItems, items...)
	c.isStreakEnded = len(c.streakItems) >= suspectCount
	return c.isStreakEnded
}

// checkVerdict ends the run if a model that has said only yes also puts items together with nonsense. From its answers
// alone, the solver cannot tell such a model from items that form one cluster.
func (s *session) checkVerdict(ctx, inFlightCtx context.Context, question labeler.Question, verdict answer.Verdict) error {
	c := &s.controls
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.extendStreak(verdict, suspectYesCount, question.B) {
		return nil
	}
	const complaint = "said yes to every pair, and also to items paired with nonsense"
	return s.askControls(c.streakItems, complaint, func(item labeler.Item) (controlOutcome, error) {
		result, err := s.askPairs(ctx, inFlightCtx, &openai.Charge{QuestionCount: 1}, [2]labeler.Item{item, s.getUnrelatedItem()})
		return map[answer.Verdict]controlOutcome{answer.Yes: failed, answer.No: passed}[readVerdicts(result.text, 1)[1]], err
	})
}

// checkGrouping is checkVerdict for a set. A model is suspect if it has only made one group of each set, or if most of a
// reply is invalid. The solver would trust the rest of such a model's answers, since it checks few of them.
func (s *session) checkGrouping(ctx, inFlightCtx context.Context, set *answer.Set, grouping parsedGrouping, indices []int32) error {
	c := &s.controls
	c.mu.Lock()
	defer c.mu.Unlock()
	isSuspect := c.extendStreak(summarizeGrouping(grouping, len(indices)), minSuspectSetSize, indices...)
	if isSuspect {
		indices = c.streakItems
	}
	if isMostlyInvalid := grouping.isReadable && len(indices) >= minSuspectSetSize && 2*grouping.invalidCount > len(indices); !isSuspect && !isMostlyInvalid {
		return nil
	}
	const complaint = "cannot tell two copies of an item from nonsense"
	return s.askControls(indices, complaint, func(item labeler.Item) (controlOutcome, error) {
		unrelated := s.getUnrelatedItem()
		result, err := s.askSet(ctx, inFlightCtx, &openai.Charge{QuestionCount: 1}, set, []labeler.Item{item, unrelated, unrelated, item})
		return judgeControlSet(readGrouping(result.text, []int32{0, 1, 2, 3}, set.Names)), err
	})
}

// summarizeGrouping returns Yes if one group holds all the items that are not unsure, No if none does, and Unsure if
// there are fewer than two such items.
func summarizeGrouping(grouping parsedGrouping, itemCount int) answer.Verdict {
	sureCount := itemCount - len(grouping.Unsure)
	switch {
	case sureCount < 2:
		return answer.Unsure
	case slices.ContainsFunc(grouping.Groups, func(group answer.Group) bool { return len(group.Items) == sureCount }):
		return answer.Yes
	default:
		return answer.No
	}
}

// judgeControlSet expects the items 0 and 3 to have the same groups, with no other item in them.
func judgeControlSet(grouping parsedGrouping) controlOutcome {
	outcome := inconclusive
	for _, group := range grouping.Groups {
		if slices.Equal(group.Items, []int32{0, 3}) {
			outcome = passed
		} else if slices.Contains(group.Items, 0) || slices.Contains(group.Items, 3) {
			return failed
		}
	}
	if outcome == inconclusive && grouping.isReadable && grouping.invalidCount > 0 {
		return failed
	}
	return outcome
}

// askControls asks a control question about each of the last items, until the model has passed or failed.
func (s *session) askControls(items []int32, complaint string, ask func(labeler.Item) (controlOutcome, error)) error {
	if s.controls.wasAsked {
		return nil
	}
	s.controls.wasAsked = true
	failedCount := 0
	for _, index := range items[max(0, len(items)-controlCount):] {
		outcome, err := ask(s.queue.Item(index))
		if err != nil || outcome == passed {
			return err
		}
		if outcome == failed {
			failedCount++
		}
		if failedCount == failedControlCount {
			return fmt.Errorf("%w: %s %s; use a stronger model or a sharper --question, and akin runs drop-labeler to withdraw these answers",
				labeler.ErrUninformative, s.Traits().Name, complaint)
		}
	}
	return nil
}

func (s *session) getUnrelatedItem() labeler.Item {
	return labeler.Item{ID: unrelatedText, Values: slices.Repeat([]string{unrelatedText}, len(s.queue.Run().Columns))}
}
