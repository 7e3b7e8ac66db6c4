package report

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
)

// exportBytes is about the most that an export spends on items and answers, so that a browser opens it at once.
const exportBytes = 24 << 20

// Write writes the results page as one file that needs nothing else. If the run is too large for the file to hold
// every item, it holds those that the page names and then the least sure, and says so.
func Write(ctx context.Context, w io.Writer, source Source) error {
	return write(ctx, w, source, exportBytes)
}

func write(ctx context.Context, w io.Writer, source Source, budget int) error {
	r, err := source.Run(ctx)
	if err != nil {
		return err
	}
	o := newOverview(r)
	items, err := o.affordable(ctx, source, budget)
	if err != nil {
		return err
	}
	s := newSheet(r, items, len(r.IDs))
	if err := s.addAnswers(ctx, source); err != nil {
		return err
	}
	return writePage(w, o, s)
}

// affordable returns the items that fit in the budget with their answers, in the run's order.
func (o *overview) affordable(ctx context.Context, source Source, budget int) ([]int32, error) {
	const entryBytes, answerBytes, placementBytes = 80, 12, 60
	answers := make([]int32, len(o.IDs))
	err := visitAnswers(ctx, source, len(answers), func(item, _ int32, _ answer.Answer) { answers[item]++ },
		func(item int32, p placement) {
			answers[item] += int32(len(p.Others) + (placementBytes+len(p.Name))/answerBytes)
		})
	if err != nil {
		return nil, err
	}
	var items []int32
	taken, partners, size := make([]bool, len(o.IDs)), 0, 0
	take := func(item int32) {
		if taken[item] || size > budget {
			return
		}
		taken[item], items = true, append(items, item)
		mentionBytes := entryBytes + len(o.IDs[item]) + len(o.label(item))
		fresh := min(int(answers[item])+1, len(o.IDs)-partners)
		partners += fresh
		size += fresh*mentionBytes + int(answers[item])*answerBytes
		for _, column := range o.Cells {
			size += len(column[item]) + len(`"",`)
		}
	}
	for _, m := range o.Doubts {
		take(m.index)
	}
	for _, c := range slices.Concat(o.Cards, o.MoreCards) {
		for _, m := range c.Typical {
			take(m.index)
		}
	}
	for _, item := range o.leastSure(math.Inf(1)) {
		take(item)
	}
	for item := range o.IDs {
		take(int32(item))
	}
	slices.Sort(items)
	return items, nil
}
