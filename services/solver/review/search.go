package review

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	maxTargetCount = 20
	// comparedMemberCount is the number of typical members by which a target's similarity is judged.
	comparedMemberCount = 3
)

// page is one request for a run.
type page struct {
	*clusterIndex
	run    *Run
	config Config
	// terms are the words of the search, in lower case.
	terms []string
}

func containsAll(text string, terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(text, term) })
}

// isItemMatch is false for every item if there is no search.
func (p *page) isItemMatch(position int32) bool {
	return len(p.terms) > 0 && containsAll(p.getSearchTexts()[position], p.terms)
}

func (p *page) isTitleMatch(c *clusterEntry) bool {
	return len(p.terms) > 0 && c.id != unclusteredID && containsAll(strings.ToLower(fmt.Sprint("cluster ", c.id, " ", p.getName(c))), p.terms)
}

func (p *page) getName(c *clusterEntry) string {
	if c.outcomeIndex < 0 {
		return ""
	}
	return p.run.Outcome.GetClusterName(c.outcomeIndex, p.run.UserNames)
}

// searchClusters returns the clusters that match the search: those whose title does, and then those with a member that
// does. Each part is sorted by compare.
func (p *page) searchClusters(compare func(a, b *clusterEntry) int) []*clusterEntry {
	var byTitle, byMember []*clusterEntry
	for _, c := range p.clusters {
		if p.isTitleMatch(c) {
			byTitle = append(byTitle, c)
		} else if len(p.terms) == 0 || slices.ContainsFunc(c.members, p.isItemMatch) {
			byMember = append(byMember, c)
		}
	}
	slices.SortStableFunc(byTitle, compare)
	slices.SortStableFunc(byMember, compare)
	return append(byTitle, byMember...)
}

func compareSizes(a, b *clusterEntry) int { return len(b.members) - len(a.members) }

// compareUncertainty puts the clusters with the most expected errors first, and accepted ones last.
func compareUncertainty(a, b *clusterEntry) int {
	getScore := func(c *clusterEntry) float64 {
		if c.isAccepted() {
			return -1
		}
		return c.expectedWrong
	}
	return cmp.Or(cmp.Compare(getScore(b), getScore(a)), compareSizes(a, b))
}

// listClusterIDs returns the ids of all clusters that match the search, in the order that the parameter sort names.
func (p *page) listClusterIDs(r *http.Request) (any, error) {
	compare := compareUncertainty
	switch r.FormValue("sort") {
	case "size":
		compare = compareSizes
	case "number":
		compare = func(a, b *clusterEntry) int { return cmp.Compare(a.id, b.id) }
	}
	ids := []int32{}
	for _, c := range p.searchClusters(compare) {
		ids = append(ids, c.id)
	}
	return ids, nil
}

// listTargets returns the clusters that match the search and are most like the parameters item, or else like the
// parameter cluster. It omits the clusters in the parameter except.
func (p *page) listTargets(r *http.Request) (any, error) {
	var subjects []int32
	for _, id := range r.Form["item"] {
		if position, found := p.getPositionByID()[id]; found {
			subjects = append(subjects, position)
		}
	}
	for _, id := range parseIDs(r.FormValue("cluster")) {
		if c := p.clusterByID[id]; c != nil {
			subjects = c.members
		}
	}
	getSimilarity, similarities := p.vocabulary.NewSimilarity(subjects), make(map[int32]float64, len(p.clusters))
	for _, c := range p.clusters {
		members := c.typical
		if len(members) == 0 {
			members = c.members
		}
		similarities[c.id] = getSimilarity(members[:min(len(members), comparedMemberCount)])
	}
	exceptIDs, targets := append(parseIDs(r.FormValue("except")), unclusteredID), []card{}
	for _, c := range p.searchClusters(func(a, b *clusterEntry) int {
		return cmp.Or(cmp.Compare(similarities[b.id], similarities[a.id]), compareSizes(a, b))
	}) {
		if len(targets) < maxTargetCount && !slices.Contains(exceptIDs, c.id) {
			targets = append(targets, p.buildCard(c, previewMemberCount))
		}
	}
	return targets, nil
}
