package labeler

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/names"
)

// AppendItemJSON appends {"id":...,"fields":{...}}, with the fields in the order of their columns.
func AppendItemJSON(to []byte, columns []string, item Item) []byte {
	to = append(appendString(append(to, `{"id":`...), item.ID), `,"fields":{`...)
	for i, value := range item.Values {
		if i > 0 {
			to = append(to, ',')
		}
		to = appendString(append(appendString(to, columns[i]), ':'), value)
	}
	return append(to, "}}"...)
}

func appendString(to []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string always can be.
	return append(to, quoted...)
}

// AppendQuestionJSON appends {"id":...,"a":...,"b":...} or {"id":...,"items":[...],"names":[...]}. encodeItem returns
// an item as AppendItemJSON writes it.
func AppendQuestionJSON(to []byte, q Question, encodeItem func(index int32) []byte) []byte {
	to = strconv.AppendUint(append(to, `{"id":`...), q.ID, 10)
	if q.Set == nil {
		to = append(append(to, `,"a":`...), encodeItem(q.A)...)
		to = append(append(to, `,"b":`...), encodeItem(q.B)...)
		return append(to, '}')
	}
	to = append(to, `,"items":[`...)
	for i, item := range q.Set.Items {
		if i > 0 {
			to = append(to, ',')
		}
		to = append(to, encodeItem(item)...)
	}
	if to = append(to, ']'); len(q.Set.Names) > 0 {
		encodedNames, _ := json.Marshal(q.Set.Names) // Strings always marshal.
		to = append(append(to, `,"names":`...), encodedNames...)
	}
	return append(to, '}')
}

// ParseAnswerJSON reads {"id":7,"answer":"yes"}, {"id":7,"shared":2} or {"id":7,"groups":[...],"unsure":[...]}, with an
// optional "labeler". findQuestion is given the id, or 0 if there is none. getID returns the id of an item.
func ParseAnswerJSON(text []byte, findQuestion func(id uint64) (Question, error), getID func(index int32) string) (Answer, error) {
	var reply struct {
		ID, Answer, Shared, Labeler scalar
		// A reply to a pair may have anything under these names.
		Groups, Unsure json.RawMessage
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return Answer{}, errors.New("it is not a JSON object of plain values")
	}
	parsed := Answer{Labeler: string(reply.Labeler)}
	err := checkLabeler(parsed.Labeler)
	if err != nil {
		return Answer{}, err
	}
	if reply.ID != "" {
		if parsed.ID, err = strconv.ParseUint(string(reply.ID), 10, 64); err != nil {
			return Answer{}, errors.New(`its "id" is not a whole number`)
		}
	}
	asked, err := findQuestion(parsed.ID)
	if err != nil {
		return Answer{}, err
	}
	if parsed.ID = asked.ID; asked.Set != nil {
		message, err := parseGroupsJSON(reply.Groups, reply.Unsure)
		if err != nil {
			return Answer{}, fmt.Errorf("question %d: %w", asked.ID, err)
		}
		message.Id, message.Labeler = asked.ID, parsed.Labeler
		return AnswerFromMessage(message, asked.Set, getID)
	}
	if reply.Shared == "" {
		if parsed.Verdict, err = files.ParseVerdict(strings.TrimSpace(string(reply.Answer))); err != nil {
			return Answer{}, errors.New(`it needs an "answer" of "yes", "no" or "unsure", or a "shared" count`)
		}
		return parsed, nil
	}
	shared, err := strconv.ParseUint(string(reply.Shared), 10, 16)
	if err != nil {
		return Answer{}, errors.New(`its "shared" is not a whole number from 0 to 65535`)
	}
	parsed.Verdict, parsed.Shared = answer.Count, uint16(shared)
	return parsed, nil
}

