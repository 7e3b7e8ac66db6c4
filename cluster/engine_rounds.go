package cluster

import (
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/inference"
)

// fillRound adds to a small round of pairs the questions that later rounds would probably ask, the highest gains first.
func (e *engine) fillRound() {
	b, p := e.belief, e.planner
	missingCount := min(int(tuned.BatchedRoundShare*float64(len(b.Items))), e.options.InFlight) - p.GetPendingCount()
	if missingCount <= 0 || p.GetPendingCount() == 0 || p.GetOpenCount() > p.GetPendingCount() || p.UsesSets() || b.IsReviewing {
		return
	}
	minGain := tuned.BatchedGainFactor * e.rule.Target / float64(len(b.Items))
	var ranked []inference.ScoredItem
	for _, item := range b.SelectItems(func(item int32, _ *inference.ItemBelief) bool {
		return b.Sets[item] != nil && p.GetGain(item) > minGain && !p.IsWaiting(item)
	}) {
		ranked = append(ranked, inference.ScoredItem{Item: item, Score: p.GetGain(item)})
	}
	inference.SortByScore(ranked)
	items := make([]int32, min(len(ranked), missingCount))
	for index := range items {
		items[index] = ranked[index].Item
	}
	p.AskAboutItems(items, acquisition.Request{Purpose: acquisition.PurposeConfirm, MinGain: minGain, AllowsBatching: true})
}
