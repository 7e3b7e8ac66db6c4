package oracle

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/store"
)

// GetLedger implements OracleService.
func (s *Service) GetLedger(ctx context.Context, request *oraclev1.GetLedgerRequest) (*oraclev1.GetLedgerResponse, error) {
	_, head, err := s.find(ctx, request.GetRun())
	return &oraclev1.GetLedgerResponse{Ledger: head.Ledger}, err
}

// ListLedgers implements OracleService.
func (s *Service) ListLedgers(ctx context.Context, _ *oraclev1.ListLedgersRequest) (*oraclev1.ListLedgersResponse, error) {
	var ledgers []*oraclev1.Ledger
	for _, from := range slices.Compact([]*store.Store{s.stored, s.memory}) {
		heads, err := from.Heads(ctx)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			ledgers = append(ledgers, head.Ledger)
		}
	}
	slices.SortFunc(ledgers, func(a, b *oraclev1.Ledger) int { return cmp.Compare(a.GetRun(), b.GetRun()) })
	return &oraclev1.ListLedgersResponse{Ledgers: ledgers}, nil
}

// DeleteLedger implements OracleService.
func (s *Service) DeleteLedger(ctx context.Context, request *oraclev1.DeleteLedgerRequest) (*oraclev1.DeleteLedgerResponse, error) {
	return &oraclev1.DeleteLedgerResponse{}, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error {
		return run.Delete(ctx, request.GetDeleteRealAnswers())
	})
}

// PutItems implements OracleService.
func (s *Service) PutItems(stream oraclev1.OracleService_PutItemsServer) error {
	first, err := receiveFirst(stream)
	if err != nil {
		return err
	}
	header, place := first.GetHeader(), inStore
	if header.GetInMemory() {
		place = inMemory
	}
	var response *oraclev1.PutItemsResponse
	err = s.withRun(stream.Context(), header.GetRun(), place, func(run *ownedRun) (err error) {
		header.InMemory = run.inMemory
		response, err = run.PutItems(stream.Context(), header, func(add func([]*oraclev1.Item) error) error {
			return receiveAll(first, stream, func(request *oraclev1.PutItemsRequest) error { return add(request.GetItems()) })
		})
		return err
	})
	if err != nil {
		return err
	}
	return stream.SendAndClose(response)
}

// ListItems implements OracleService.
func (s *Service) ListItems(request *oraclev1.ListItemsRequest, stream oraclev1.OracleService_ListItemsServer) error {
	from, head, err := s.find(stream.Context(), request.GetRun())
	if err != nil {
		return err
	}
	response := &oraclev1.ListItemsResponse{Ledger: head.Ledger, Columns: items.Columns(head, request.GetView())}
	return items.Scan(stream.Context(), from, head, request.GetView(), func(batch []*oraclev1.Item) error {
		response.Items = batch
		defer func() { response = &oraclev1.ListItemsResponse{} }()
		return stream.Send(response)
	})
}

// PutVectors implements OracleService.
func (s *Service) PutVectors(ctx context.Context, request *oraclev1.PutVectorsRequest) (*oraclev1.PutVectorsResponse, error) {
	if err := names.Check("source of vectors", request.GetSource()); err != nil {
		return nil, err
	}
	return &oraclev1.PutVectorsResponse{}, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error {
		return run.PutVectors(ctx, request)
	})
}

// ListVectors implements OracleService.
func (s *Service) ListVectors(request *oraclev1.ListVectorsRequest, stream oraclev1.OracleService_ListVectorsServer) error {
	from, head, err := s.find(stream.Context(), request.GetRun())
	if err = cmp.Or(err, names.Check("source of vectors", request.GetSource())); err != nil {
		return err
	}
	return items.ScanVectors(stream.Context(), from, head, request.GetSource(), func(vectors *oraclev1.Vectors) error {
		if request.GetIndicesOnly() {
			vectors.Values = nil
		}
		return stream.Send(&oraclev1.ListVectorsResponse{Vectors: vectors})
	})
}

// receiveFirst reads the message that names the run.
func receiveFirst[M any](stream rpc.Receiver[M]) (*M, error) {
	first, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil, rpc.Invalid("the stream ended before it named a run")
	}
	return first, err
}

// receiveAll handles that message and then the rest.
func receiveAll[M any](first *M, stream rpc.Receiver[M], handle func(*M) error) error {
	if err := handle(first); err != nil {
		return err
	}
	return rpc.Each(stream, handle)
}
