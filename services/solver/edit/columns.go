package edit

import (
	"fmt"
	"slices"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/outcome"
)

// checkColumnRules returns an error if c gives an item a cluster that the run's DistinctWithin or Block forbids.
// before and after are assignments without and with c.
// The rules cannot be overruled, since the solver needs consistent constraints.
func (e *editor) checkColumnRules(c *constraint, before, after *outcome.Assignment) error {
	for _, rule := range []struct {
		column, flag, relation string
		forbidsEqual           bool
	}{
		{e.Settings.GetDistinctWithin(), "--distinct-within", "the same", true},
		{e.Settings.GetBlock(), "--block", "a different", false},
	} {
		values, err := e.Items.EncodeColumn(rule.column, rule.flag)
		if err != nil {
			return err
		}
		if a, b := findForbiddenPair(before, after, values, rule.forbidsEqual); a >= 0 {
			reason := fmt.Sprintf("this run keeps items with %s %.40q apart", rule.relation, rule.column)
			return rpc.Conflict("the edit [%s] would put %s in one cluster, but %s", c.description, e.describeItems([]int32{a, b}), reason)
		}
	}
	return nil
}

// findForbiddenPair returns the positions of an item that joins a cluster in after and of another member whose value
// is equal, or with forbidsEqual false different. It returns -1 if there are none. A negative value is no value.
func findForbiddenPair(before, after *outcome.Assignment, values []int32, forbidsEqual bool) (a, b int32) {
	// For each cluster and value, one member that has it.
	membersByValue := map[int32]map[int32]int32{}
	for _, isJoining := range []bool{false, true} {
		for position, value := range values {
			for _, id := range after.Sets[position] {
				if value < 0 || slices.Contains(before.Sets[position], id) == isJoining {
					continue
				}
				if membersByValue[id] == nil {
					membersByValue[id] = map[int32]int32{}
				}
				if other := findForbiddenMember(membersByValue[id], value, forbidsEqual); isJoining && other >= 0 {
					return int32(position), other
				}
				membersByValue[id][value] = int32(position)
			}
		}
	}
	return -1, -1
}

func findForbiddenMember(memberByValue map[int32]int32, value int32, forbidsEqual bool) int32 {
	if forbidsEqual {
		if member, found := memberByValue[value]; found {
			return member
		}
		return -1
	}
	for otherValue, member := range memberByValue {
		if otherValue != value {
			return member
		}
	}
	return -1
}
