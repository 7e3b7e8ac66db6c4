//go:build slow

package oracle_test

import (
	"strconv"
	"testing"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/services/oracle"
)

func TestTheMostItemsAreAcceptedAndOneMoreIsNot(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{})
	stream, err := s.PutItems(s.ctx)
	must(t, err)
	must(t, stream.Send(&oraclev1.PutItemsRequest{Header: header()}))
	batch := numbered(10_000)
	for sent := 0; sent < files.MaxItems; sent += len(batch) {
		for i, item := range batch {
			item.Id = strconv.Itoa(sent + i)
		}
		must(t, stream.Send(&oraclev1.PutItemsRequest{Items: batch}))
	}
	_, err = stream.CloseAndRecv()
	must(t, err)

	more := header()
	more.Append = true
	_, err = s.put(more, item("one more", ""))
	refused(t, err, codes.InvalidArgument, "limit of 5000000")
	equal(t, s.ledger().GetItems(), files.MaxItems)
}
