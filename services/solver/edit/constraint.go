// Package edit turns an owner's edits into constraints, and makes outcomes and algorithms satisfy them.
//
// A constraint labels items with cluster ids, which are therefore also the keys in the ledger. Besides the edited items
// it lists anchors: other members, which identify each cluster in results that are computed later. Any later edit may
// move an anchor. Where other statements conflict, the later one wins, and Editor refuses to create such a conflict
// unless it is told to.
package edit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// maxClusterID bounds the tables that are indexed by cluster id.
const maxClusterID = 1 << 25

const (
	kindMove   = oraclev1.ConstraintKind_CONSTRAINT_KIND_MOVE
	kindMerge  = oraclev1.ConstraintKind_CONSTRAINT_KIND_MERGE
	kindSplit  = oraclev1.ConstraintKind_CONSTRAINT_KIND_SPLIT
	kindPair   = oraclev1.ConstraintKind_CONSTRAINT_KIND_PAIR
	kindLabels = oraclev1.ConstraintKind_CONSTRAINT_KIND_LABELS
	kindAccept = oraclev1.ConstraintKind_CONSTRAINT_KIND_ACCEPT
)

// constraint is an oraclev1.Constraint with its keys parsed. Items are the oracle's indices.
type constraint struct {
	kind        oraclev1.ConstraintKind
	description string
	// labels of a split list the anchors of the split cluster before any other anchor.
	labels []label
	// pair is set for kindPair.
	pair *pairStatement
	// mergedIDs are one cluster, which has the first id.
	mergedIDs []int32
	names     map[int32]string
	undo      []byte
}

type label struct {
	item int32
	// ids is ascending and never nil.
	ids                 []int32
	isPartial, isAnchor bool
}

type pairStatement struct {
	answer.Pair
	isTogether bool
}

func parseConstraint(message *oraclev1.Constraint) (*constraint, error) {
	c := &constraint{kind: message.GetKind(), description: message.GetDescription(), undo: message.GetUndo(), names: map[int32]string{}}
	var firstErr error
	parseKeys := func(keys ...string) []int32 {
		ids := make([]int32, len(keys))
		for i, key := range keys {
			id, err := strconv.Atoi(key)
			if (err != nil || id < 1 || id > maxClusterID) && firstErr == nil {
				firstErr = rpc.Invalid("the constraint %.80q has the key %.80q: a key must be a cluster id from 1 to %d", c.description, key, maxClusterID)
			}
			ids[i] = int32(id)
		}
		return ids
	}
	c.mergedIDs = parseKeys(message.GetMergedKeys()...)
	for key, name := range message.GetKeyNames() {
		c.names[parseKeys(key)[0]] = name
	}
	items := message.GetItems()
	if c.kind == kindPair {
		if len(items) != 2 {
			return nil, rpc.Invalid("the constraint %.80q is on a pair, but lists %d items", c.description, len(items))
		}
		c.pair = &pairStatement{answer.Pair{A: items[0].GetIndex(), B: items[1].GetIndex()}, message.GetVerdict() == labelerv1.Verdict_VERDICT_YES}
		return c, firstErr
	}
	for _, item := range items {
		c.labels = append(c.labels, label{item.GetIndex(), normalizeIDs(parseKeys(item.GetKeys()...)), item.GetPartial(), item.GetAnchor()})
	}
	return c, firstErr
}

// toMessage is the inverse of parseConstraint. getItemID returns the id of the item with an index.
func (c *constraint) toMessage(getItemID func(index int32) string) *oraclev1.Constraint {
	message := &oraclev1.Constraint{
		Kind: c.kind, Description: c.description, Undo: c.undo, MergedKeys: formatIDs(c.mergedIDs), KeyNames: map[string]string{},
	}
	for id, name := range c.names {
		message.KeyNames[fmt.Sprint(id)] = name
	}
	if c.pair != nil {
		message.Items = []*oraclev1.ConstraintItem{{Id: getItemID(c.pair.A), Index: c.pair.A}, {Id: getItemID(c.pair.B), Index: c.pair.B}}
		if message.Verdict = labelerv1.Verdict_VERDICT_NO; c.pair.isTogether {
			message.Verdict = labelerv1.Verdict_VERDICT_YES
		}
	}
	for _, l := range c.labels {
		message.Items = append(message.Items, &oraclev1.ConstraintItem{
			Id: getItemID(l.item), Index: l.item, Keys: formatIDs(l.ids), Partial: l.isPartial, Anchor: l.isAnchor,
		})
	}
	return message
}

// getSplitIDs returns the ids of the cluster that a split divided and of the one that it created, or zeros.
func (c *constraint) getSplitIDs() (source, created int32) {
	if c.kind != kindSplit {
		return 0, 0
	}
	for _, l := range c.labels {
		switch {
		case len(l.ids) == 0:
		case !l.isAnchor:
			created = max(created, slices.Max(l.ids))
		case source == 0:
			source = l.ids[0]
		}
	}
	return source, created
}

func formatIDs(ids []int32) (keys []string) {
	for _, id := range ids {
		keys = append(keys, strconv.Itoa(int(id)))
	}
	return keys
}

// normalizeIDs sorts ids in place and removes duplicates. It never returns nil, which would mean an unassigned item.
func normalizeIDs(ids []int32) []int32 {
	if ids == nil {
		return []int32{}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// mapIDs returns the normalized set of replace(id) for each of ids.
func mapIDs(ids []int32, replace func(id int32) int32) []int32 {
	replaced := make([]int32, len(ids))
	for i, id := range ids {
		replaced[i] = replace(id)
	}
	return normalizeIDs(replaced)
}

func uniteIDs(a []int32, b ...int32) []int32 { return normalizeIDs(slices.Concat(a, b)) }

func removeID(ids []int32, removed int32) []int32 {
	return slices.DeleteFunc(append([]int32{}, ids...), func(id int32) bool { return id == removed })
}
