package files

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/table"
)

const (
	// unsureGroup is the group of an item that the labeler could not place.
	unsureGroup = "?"
	// listedNamesColumn holds answer.Set.Names as a JSON array, on any row of the question.
	listedNamesColumn = "listed_names"
)

var (
	setTableHeader = []string{"question", "id", "group", "name", "labeler", listedNamesColumn}
	setTableLayout = table.Layout{Known: setTableHeader, Positional: true}
	// groupNumberList matches several group numbers in one cell, such as "1, 3".
	groupNumberList = regexp.MustCompile(`^\d+( *[,;+ ] *\d+)+$`)
	groupNumber     = regexp.MustCompile(`\d+`)
)

func isSetTable(rows *table.Reader) bool {
	return rows.Column("question") >= 0 && rows.Column("id") >= 0 && rows.Column("group") >= 0 && rows.Column("answer", "shared") < 0
}

// setRows collects the rows of one labeler's answer to one question, which need not be adjacent.
type setRows struct {
	answer.SetAnswer
	// groupKeys holds the cell of the column group for each of Groups.
	groupKeys []string
	rowCount  int
}

// readSetTable reads `question,id,group[,name][,labeler][,listed_names]`.
func (r *answerReader) readSetTable(rows *table.Reader) error {
	indexByName := map[string]int{}
	for _, name := range setTableHeader {
		indexByName[name] = rows.Column(name, strings.ReplaceAll(name, "_", " "))
	}
	readCell := func(name string) string { return getCell(rows.Row(), indexByName[name]) }
	var questions []*setRows
	questionByKey := map[[2]string]*setRows{}
	for rows.Next() {
		key := [2]string{readCell("question"), strings.ToLower(readCell("labeler"))}
		if key[0] == "" {
			return rows.Errorf("the row names no question: give every row of a set the same value under question")
		}
		question := questionByKey[key]
		if question == nil {
			question = &setRows{}
			question.Labeler, _ = r.labelers.Number(readCell("labeler"))
			questionByKey[key], questions = question, append(questions, question)
		}
		item, isKnown, err := r.resolveID(readCell("id"))
		if err == nil && isKnown {
			err = question.addRow(item, readCell("group"), readCell("name"), readCell(listedNamesColumn))
		}
		if err != nil {
			return rows.Errorf("%w", err)
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if err := checkLabelerCells(questionByKey); err != nil {
		return table.InFile(r.path, err)
	}
	usedNames := map[string]bool{}
	for _, question := range questions {
		question.resolveGroups(usedNames)
		r.addSetRows(question)
	}
	return nil
}

// checkLabelerCells refuses a question whose labeler is named on only some rows, which would count as two answers.
func checkLabelerCells(questionByKey map[[2]string]*setRows) error {
	var incomplete []string
	for key := range questionByKey {
		if key[1] != "" && questionByKey[[2]string{key[0], ""}] != nil {
			incomplete = append(incomplete, key[0])
		}
	}
	if len(incomplete) > 0 {
		return fmt.Errorf("only some rows of question %.40q name a labeler: fill in labeler on all of its rows, or on none", slices.Min(incomplete))
	}
	return nil
}

func (s *setRows) addRow(item int32, group, name, listedNames string) error {
	s.rowCount++
	if s.Items = appendDistinct(s.Items, item); len(s.Items) > answer.MaxSetSize {
		return fmt.Errorf("the question has more than the limit of %d items", answer.MaxSetSize)
	}
	if listedNames != "" && json.Unmarshal([]byte(listedNames), &s.Names) != nil {
		return fmt.Errorf(`%s holds %.40q, but expected a JSON array such as ["refunds","login"]`, listedNamesColumn, listedNames)
	}
	var keys []string
	switch {
	case group == unsureGroup && name == "" || strings.EqualFold(group, answer.Unsure.Word()):
		s.Unsure = appendDistinct(s.Unsure, item)
	case groupNumberList.MatchString(group) && name == "":
		keys = groupNumber.FindAllString(group, -1)
	case group != "" && group != unsureGroup:
		keys = []string{group}
	case name != "":
		keys = []string{name}
	}
	for _, key := range keys {
		index := slices.IndexFunc(s.groupKeys, func(other string) bool { return strings.EqualFold(other, key) })
		if index < 0 {
			index, s.groupKeys, s.Groups = len(s.Groups), append(s.groupKeys, key), append(s.Groups, answer.Group{})
		}
		target := &s.Groups[index]
		if target.Items = appendDistinct(target.Items, item); target.Name == "" {
			target.Name = name
		} else if name != "" && !strings.EqualFold(name, target.Name) {
			return fmt.Errorf("group %.40q of this question is named both %.40q and %.40q", key, target.Name, name)
		}
	}
	if slices.Contains(s.Unsure, item) && slices.ContainsFunc(s.Groups, func(g answer.Group) bool { return slices.Contains(g.Items, item) }) {
		return errors.New(`the item has both a group and "?" in this question: keep one of its rows`)
	}
	return nil
}

// resolveGroups drops the groups that say nothing, and completes Names. usedNames holds the names of earlier questions in
// lower case. A group with such a name is that cluster, whether or not the table says that it was listed.
func (s *setRows) resolveGroups(usedNames map[string]bool) {
	for i := range s.Groups {
		group := &s.Groups[i]
		// A listed name may stand in either column.
		if listed := table.FindColumn(s.Names, cmp.Or(group.Name, s.groupKeys[i])); listed >= 0 {
			group.Name = s.Names[listed]
		} else if group.Name != "" && (usedNames[strings.ToLower(group.Name)] || len(s.Items) == 1) {
			s.Names = append(s.Names, group.Name)
		}
		usedNames[strings.ToLower(group.Name)] = true
	}
	s.Groups = slices.DeleteFunc(s.Groups, func(group answer.Group) bool { return len(group.Items) == 1 && group.Name == "" })
}

// addSetRows adds a question's answer, as a pair if it has two items and no names.
func (r *answerReader) addSetRows(s *setRows) {
	hasNames := len(s.Names) > 0 || slices.ContainsFunc(s.Groups, func(g answer.Group) bool { return g.Name != "" })
	switch {
	case len(s.Unsure) == len(s.Items) && r.labelers.IDs[s.Labeler] == "" || len(s.Items) == 0:
		r.Blank += s.rowCount
	case len(s.Items) == 1 && !hasNames:
		r.singleItemCount += s.rowCount
	case len(s.Items) == 2 && !hasNames:
		vote := answer.Answer{Pair: answer.Pair{A: s.Items[0], B: s.Items[1]}, Labeler: s.Labeler, Verdict: answer.No}
		if len(s.Unsure) > 0 {
			vote.Verdict = answer.Unsure
		} else if len(s.Groups) > 0 {
			vote.Verdict = answer.Yes
		}
		r.List = append(r.List, vote)
	default:
		r.Sets = append(r.Sets, s.SetAnswer)
	}
}

func appendDistinct(values []int32, value int32) []int32 {
	if slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}
