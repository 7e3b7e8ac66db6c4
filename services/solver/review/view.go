package review

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/internal/describe"
)

const (
	maxCardCount, maxSuggestionCount       = 100, 20
	previewMemberCount, defaultMemberCount = 2, 6
	maxCaptionLength, maxDetailLength      = 300, 120
	// shortDetailLength is the length in bytes up to which details keep the order of their columns. Longer ones follow.
	shortDetailLength = 50
)

// view is what the page shows at one time.
type view struct {
	Name          string       `json:"name"`
	Question      string       `json:"question"`
	Version       string       `json:"version"`
	HasResult     bool         `json:"hasResult"`
	IsRunning     bool         `json:"isRunning"`
	IsRefitting   bool         `json:"isRefitting"`
	CanFinish     bool         `json:"canFinish"`
	CanOverlap    bool         `json:"canOverlap"`
	ItemCount     int          `json:"itemCount"`
	ClusterCount  int          `json:"clusterCount"`
	AcceptedCount int          `json:"acceptedCount"`
	ExpectedWrong *float64     `json:"expectedWrong"`
	LastEdit      string       `json:"lastEdit"`
	EditCount     int          `json:"editCount"`
	EditRevision  int64        `json:"editRevision"`
	Suggestions   []suggestion `json:"suggestions"`
	Cards         []card       `json:"cards"`
}

// suggestion is a likely merge if it has several clusters, and otherwise a likely split.
type suggestion struct {
	Text     string `json:"text"`
	Clusters []card `json:"clusters"`
}

type card struct {
	ID            int32    `json:"id"`
	Name          string   `json:"name"`
	Size          int      `json:"size"`
	DoubtfulCount int      `json:"doubtfulCount"`
	IsAccepted    bool     `json:"isAccepted"`
	Keywords      []string `json:"keywords"`
	Members       []member `json:"members"`
}

type member struct {
	ID      string   `json:"id"`
	Caption string   `json:"caption"`
	Detail  string   `json:"detail,omitempty"`
	Images  []string `json:"images,omitempty"`
	// Confidence is set only for a doubtful member.
	Confidence  *float64 `json:"confidence,omitzero"`
	IsConfirmed bool     `json:"isConfirmed,omitzero"`
	IsUnplaced  bool     `json:"isUnplaced,omitzero"`
	IsMatch     bool     `json:"isMatch,omitzero"`
	// OtherClusters holds the id and name of each other cluster of the item.
	OtherClusters []card `json:"otherClusters,omitempty"`
}

// parseIDs reads numbers separated by commas, and skips anything else.
func parseIDs(text string) (ids []int32) {
	for part := range strings.SplitSeq(text, ",") {
		if id, err := strconv.ParseInt(part, 10, 32); err == nil {
			ids = append(ids, int32(id))
		}
	}
	return ids
}

// buildView has a card for each cluster in the parameter ids. The parameter limits has the number of members for each.
func (p *page) buildView(r *http.Request) (any, error) {
	run := p.run
	v := view{
		Name: run.Name, Question: run.Question, Version: run.Version, HasResult: run.Outcome != nil,
		IsRunning: run.IsRunning, IsRefitting: run.IsRefitting, CanFinish: p.config.Session != nil,
		CanOverlap: run.Settings.GetMaxMemberships() != 1, ItemCount: len(run.Items.IDs), EditRevision: run.Series.Revision,
	}
	if descriptions := run.Series.ListDescriptions(); len(descriptions) > 0 {
		v.EditCount, v.LastEdit = len(descriptions), descriptions[len(descriptions)-1]
	}
	if run.Outcome == nil {
		return v, nil
	}
	if run.Outcome.Final && p.Confidence != nil {
		v.ExpectedWrong = &run.Outcome.Result.ExpectedWrong
	}
	for _, c := range p.clusters {
		if c.id == unclusteredID {
			continue
		}
		if v.ClusterCount++; c.isAccepted() {
			v.AcceptedCount++
		}
	}
	v.Suggestions = p.listSuggestions()
	ids, limits := parseIDs(r.FormValue("ids")), parseIDs(r.FormValue("limits"))
	for i, id := range ids[:min(len(ids), maxCardCount)] {
		limit := defaultMemberCount
		if i < len(limits) {
			limit = max(limit, int(limits[i]))
		}
		if c := p.clusterByID[id]; c != nil && len(c.members) > 0 {
			v.Cards = append(v.Cards, p.buildCard(c, limit))
		}
	}
	return v, nil
}

// listSuggestions returns the ambiguities on one or two clusters, unless the owner has accepted those.
func (p *page) listSuggestions() (suggestions []suggestion) {
	for _, ambiguity := range p.run.Outcome.Result.Ambiguities {
		if len(ambiguity.Clusters) > 2 || len(suggestions) == maxSuggestionCount {
			continue
		}
		s := suggestion{Text: ambiguity.Text}
		for _, index := range ambiguity.Clusters {
			s.Clusters = append(s.Clusters, p.buildCard(p.clusterByID[p.run.Outcome.Clusters[index]], previewMemberCount))
		}
		if slices.ContainsFunc(s.Clusters, func(c card) bool { return !c.IsAccepted }) {
			suggestions = append(suggestions, s)
		}
	}
	return suggestions
}

func (p *page) buildCard(c *clusterEntry, memberLimit int) card {
	built := card{ID: c.id, Name: p.getName(c), Size: len(c.members), DoubtfulCount: c.doubtfulCount, IsAccepted: c.isAccepted()}
	if c.id != unclusteredID {
		built.Keywords = p.vocabulary.ListKeywords(c.members, len(c.members))
	}
	for _, position := range p.sortMembers(c, p.isItemMatch)[:min(len(c.members), memberLimit)] {
		built.Members = append(built.Members, p.buildMember(position, c.id))
	}
	return built
}

func (p *page) buildMember(position, clusterID int32) member {
	id := p.items.IDs[position]
	m := member{
		ID: id, Caption: p.captioner.GetLabel(position, id, maxCaptionLength), IsConfirmed: p.isConfirmed(position, clusterID),
		IsUnplaced: p.Sets[position] == nil, IsMatch: p.isItemMatch(position),
	}
	if confidence := p.getConfidence(position, clusterID); confidence < minCertainConfidence && !m.IsUnplaced {
		m.Confidence = &confidence
	}
	for _, otherID := range p.Sets[position] {
		if otherID != clusterID {
			m.OtherClusters = append(m.OtherClusters, card{ID: otherID, Name: p.getName(p.clusterByID[otherID])})
		}
	}
	var details []string
	for column, name := range p.items.Columns {
		value := p.items.Cells[column][position]
		if address := p.findImage(id, column, value); address != "" {
			m.Images = append(m.Images, address)
		} else if value != "" && len(p.captioner.Columns) > 0 && !slices.Contains(p.captioner.Columns, column) && value != m.Caption {
			details = append(details, name+": "+describe.Truncate(value, maxDetailLength))
		}
	}
	slices.SortStableFunc(details, func(a, b string) int { return max(len(a), shortDetailLength) - max(len(b), shortDetailLength) })
	m.Detail = describe.Truncate(strings.Join(details, describe.Separator), maxDetailLength)
	return m
}

// findImage returns the address of the image that a cell names, or "".
func (p *page) findImage(itemID string, column int, value string) string {
	if p.config.IsImageURL != nil && p.config.IsImageURL(p.items.Columns[column], value) {
		return value
	}
	file, err := p.openImage(value)
	if err != nil {
		return ""
	}
	_ = file.Close()
	return fmt.Sprintf("image?item=%s&column=%d", url.QueryEscape(itemID), column)
}