// parseGroupsJSON reads the values of "groups" and "unsure", each of which is nil if its key is missing.
func parseGroupsJSON(groupsJSON, unsureJSON json.RawMessage) (*labelerv1.Answer, error) {
	if groupsJSON == nil && unsureJSON == nil {
		return nil, setquestion.ErrNoGroups
	}
	var groups []struct {
		Items json.RawMessage
		Name  scalar
	}
	if groupsJSON != nil && json.Unmarshal(groupsJSON, &groups) != nil {
		return nil, errors.New(`"groups" must be a list of objects such as {"items": ["x1", "x2"], "name": "refunds"}`)
	}
	message := &labelerv1.Answer{}
	for position, group := range groups {
		ids, err := parseIDsJSON(group.Items)
		if err != nil {
			return nil, fmt.Errorf(`group %d needs "items", a list of item ids`, position+1)
		}
		message.Groups = append(message.Groups, &labelerv1.Group{Items: ids, Name: string(group.Name)})
	}
	var err error
	if message.Unsure, err = parseIDsJSON(unsureJSON); err != nil && unsureJSON != nil {
		return nil, errors.New(`"unsure" must be a list of item ids`)
	}
	return message, nil
}

func parseIDsJSON(text json.RawMessage) (ids []string, err error) {
	var values []scalar
	err = json.Unmarshal(text, &values)
	for _, value := range values {
		ids = append(ids, string(value))
	}
	return ids, err
}

// checkLabeler refuses a bad name before the oracle does, which would refuse the answers beside it too.
func checkLabeler(name string) error {
	if name == "" {
		return nil
	}
	return names.Check("labeler", name)
}

// scalar is the text of a JSON string, number or boolean, since languages differ in which of them they print.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	switch value := string(text); {
	case value == "null":
	case text[0] == '{' || text[0] == '[':
		return errors.ErrUnsupported
	case strings.Contains(value, `\`) || strings.ToValidUTF8(value, "") != value:
		return json.Unmarshal(text, (*string)(s))
	default:
		*s = scalar(strings.Trim(value, `"`))
	}
	return nil
}

// QuestionMessage is a question as LabelerService carries it.
func QuestionMessage(queue Queue, q Question) *labelerv1.Question {
	run := queue.Run()
	return catalog.BuildQuestionMessage(q.ID, q.Pair, q.Set, run.IsReview, func(index int32) *labelerv1.Item {
		item := queue.Item(index)
		return catalog.ItemMessage(item.ID, run.Columns, item.Values)
	})
}

// AnswerFromMessage checks an answer as LabelerService carries it. set is nil for a pair, which needs no getID.
func AnswerFromMessage(message *labelerv1.Answer, set *answer.Set, getID func(index int32) string) (Answer, error) {
	parsed := Answer{ID: message.GetId(), Labeler: message.GetLabeler()}
	var err error
	switch {
	case set == nil:
		var vote answer.Answer
		vote, err = wire.Vote(message.GetVerdict(), message.GetShared())
		parsed.Verdict, parsed.Shared = vote.Verdict, vote.Shared
	case message.GetVerdict() != labelerv1.Verdict_VERDICT_UNSPECIFIED:
		err = setquestion.ErrNoGroups
	default:
		parsed.Grouping = &Grouping{}
		*parsed.Grouping, err = setquestion.NewSetResolver(set, getID).ParseGrouping(set, message.GetGroups(), message.GetUnsure())
	}
	if err = cmp.Or(err, checkLabeler(parsed.Labeler)); err != nil {
		return Answer{}, fmt.Errorf("question %d: %w", message.GetId(), err)
	}
	return parsed, nil
}

// NewIDGetter returns the getID of a queue's items.
func NewIDGetter(queue Queue) func(index int32) string {
	return func(index int32) string { return queue.Item(index).ID }
}

// Message is the traits as the API has them.
func (t Traits) Message() *oraclev1.LabelerTraits {
	billing := oraclev1.Billing_BILLING_PER_QUESTION
	if t.IsBilledByToken {
		billing = oraclev1.Billing_BILLING_PER_TOKEN
	}
	return &oraclev1.LabelerTraits{
		Name: t.Name, InFlight: int32(t.InFlight), Simulated: t.Simulated, Human: t.Human, NeedsCap: t.NeedsCap,
		Billing: billing, TokenPrice: t.TokenPrice, Idempotent: t.IsIdempotent, Reviewer: t.IsReviewer,
	}
}
