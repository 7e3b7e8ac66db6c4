package labelertest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/akin/akin/cluster/answer"
)

// ExpectGroupings fails the test unless the answers to sets are these, oldest first. An answer is its sorted groups and
// then its unsure items, as in "#~1[3 5] even[0 2] ?[7]". Placeholders are numbered in the order of their first use.
func (r *Run) ExpectGroupings(expected ...string) {
	r.t.Helper()
	var actual, placeholders []string
	for _, given := range r.SetAnswers() {
		var parts []string
		for _, group := range given.Groups {
			name := group.Name
			if key, _ := answer.SplitName(name); answer.IsPlaceholder(key) {
				if !slices.Contains(placeholders, key) {
					placeholders = append(placeholders, key)
				}
				name = fmt.Sprint(answer.PlaceholderPrefix, slices.Index(placeholders, key)+1) + name[len(key):]
			}
			parts = append(parts, fmt.Sprintf("%s%v", name, slices.Sorted(slices.Values(group.Items))))
		}
		if slices.Sort(parts); len(given.Unsure) > 0 {
			parts = append(parts, fmt.Sprintf("?%v", slices.Sorted(slices.Values(given.Unsure))))
		}
		actual = append(actual, strings.Join(parts, " "))
	}
	if !slices.Equal(actual, expected) {
		r.t.Fatalf("the answers to sets are %q, expected %q", actual, expected)
	}
}
