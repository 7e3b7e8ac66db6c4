package report

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/describe"
)

// The page stays the same size however large the run is.
const (
	cardsOpen, cardsShown = 12, 300
	membersShown          = 4
	doubtsShown           = 15
	labelersShown         = 200
	// sure is the confidence from which an item is not doubtful.
	sure = 0.99
)

// overview is what the page's template shows.
type overview struct {
	*Run
	Pairs int64
	// Groups counts the clusters of two or more, Alone the items in none of those, and Unplaced those still to come.
	Groups, Alone, Unplaced, Unasked int
	Cards, MoreCards                 []card
	Unlisted                         int
	Overlaps                         *overlaps
	Chart                            *chart
	Doubts                           []mention
	Doubtful                         int
	Noise                            []labelerNoise
	Ambiguities                      []ambiguity
}

type card struct {
	Cluster
	Size    int
	Percent float64
	Words   []string
	Typical []mention
}

// mention is an item in a list.
type mention struct {
	index      int32
	ID, Label  string
	Confidence float64
	Clusters   []Cluster
}

type labelerNoise struct {
	Name string
	cluster.Noise
}

type ambiguity struct {
	Text     string
	Clusters []Cluster
}

func newOverview(r *Run) *overview {
	n := int64(len(r.IDs))
	o := &overview{Run: r, Pairs: n * (n - 1) / 2, Chart: newChart(r.History, len(r.IDs))}
	if r.Result == nil {
		return o
	}
	groups := slices.DeleteFunc(profiles(r), func(p profile) bool { return p.size < 2 })
	o.Groups, o.Overlaps = len(groups), newOverlaps(r, groups)
	o.addCards(groups)
	o.countItems(groups)
	doubts := r.leastSure(sure)
	o.Doubtful, o.Doubts = len(doubts), r.mentions(doubts[:min(len(doubts), doubtsShown)])
	o.addLabelers()
	for _, a := range r.Result.Ambiguities[:min(len(r.Result.Ambiguities), doubtsShown)] {
		o.Ambiguities = append(o.Ambiguities, ambiguity{a.Text, r.clusters(a.Clusters)})
	}
	return o
}

func (o *overview) addCards(groups []profile) {
	vocabulary := describe.NewVocabulary(o.Cells, len(o.IDs))
	var cards []card
	for _, p := range groups[:min(len(groups), cardsShown)] {
		typical := o.Clusters[p.number].Typical
		if len(typical) == 0 {
			typical = p.sample
		}
		typical = typical[:min(len(typical), membersShown)]
		cards = append(cards, card{
			Cluster: o.Clusters[p.number], Size: p.size, Words: vocabulary.ListKeywords(p.sample, p.size), Typical: o.mentions(typical),
			Percent: 100 * float64(p.size) / float64(groups[0].size),
		})
	}
	open := min(len(cards), cardsOpen)
	o.Cards, o.MoreCards, o.Unlisted = cards[:open], cards[open:], len(groups)-len(cards)
}

func (o *overview) countItems(groups []profile) {
	isGroup := make([]bool, len(o.Clusters))
	for _, p := range groups {
		isGroup[p.number] = true
	}
	for item := range int32(len(o.IDs)) {
		switch row := o.row(item); {
		case row == nil && o.Live:
			o.Unplaced++
		case !slices.ContainsFunc(row, func(cluster int32) bool { return isGroup[cluster] }):
			o.Alone++
		}
		if o.unasked(item) {
			o.Unasked++
		}
	}
}

func (r *Run) unasked(item int32) bool {
	return r.Result != nil && int(item) < len(r.Result.Unasked) && r.Result.Unasked[item]
}

func (o *overview) addLabelers() {
	for i, noise := range o.Result.Labelers {
		if noise.Answers > 0 {
			o.Noise = append(o.Noise, labelerNoise{o.labeler(int32(i)), noise})
		}
	}
	slices.SortStableFunc(o.Noise, func(a, b labelerNoise) int { return cmp.Compare(b.Answers, a.Answers) })
	o.Noise = o.Noise[:min(len(o.Noise), labelersShown)]
	if all := o.Result.Noise; all != nil && len(o.Noise) != 1 {
		o.Noise = slices.Insert(o.Noise, 0, labelerNoise{"All answers", *all})
	}
}

// HasMisplaced reports whether some labeler has an error rate for sets.
func (o *overview) HasMisplaced() bool {
	return slices.ContainsFunc(o.Noise, func(noise labelerNoise) bool { return noise.Misplaced > 0 })
}

func (r *Run) labeler(number int32) string {
	if int(number) < len(r.Labelers) && r.Labelers[number] != "" {
		return r.Labelers[number]
	}
	return "unnamed"
}

// leastSure lists the items with a confidence under the limit, lowest first.
func (r *Run) leastSure(limit float64) []int32 {
	var items []int32
	for item := range int32(len(r.IDs)) {
		if c := r.confidence(item); c >= 0 && c < limit {
			items = append(items, item)
		}
	}
	slices.SortFunc(items, func(a, b int32) int { return cmp.Or(cmp.Compare(r.confidence(a), r.confidence(b)), int(a-b)) })
	return items
}

func (r *Run) mentions(items []int32) []mention {
	list := make([]mention, len(items))
	for i, item := range items {
		list[i] = mention{item, r.IDs[item], r.label(item), r.confidence(item), r.clusters(r.row(item))}
	}
	return list
}

func (r *Run) clusters(numbers []int32) []Cluster {
	list := make([]Cluster, len(numbers))
	for i, number := range numbers {
		list[i] = r.Clusters[number]
	}
	return list
}
