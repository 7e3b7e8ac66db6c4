// Package state holds the answer graph and the current assignment of items to clusters. It has no policy.
package state

import (
	"slices"

	"github.com/akin/akin/cluster/answer"
)

const (
	// MaxSharedCount is the largest count answer that is stored exactly.
	MaxSharedCount = 62
	// maxEarlierVotes is how many earlier votes on a pair an ObservationClass records.
	maxEarlierVotes = 15
	// minLevelCount covers pairs that share no cluster, one, and more than one.
	minLevelCount = 3
)

// Source is who gave an answer.
type Source uint8

// The sources.
const (
	SourceLabeler Source = iota
	SourceReviewer
	// SourceOwner is a constraint on a pair.
	SourceOwner
	sourceCount
)

// ObservationClass is everything that an answer's likelihood depends on, apart from the two items' clusters.
type ObservationClass struct {
	Labeler     int32
	Source      Source
	Verdict     answer.Verdict
	SharedCount uint8
	// SimilarityBin is the quantized similarity of the two items, or 0 without features.
	SimilarityBin uint8
	// EarlierYesCount and EarlierNoCount count the earlier votes on the same pair.
	EarlierYesCount, EarlierNoCount uint8
}

// IsPositive reports whether the answer says that the pair shares a cluster.
func (c ObservationClass) IsPositive() bool {
	return c.Verdict == answer.Yes || c.Verdict == answer.Count && c.SharedCount > 0
}

// IsInformative reports whether the answer is anything but "unsure".
func (c ObservationClass) IsInformative() bool { return c.Verdict != answer.Unsure }

// IsFirstVote reports whether no yes or no preceded the answer on its pair.
func (c ObservationClass) IsFirstVote() bool { return c.EarlierYesCount+c.EarlierNoCount == 0 }

// follow returns the class of the same answer had it followed previous on its pair.
func (c ObservationClass) follow(previous ObservationClass) ObservationClass {
	c.EarlierYesCount, c.EarlierNoCount = previous.EarlierYesCount, previous.EarlierNoCount
	if c.EarlierYesCount+c.EarlierNoCount < maxEarlierVotes {
		switch previous.Verdict {
		case answer.Yes:
			c.EarlierYesCount++
		case answer.No:
			c.EarlierNoCount++
		default:
		}
	}
	return c
}

// Link is an answer as one of its two items sees it.
type Link struct {
	Other int32
	// Class indexes Graph.Classes.
	Class uint32
}

// Graph holds every answer as an edge between two items.
type Graph struct {
	// Links holds each item's answers, oldest first.
	Links   [][]Link
	Classes []ObservationClass
	// AnswerCount is the number of edges.
	AnswerCount int
	// SourceCounts counts the edges by Source.
	SourceCounts [sourceCount]int
	// LevelCount is how many values of a pair's shared cluster count the classes tell apart. The last level stands
	// for all higher counts.
	LevelCount   int
	LabelerCount int
	// IsEdgeList means that the yeses are a graph's edges, where even a cluster may have few of its possible edges.
	IsEdgeList bool

	classIndex map[ObservationClass]uint32
}

// NewGraph returns a graph of itemCount items with no answers.
func NewGraph(itemCount int) *Graph {
	return &Graph{Links: make([][]Link, itemCount), LevelCount: minLevelCount, classIndex: map[ObservationClass]uint32{}}
}

// InternClass returns the index of class in Classes, adding it if it is new.
func (g *Graph) InternClass(class ObservationClass) uint32 {
	index, ok := g.classIndex[class]
	if !ok {
		index = uint32(len(g.Classes))
		g.classIndex[class] = index
		g.Classes = append(g.Classes, class)
		g.LevelCount = max(g.LevelCount, int(class.SharedCount)+2)
		g.LabelerCount = max(g.LabelerCount, int(class.Labeler)+1)
	}
	return index
}

// AddAnswer adds an answer as the first vote on its pair. If the pair may have earlier votes, call NumberRepeats next.
func (g *Graph) AddAnswer(pair answer.Pair, class ObservationClass) {
	index := g.InternClass(class)
	g.appendLink(pair.A, Link{pair.B, index})
	g.appendLink(pair.B, Link{pair.A, index})
	g.AnswerCount++
	g.SourceCounts[class.Source]++
}

// appendLink grows a list by a third at a time, since doubling would waste much of a run's largest allocation.
func (g *Graph) appendLink(item int32, link Link) {
	links := g.Links[item]
	if len(links) == cap(links) {
		links = append(make([]Link, 0, len(links)+max(8, len(links)/3)), links...)
	}
	g.Links[item] = append(links, link)
}

// NumberRepeats gives each later vote on a pair of the given items the class that records the earlier votes.
// It reorders items, which may hold duplicates.
func (g *Graph) NumberRepeats(items []int32) {
	slices.Sort(items)
	latest := map[int32]ObservationClass{}
	for _, item := range slices.Compact(items) {
		clear(latest)
		for i, link := range g.Links[item] {
			class := g.Classes[link.Class]
			if class.Source != SourceLabeler {
				continue
			}
			if previous, ok := latest[link.Other]; ok {
				class = class.follow(previous)
				g.Links[item][i].Class = g.InternClass(class)
			}
			latest[link.Other] = class
		}
	}
}

// CountVotes returns the number of answers on a pair from source or a more trusted one, and whether one is "unsure".
func (g *Graph) CountVotes(a, b int32, source Source) (voteCount int, hasUnsure bool) {
	if len(g.Links[a]) > len(g.Links[b]) {
		a, b = b, a
	}
	for _, link := range g.Links[a] {
		if link.Other == b && g.Classes[link.Class].Source >= source {
			voteCount++
			hasUnsure = hasUnsure || !g.Classes[link.Class].IsInformative()
		}
	}
	return voteCount, hasUnsure
}

// VisitAnswers visits once each answer between two items whose entries in sets are not nil.
func (g *Graph) VisitAnswers(sets [][]int32, visit func(item int32, link Link)) {
	for item, set := range sets {
		if set == nil {
			continue
		}
		for _, link := range g.Links[item] {
			if int(link.Other) < item && sets[link.Other] != nil {
				visit(int32(item), link)
			}
		}
	}
}

// Project returns the first informative vote on each pair among items, with each item numbered by its index in items.
// The classes keep only the verdict.
func (g *Graph) Project(items []int32) *Graph {
	projection := NewGraph(len(items))
	projection.IsEdgeList = g.IsEdgeList
	indices := make([]int32, len(g.Links))
	linkCount := 0
	for index, item := range items {
		indices[item] = int32(index) + 1
		linkCount += len(g.Links[item])
	}
	classes := make([]int64, len(g.Classes))
	for index, class := range g.Classes {
		if classes[index] = None; class.IsInformative() && class.IsFirstVote() {
			classes[index] = int64(projection.InternClass(ObservationClass{Verdict: class.Verdict, SharedCount: class.SharedCount}))
		}
	}
	links := make([]Link, 0, linkCount)
	for index, item := range items {
		start := len(links)
		for _, link := range g.Links[item] {
			if indices[link.Other] > 0 && classes[link.Class] != None {
				links = append(links, Link{indices[link.Other] - 1, uint32(classes[link.Class])})
			}
		}
		projection.Links[index] = links[start:len(links):len(links)]
	}
	projection.AnswerCount = len(links) / 2
	return projection
}
