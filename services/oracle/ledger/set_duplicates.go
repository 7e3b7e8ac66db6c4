package ledger

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/akin/akin/cluster/answer"
)

// RemoveDuplicates removes from answers one for each equal answer that the ledger has ever had. Equal answers have the
// same labeler, items and grouping. The listed names are ignored, since a table of answers does not record them.
func (s *Sets) RemoveDuplicates(answers []answer.SetAnswer) []answer.SetAnswer {
	if len(answers) == 0 {
		return nil
	}
	counts := map[[sha256.Size]byte]int{}
	for _, entry := range s.answers {
		counts[computeDigest(entry.getAnswer())]++
	}
	return slices.DeleteFunc(answers, func(a answer.SetAnswer) bool {
		digest := computeDigest(a)
		counts[digest]--
		return counts[digest] >= 0
	})
}

func computeDigest(a answer.SetAnswer) [sha256.Size]byte {
	sortItems := func(items []int32) []int32 { return slices.Sorted(slices.Values(items)) }
	groups := make([]string, len(a.Groups))
	for index, group := range a.Groups {
		groups[index] = fmt.Sprintf("%v%q", sortItems(group.Items), strings.ToLower(group.Name))
	}
	slices.Sort(groups)
	return sha256.Sum256(fmt.Append(nil, a.Labeler, sortItems(a.Items), sortItems(a.Unsure), groups))
}
