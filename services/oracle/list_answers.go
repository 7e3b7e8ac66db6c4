package oracle

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/catalog"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/store"
)

// ListAnswers implements OracleService.
func (s *Service) ListAnswers(request *oraclev1.ListAnswersRequest, stream oraclev1.OracleService_ListAnswersServer) error {
	ctx := stream.Context()
	from, head, err := s.find(ctx, request.GetRun())
	if err != nil {
		return err
	}
	l := &answerLister{request: request, stream: stream}
	if err := l.loadItems(ctx, from, head); err != nil {
		return err
	}
	for _, labeler := range head.GetLabelers() {
		l.labelers = append(l.labelers, labeler.GetName())
	}
	l.unsentLabelers = l.labelers
	keepPair := func(a answer.Answer) bool {
		return l.isListed(a.A) && l.isListed(a.B) && l.matchesFilters(a.Labeler, a.A, a.B)
	}
	if err := ledger.Scan(ctx, from, head, keepPair, l.sendPairs); err != nil {
		return err
	}
	setAnswers, err := ledger.ReadSetAnswers(ctx, from, head, l.isListed)
	if err != nil {
		return err
	}
	return l.sendSets(slices.DeleteFunc(setAnswers, func(a *oraclev1.SetAnswer) bool { return !l.matchesFilters(a.GetLabeler(), a.GetSet().GetItems()...) }))
}

// answerLister is one ListAnswers call.
type answerLister struct {
	request *oraclev1.ListAnswersRequest
	stream  oraclev1.OracleService_ListAnswersServer
	present items.Present
	// ids and removedIDs are nil unless the request needs them.
	ids        *catalog.Catalog
	removedIDs items.RemovedIDs
	// item is the index of the request's item, if it has one.
	item                     int32
	labelers, unsentLabelers []string
}

func (l *answerLister) loadItems(ctx context.Context, from *store.Store, head store.Head) (err error) {
	l.present, err = items.ReadPresent(ctx, from, head)
	if err == nil && (!l.request.GetPacked() || l.request.GetItem() != "") {
		l.ids, err = items.Load(ctx, from, head, oraclev1.ItemView_ITEM_VIEW_IDS)
	}
	if err == nil && l.request.GetItem() != "" {
		l.item, err = l.ids.FindIndex(l.request.GetItem())
	}
	if err == nil && l.request.GetIncludeRemoved() {
		l.removedIDs, err = items.ReadRemovedIDs(ctx, from, head)
	}
	return err
}

func (l *answerLister) isListed(item int32) bool {
	return l.request.GetIncludeRemoved() || l.present.Has(item)
}

func (l *answerLister) matchesFilters(labeler int32, shownItems ...int32) bool {
	return (l.request.GetItem() == "" || slices.Contains(shownItems, l.item)) &&
		(l.request.GetLabeler() == "" || l.labelers[labeler] == l.request.GetLabeler())
}

func (l *answerLister) getID(index int32) string {
	if l.ids.Has(index) {
		return l.ids.ID(index)
	}
	return l.removedIDs.Get(index)
}

func (l *answerLister) sendPacked(packed *oraclev1.Answers) error {
	packed.NewLabelers, l.unsentLabelers = l.unsentLabelers, nil
	return l.stream.Send(&oraclev1.ListAnswersResponse{Packed: packed})
}

func (l *answerLister) sendPairs(answers []answer.Answer) error {
	if l.request.GetPacked() {
		return l.sendPacked(wire.Pack(answers))
	}
	for batch := range slices.Chunk(answers, countPairsPerMessage(l.ids)) {
		records := make([]*oraclev1.Record, len(batch))
		for i, a := range batch {
			records[i] = &oraclev1.Record{
				A: l.getID(a.A), B: l.getID(a.B), Verdict: wire.Verdict(a.Verdict), Shared: uint32(a.Shared),
				Labeler: l.labelers[a.Labeler], Review: a.IsReview,
			}
		}
		if err := l.stream.Send(&oraclev1.ListAnswersResponse{Records: records}); err != nil {
			return err
		}
	}
	return nil
}

func (l *answerLister) sendSets(answers []*oraclev1.SetAnswer) error {
	if l.request.GetPacked() {
		return sendInBatches(answers, func(batch []*oraclev1.SetAnswer) error { return l.sendPacked(&oraclev1.Answers{Sets: batch}) })
	}
	records := make([]*oraclev1.SetRecord, len(answers))
	for i, a := range answers {
		records[i] = buildSetRecord(a, l.labelers, l.getID)
	}
	return sendInBatches(records, func(batch []*oraclev1.SetRecord) error {
		return l.stream.Send(&oraclev1.ListAnswersResponse{SetRecords: batch})
	})
}
