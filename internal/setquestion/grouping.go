package setquestion

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
)

const (
	// MaxNames bounds the names that one set lists, and the groups of one answer.
	MaxNames = 1024
	// MaxNameLength is the number of characters to which a proposed name is truncated.
	MaxNameLength = 120
)

// Grouping is what a labeler says of a set, by item index. The fields are those of answer.SetAnswer.
type Grouping struct {
	Groups []answer.Group
	Unsure []int32
}

// ErrNoGroups refuses an answer to a set that has the form of an answer to a pair.
var ErrNoGroups = errors.New(`it is a set, so its answer needs "groups" and no verdict; a labeler of pairs needs --set-size 2`)

// Pack returns the grouping as a message.
func (g Grouping) Pack() *oraclev1.Grouping { return wire.PackGrouping(g.Groups, g.Unsure) }

// UnpackGrouping undoes Pack. It validates nothing.
func UnpackGrouping(packed *oraclev1.Grouping) Grouping {
	return Grouping{wire.UnpackGroups(packed.GetGroups()), packed.GetUnsure()}
}

// KnownNames holds the first spelling of each of a run's cluster names, by its lower-case form. It may be nil.
type KnownNames map[string]string

// Add records a name, unless it is empty or known.
func (k KnownNames) Add(name string) {
	if key := strings.ToLower(name); k[key] == "" && name != "" {
		k[key] = name
	}
}

// NormalizeName makes a proposed name one trimmed line of at most MaxNameLength characters.
func NormalizeName(name string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(name, "\uFFFD"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.TrimSpace(fmt.Sprintf("%.*s", MaxNameLength, strings.Join(words, " ")))
}

// resolveName returns the listed or known name that equals a group's name apart from case, or else the normalized name.
func resolveName(name string, listed []string, known KnownNames) string {
	if name == "" || slices.Contains(listed, name) {
		return name
	}
	name = NormalizeName(name)
	key := strings.ToLower(name)
	if index := slices.IndexFunc(listed, func(other string) bool { return strings.ToLower(NormalizeName(other)) == key }); index >= 0 {
		return listed[index]
	}
	if spelling, ok := known[key]; ok {
		return spelling
	}
	return name
}

// NormalizeGrouping validates an answer to set, and returns a copy in which names are resolved, groups of one name are
// joined, and groups that say nothing are dropped: empty ones, and unnamed ones of one item. describeItem names an item
// in an error.
func NormalizeGrouping(set *answer.Set, grouping Grouping, known KnownNames, describeItem func(int32) string) (Grouping, error) {
	if len(grouping.Groups) > MaxNames {
		return Grouping{}, fmt.Errorf("it has %d groups, and the limit is %d", len(grouping.Groups), MaxNames)
	}
	if err := checkMembers(set, grouping.Unsure, describeItem); err != nil {
		return Grouping{}, fmt.Errorf(`"unsure" %w`, err)
	}
	normalized := Grouping{Unsure: slices.Clone(grouping.Unsure)}
	for position, group := range grouping.Groups {
		if err := checkMembers(set, group.Items, describeItem); err != nil {
			return Grouping{}, fmt.Errorf("group %d %w", position+1, err)
		}
		for _, item := range group.Items {
			if slices.Contains(grouping.Unsure, item) {
				return Grouping{}, fmt.Errorf(`the item %s is both in group %d and in "unsure"`, describeItem(item), position+1)
			}
		}
		normalized.Groups = addGroup(normalized.Groups, set, answer.Group{Items: slices.Clone(group.Items), Name: resolveName(group.Name, set.Names, known)})
	}
	return normalized, nil
}

func addGroup(groups []answer.Group, set *answer.Set, group answer.Group) []answer.Group {
	if !isInformative(group) {
		return groups
	}
	isProposal := !slices.Contains(set.Names, group.Name)
	index := slices.IndexFunc(groups, func(other answer.Group) bool {
		return group.Name != "" && (other.Name == group.Name || isProposal && strings.EqualFold(other.Name, group.Name))
	})
	if index < 0 {
		return append(groups, group)
	}
	for _, item := range group.Items {
		if !slices.Contains(groups[index].Items, item) {
			groups[index].Items = append(groups[index].Items, item)
		}
	}
	return groups
}

func isInformative(group answer.Group) bool {
	return len(group.Items) > 1 || len(group.Items) == 1 && group.Name != ""
}

// checkMembers returns the predicate of a sentence about members, unless they are distinct items of set.
func checkMembers(set *answer.Set, members []int32, describeItem func(int32) string) error {
	for position, item := range members {
		if !slices.Contains(set.Items, item) {
			return fmt.Errorf("has the item %s, which is not in the question", describeItem(item))
		}
		if slices.Contains(members[:position], item) {
			return fmt.Errorf("has the item %s twice", describeItem(item))
		}
	}
	return nil
}
