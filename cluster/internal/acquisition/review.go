package acquisition

import (
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/state"
)

// StartReview sends all further questions to the reviewer, who may answer budget of them, or any number if that is 0.
// It queues the audit: random items that seem certain, which alone can show the mistakes that the first labeler repeats.
func (p *Planner) StartReview(budget int64) {
	b := p.belief
	p.budget = budget
	clear(p.items)
	clear(p.openKeys)
	p.Reset()
	for cluster := range b.Clusters {
		b.InvalidateCluster(int32(cluster))
	}
	count, share := tuned.MaxReviewAuditCount, tuned.ReviewAuditShare
	if p.UsesSets() {
		// An item costs far less in a set.
		count, share = tuned.SetAuditFactor*count, float64(tuned.SetAuditFactor*p.Sets.MaxSize)*share
	}
	if budget > 0 {
		count = min(count, int(share*float64(budget)))
	}
	items := b.SelectItems(func(item int32, _ *inference.ItemBelief) bool { return b.GetLabel(item) == nil })
	p.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	count = min(max(count-b.CountReviewedItems(), 0), len(items))
	if p.UsesSets() {
		p.askAboutItemsInSets(items[:count], Request{Purpose: PurposeAudit, IsRequired: func(int32) bool { return true }})
		return
	}
	for _, item := range items[:count] {
		other := p.chooseRepresentative(p.listMembers(b.Sets[item][0]), func(other int32) bool { return p.canAsk(item, other, 1) })
		if other == state.None && b.Features != nil && len(b.Features.Features.Neighbors(item)) > 0 {
			other = b.Features.Features.Neighbors(item)[0].Item
		}
		if other != state.None {
			p.EnqueueIfNew(item, other, PurposeAudit)
		}
	}
}
