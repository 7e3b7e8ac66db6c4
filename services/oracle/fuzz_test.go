package oracle_test

import (
	"fmt"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
)

// FuzzRequests reads the same bytes as each request that changes a ledger. Each must be accepted or refused as bad
// input, and the ledger must still agree with its own count.
func FuzzRequests(f *testing.F) {
	verdicts := []labelerv1.Verdict{yes, labelerv1.Verdict_VERDICT_COUNT}
	for _, seed := range []proto.Message{
		&oraclev1.SubmitRequest{Late: true, Packed: &oraclev1.PackedAnswers{Ids: []uint64{1, 3}, Verdicts: verdicts, Shared: []uint32{0, 2}}},
		&oraclev1.ImportAnswersRequest{Packed: &oraclev1.Answers{A: []int32{0, 1}, B: []int32{2, 3}, Verdicts: verdicts, Labelers: []int32{0, 1}, NewLabelers: []string{"a", "b"}}},
		&oraclev1.CorrectAnswerRequest{Answer: record("x0", "x1", no, "a"), QuestionId: 2},
		&oraclev1.PutVectorsRequest{Source: "m", Vectors: &oraclev1.Vectors{Dimensions: 1, Indices: []int32{3}, Values: []float32{1}}},
	} {
		data, err := proto.Marshal(seed)
		must(f, err)
		f.Add(data)
	}
	shared := serve(f, "", oracle.Config{})
	f.Fuzz(func(t *testing.T, data []byte) {
		s := *shared
		s.t, s.ctx = t, t.Context()
		s.with(5)
		try := func(request proto.Message, call func() error) {
			named := fmt.Appendf(data[:len(data):len(data)], "\x0a%c%s", len(run), run)
			if proto.Unmarshal(named, request) != nil {
				return
			}
			if err := call(); err != nil && !rpc.IsUsage(err) {
				t.Fatalf("%v gave %v", request, err)
			}
		}
		submit, imported := &oraclev1.SubmitRequest{}, &oraclev1.ImportAnswersRequest{}
		correct, vectors := &oraclev1.CorrectAnswerRequest{}, &oraclev1.PutVectorsRequest{}
		try(submit, func() error { _, err := s.Submit(s.ctx, submit); return err })
		try(correct, func() error { _, err := s.CorrectAnswer(s.ctx, correct); return err })
		try(vectors, func() error { _, err := s.PutVectors(s.ctx, vectors); return err })
		try(imported, func() error {
			stream, err := s.ImportAnswers(s.ctx)
			must(t, err)
			_ = stream.Send(imported)
			_, err = stream.CloseAndRecv()
			return err
		})
		equal(t, int64(len(s.answers())), s.ledger().GetAnswers())
		_, err := s.DeleteLedger(s.ctx, &oraclev1.DeleteLedgerRequest{Run: run, DeleteRealAnswers: true})
		equal(t, status.Code(err), codes.OK)
	})
}
