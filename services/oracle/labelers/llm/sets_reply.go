package llm

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/services/oracle/labeler"
)

// maxGroupsPerItem keeps a runaway reply within the oracle's limit on the groups of one answer.
const maxGroupsPerItem = setquestion.MaxNames / answer.MaxSetSize

var (
	setLinePattern = regexp.MustCompile(`^[\s*"'-]*([a-zA-Z]{1,2})[*"']*\s*[:)][\s*]*(.*?)[\s*,]*$`)
	// groupNumbersPattern also takes "group 3", "#3" and "3, 7", which no model means as a name.
	groupNumbersPattern = regexp.MustCompile(`(?i)^(?:(?:group\s*|#)?\d+[\s,.]*)+$`)
	// numberedNamePattern is a line of the prompt's list that a model has copied.
	numberedNamePattern = regexp.MustCompile(`^(\d+)\W+(.*?)"?$`)
	unsurePattern       = regexp.MustCompile(`(?i)^[\s"]*(\?|unsure)[\s"]*$`)
	wordPattern         = regexp.MustCompile(`[\pL\pN]`)
	digitsPattern       = regexp.MustCompile(`\d+`)
)

// setReply holds the texts that a reply gives for each local id. An id that is repeated has several.
type setReply map[string][]string

func (r setReply) add(id, text string) {
	id = strings.ToLower(id)
	r[id] = append(r[id], text)
}

// UnmarshalJSONFrom keeps the repeated names of an object, and takes numbers and arrays as well as strings.
func (r *setReply) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New("the reply is not a JSON object")
	}
	for *r = (setReply{}); decoder.PeekKind() == '"'; {
		var id string
		var value any
		if err := errors.Join(json.UnmarshalDecode(decoder, &id), json.UnmarshalDecode(decoder, &value)); err != nil {
			return err
		}
		r.add(id, formatReplyValue(value))
	}
	_, err := decoder.ReadToken()
	return err
}

func formatReplyValue(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		if value >= 0 && value == float64(int32(value)) {
			return strconv.Itoa(int(value))
		}
	case []any:
		texts := make([]string, len(value))
		for i, element := range value {
			texts[i] = formatReplyValue(element)
		}
		return strings.Join(texts, ";")
	}
	return "?"
}

// parsedGrouping is what a reply says of a set.
type parsedGrouping struct {
	labeler.Grouping
	// isReadable means that the reply mentions some item.
	isReadable bool
	// invalidCount is the number of items that are in Unsure although the model did not say so.
	invalidCount int
}

// readGrouping returns what a reply says of the items with these indices. An item that it omits, contradicts itself on,
// or puts in a group that is not listed is unsure.
func readGrouping(text string, indices []int32, listedNames []string) (grouping parsedGrouping) {
	reply := parseSetReply(removeThinking(text), len(indices))
	for position, index := range indices {
		texts := slices.Compact(reply[formatLocalID(position)])
		grouping.isReadable = grouping.isReadable || len(texts) > 0
		var names []string
		isValid := len(texts) == 1
		if isValid {
			names, isValid = resolveGroups(texts[0], listedNames)
		}
		if !isValid {
			grouping.Unsure = append(grouping.Unsure, index)
			if len(texts) != 1 || !unsurePattern.MatchString(texts[0]) {
				grouping.invalidCount++
			}
		}
		for _, name := range names {
			addMember(&grouping.Grouping, name, index)
		}
	}
	for i, group := range grouping.Groups {
		if !slices.Contains(listedNames, group.Name) && answer.IsPlaceholder(group.Name) {
			grouping.Groups[i].Name = ""
		}
	}
	return grouping
}

func parseSetReply(text string, itemCount int) setReply {
	mentionsItem := func(reply setReply) bool {
		for position := range itemCount {
			if len(reply[formatLocalID(position)]) > 0 {
				return true
			}
		}
		return false
	}
	if reply, isFound := findLastJSON(text, mentionsItem, jsontext.AllowDuplicateNames(true)); isFound {
		return reply
	}
	reply := setReply{}
	for line := range strings.Lines(text) {
		if match := setLinePattern.FindStringSubmatch(line); match != nil {
			reply.add(match[1], match[2])
		}
	}
	return reply
}

// resolveGroups returns the names of the groups in one item's text, or false if that item is unsure.
func resolveGroups(text string, listedNames []string) (names []string, isKnown bool) {
	for part := range strings.SplitSeq(text, ";") {
		part = strings.Trim(setquestion.NormalizeName(part), `" `)
		if match := numberedNamePattern.FindStringSubmatch(part); match != nil {
			if name, isListed := findListedName(match[1], listedNames); isListed && strings.EqualFold(name, match[2]) {
				part = match[1]
			}
		}
		switch lowerCase := strings.ToLower(part); {
		case lowerCase == "" || lowerCase == "none" || lowerCase == "no group":
		case unsurePattern.MatchString(part) || !wordPattern.MatchString(part) || lowerCase == "group" || answer.IsPlaceholder(part):
			return nil, false
		case !groupNumbersPattern.MatchString(part):
			names = append(names, part)
		default:
			for _, number := range digitsPattern.FindAllString(part, -1) {
				name, isListed := findListedName(number, listedNames)
				if len(listedNames) == 0 {
					// The model numbers its own groups, and the numbers mean nothing outside this reply.
					name = answer.PlaceholderPrefix + number
				} else if !isListed {
					return nil, false
				}
				names = append(names, name)
			}
		}
	}
	if len(names) > maxGroupsPerItem {
		return nil, false
	}
	return names, true
}

func findListedName(number string, listedNames []string) (name string, isListed bool) {
	if position, err := strconv.Atoi(number); err == nil && position >= 1 && position <= len(listedNames) {
		return listedNames[position-1], true
	}
	return "", false
}

func addMember(grouping *labeler.Grouping, name string, index int32) {
	position := slices.IndexFunc(grouping.Groups, func(group answer.Group) bool { return strings.EqualFold(group.Name, name) })
	if position < 0 {
		grouping.Groups = append(grouping.Groups, answer.Group{Name: name, Items: []int32{index}})
	} else if group := &grouping.Groups[position]; !slices.Contains(group.Items, index) {
		group.Items = append(group.Items, index)
	}
}
