package simulate

import (
	"fmt"
	"slices"

	"github.com/akin/akin/cluster/answer"
)

// Naming says which names a SetLabeler proposes for groups that are not listed.
type Naming uint8

const (
	// OpaqueNames gives each new group a name of its own, so one cluster may get several.
	OpaqueNames Naming = iota
	// TrueNames gives a group its cluster's name.
	TrueNames
	// NoNames proposes none.
	NoNames
)

// opaqueNameFormat takes a cluster and a random number. The cluster lets a stateless labeler recognize the name.
const opaqueNameFormat = "group-%d-%x"

// SetLabeler answers sets from the truth, with the errors of Noise.Misplace and Noise.Unsure. It is safe for concurrent use.
type SetLabeler struct {
	labeler       Labeler
	clusterNames  []string
	clusterByName map[string]int32
	isOverlapping bool
}

// NewSetLabeler returns a set labeler with the truth, noise, seed and keys of labeler. clusterNames, which may be nil,
// holds the true name of each cluster. Those names are recognized whatever Noise.Naming is.
func NewSetLabeler(labeler Labeler, clusterNames []string) *SetLabeler {
	l := &SetLabeler{labeler: labeler, clusterNames: clusterNames, clusterByName: map[string]int32{}}
	l.isOverlapping = slices.ContainsFunc(labeler.Truth, func(clusters []int32) bool { return len(clusters) > 1 })
	for cluster, name := range clusterNames {
		l.clusterByName[name] = int32(cluster)
	}
	return l
}

// clusterGroup is the group of one true cluster. Only a listed one has a name.
type clusterGroup struct {
	answer.Group
	cluster int32
}

// Answer returns the answer to the repeatIndex-th asking of set, counted from 0. Only Noise.Fresh makes repeats differ.
func (l *SetLabeler) Answer(set answer.Set, repeatIndex int) answer.SetAnswer {
	noise := &l.labeler.Noise
	generator := splitMix(l.labeler.Seed ^ setStream).derive(uint64(len(set.Names)))
	for _, item := range set.Items {
		generator = generator.derive(l.labeler.getKey(item))
	}
	groups := l.listNamedGroups(set.Names, &generator)
	if noise.Fresh {
		generator = generator.derive(uint64(repeatIndex))
	}

	result := answer.SetAnswer{Set: set}
	var judgedItems []int32
	for _, item := range set.Items {
		if noise.Unsure > 0 && generator.drawUniform() < noise.Unsure {
			result.Unsure = append(result.Unsure, item)
			continue
		}
		judgedItems = append(judgedItems, item)
		for _, cluster := range l.labeler.Truth[item] {
			if findGroup(groups, cluster) < 0 {
				groups = append(groups, clusterGroup{cluster: cluster})
			}
		}
	}
	for _, item := range judgedItems {
		l.assignItem(item, groups, &generator)
	}
	for _, group := range groups {
		if group.Name == "" && len(group.Items) > 1 {
			group.Name = l.proposeName(group.cluster, &generator)
		} else if group.Name == "" || len(group.Items) == 0 {
			continue
		}
		result.Groups = append(result.Groups, group.Group)
	}
	return result
}

func findGroup(groups []clusterGroup, cluster int32) int {
	return slices.IndexFunc(groups, func(group clusterGroup) bool { return group.cluster == cluster })
}

// listNamedGroups returns an empty group for each cluster that has a listed name, under a random one of those names.
func (l *SetLabeler) listNamedGroups(names []string, generator *splitMix) (groups []clusterGroup) {
	nameCounts := map[int32]int{}
	for _, name := range names {
		cluster, ok := l.recognizeName(name)
		if !ok {
			continue
		}
		*generator = generator.derive(uint64(cluster))
		if nameCounts[cluster]++; nameCounts[cluster] == 1 {
			groups = append(groups, clusterGroup{answer.Group{Name: name}, cluster})
		} else if generator.drawIndex(nameCounts[cluster]) == 0 {
			groups[findGroup(groups, cluster)].Name = name
		}
	}
	return groups
}

// assignItem adds item to its clusters' groups. Each membership is dropped with probability Misplace. In a partition,
// half of the dropped items join another group. Under overlap, each item joins one with probability Misplace.
func (l *SetLabeler) assignItem(item int32, groups []clusterGroup, generator *splitMix) {
	errorRate, joinProbability := l.labeler.Noise.Misplace, 0.0
	var otherIndices []int
	for index, group := range groups {
		switch {
		case !slices.Contains(l.labeler.Truth[item], group.cluster):
			otherIndices = append(otherIndices, index)
		case generator.drawUniform() < errorRate:
			joinProbability = 0.5
		default:
			groups[index].Items = append(group.Items, item)
		}
	}
	if l.isOverlapping {
		joinProbability = errorRate
	}
	if len(otherIndices) > 0 && generator.drawUniform() < joinProbability {
		joined := &groups[otherIndices[generator.drawIndex(len(otherIndices))]]
		joined.Items = append(joined.Items, item)
	}
}

func (l *SetLabeler) proposeName(cluster int32, generator *splitMix) string {
	switch naming := l.labeler.Noise.Naming; {
	case naming == NoNames:
		return ""
	case naming == OpaqueNames:
		return fmt.Sprintf(opaqueNameFormat, cluster, uint32(generator.drawBits()))
	case int(cluster) < len(l.clusterNames):
		return l.clusterNames[cluster]
	default:
		return fmt.Sprintf(opaqueNameFormat, cluster, 0)
	}
}

func (l *SetLabeler) recognizeName(name string) (cluster int32, ok bool) {
	if cluster, ok = l.clusterByName[name]; ok {
		return cluster, true
	}
	var suffix uint32
	_, err := fmt.Sscanf(name, opaqueNameFormat, &cluster, &suffix)
	return cluster, err == nil
}
