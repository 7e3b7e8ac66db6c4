package oracle_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
)

func onEachStore(t *testing.T, test func(*testing.T, *server)) {
	databasetest.Each(t, func(t *testing.T, location string) { test(t, serve(t, location, oracle.Config{})) })
}

// items lists the items, as "index id values".
func (s *server) items(view oraclev1.ItemView) (lines []string) {
	stream, err := s.ListItems(s.ctx, &oraclev1.ListItemsRequest{Run: run, View: view})
	must(s.t, err)
	must(s.t, rpc.Each(stream, func(batch *oraclev1.ListItemsResponse) error {
		for _, item := range batch.GetItems() {
			lines = append(lines, fmt.Sprint(item.GetIndex(), " ", item.GetId(), " ", item.GetValues()))
		}
		return nil
	}))
	return lines
}

func TestItemsKeepTheirIndicesAndAnswers(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(3).imported(record("x0", "x1", yes, ""), record("x1", "x2", no, ""))
		x := numbered(4)
		response, err := s.put(header(), x[3], x[2], x[1])
		must(t, err)
		equal(t, []int32{response.GetAdded(), response.GetRemoved()}, []int32{1, 1})
		equal(t, s.items(0), []string{"3 x3 [text 3]", "2 x2 [text 2]", "1 x1 [text 1]"})
		equal(t, s.answers(), []string{"x1 x2 NO imported"})
		solver := s.ask(&oraclev1.AskStart{})
		equal(t, len(solver.replay()), 1)
		solver.finish()

		s.crash()
		appended := header()
		appended.Append = true
		_, err = s.put(appended, x[0])
		must(t, err)
		equal(t, s.items(oraclev1.ItemView_ITEM_VIEW_IDS), []string{"3 x3 []", "2 x2 []", "1 x1 []", "0 x0 []"})
		equal(t, s.answers(), []string{"x0 x1 YES imported", "x1 x2 NO imported"})
	})
}

func TestItemsWithNoIdsAreKnownByContent(t *testing.T) {
	s, h := serve(t, "", oracle.Config{}), header()
	h.RowNumberIds = true
	_, err := s.put(h, item("", "pear"), item("", "fig"), item("", "pear"))
	must(t, err)
	s.imported(record("1", "2", no, ""))
	_, err = s.put(h, item("", "new"), item("", "pear"), item("", "pear"), item("", "fig"))
	must(t, err)
	equal(t, s.items(0), []string{"3 1 [new]", "0 2 [pear]", "2 3 [pear]", "1 4 [fig]"})
	equal(t, s.answers(), []string{"2 4 NO imported"})
}

func TestAnswersAreNeverCarriedOverToOtherItemsOrQuestions(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		other, rows := header(), header()
		other.Question, rows.RowNumberIds = "Same colour?", true
		_, err := s.put(header(), item("x0", "a draft"))
		must(t, err)
		s.with(2).imported(record("x0", "x1", yes, ""))
		before := s.ledger()

		_, err = s.put(header(), item("x0", "text 0"), item("x1", "edited"))
		refused(t, err, codes.FailedPrecondition, `"x1" in row 2`)
		_, err = s.put(header(), &oraclev1.Item{Id: "x0", Values: []string{"text 0"}, Digest: []byte("another picture")})
		refused(t, err, codes.FailedPrecondition, `"x0" in row 1`)
		_, err = s.put(other, numbered(2)...)
		refused(t, err, codes.FailedPrecondition, "another question")
		_, err = s.put(rows, numbered(2)...)
		refused(t, err, codes.FailedPrecondition, "had ids")
		_, err = s.put(header(), item("y", "unrelated"))
		refused(t, err, codes.FailedPrecondition, "none of these items")
		equal(t, s.with(2).ledger(), before)
		equal(t, s.items(0), []string{"0 x0 [text 0]", "1 x1 [text 1]"})

		_, err = s.put(&oraclev1.ItemsHeader{Run: run, Columns: []string{"new", "text"}}, item("x0", "", "text 0"), item("x2", "n", "t"))
		must(t, err)
	})
}

func TestOnlyColumnsThatLabelersSawBindTheAnswers(t *testing.T) {
	for _, hasIDs := range []bool{true, false} {
		s := serve(t, "", oracle.Config{})
		put := func(show, price string, titles ...string) error {
			var items []*oraclev1.Item
			for _, title := range titles {
				items = append(items, item(map[bool]string{true: title[:1]}[hasIDs], title, price))
			}
			_, err := s.put(&oraclev1.ItemsHeader{Run: run, Columns: []string{"title", "price"}, Show: []string{show}, RowNumberIds: !hasIDs}, items...)
			return err
		}
		must(t, put("title", "10", "1st", "2nd", "3rd"))
		s.imported(record("1", "2", yes, ""), record("1", "3", no, ""))
		answers := s.answers()
		must(t, put("title", "11", "1st", "2nd", "3rd"))
		equal(t, s.items(0)[0], "0 1 [1st 11]")
		equal(t, s.answers(), answers)
		if hasIDs {
			must(t, put("title", "12", "1st", "2nd"))
			must(t, put("price", "13", "1st", "2nd", "3rd"))
			equal(t, s.answers(), answers)
			refused(t, put("price", "13", "1st, edited", "2nd", "3rd"), codes.FailedPrecondition, "--withdraw-edited")
		}
	}
}

func TestAnEditCostsOnlyThatItemsAnswersAndVectors(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(4).imported(record("x0", "x1", yes, ""), record("x0", "x2", no, ""))
		vectors := &oraclev1.Vectors{Dimensions: 1, Indices: []int32{0, 1, 2, 3}, Values: []float32{10, 11, 12, 13}}
		_, err := s.PutVectors(s.ctx, &oraclev1.PutVectorsRequest{Run: run, Source: "model", Vectors: vectors})
		must(t, err)
		items, h := numbered(4), header()
		items[3].Values[0] = "edited, and in no answer"
		_, err = s.put(h, items...)
		must(t, err)

		items[1].Values[0], h.WithdrawEdited = "edited", true
		response, err := s.put(h, items...)
		must(t, err)
		equal(t, response.GetWithdrawn(), 1)
		s.crash()
		equal(t, s.answers(), []string{"x0 x2 NO imported"})
		stream, err := s.ListVectors(s.ctx, &oraclev1.ListVectorsRequest{Run: run, Source: "model"})
		must(t, err)
		kept, err := stream.Recv()
		must(t, err)
		equal(t, kept.GetVectors(), &oraclev1.Vectors{Dimensions: 1, Indices: []int32{0, 2}, Values: []float32{10, 12}})
	})
}

func TestBadItemsAreRefusedAndLeaveNoRun(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{})
	for phrase, items := range map[string][]*oraclev1.Item{
		"no items":                nil,
		"item 2 repeats the id":   {item("a", ""), item("a", "")},
		"item 1 has no id":        {item("", "")},
		"2 values for 1 columns":  {item("a", "", "")},
		"limit of 64 KiB a field": {item("a", strings.Repeat("x", 64<<10+1))},
	} {
		_, err := s.put(header(), items...)
		refused(t, err, codes.InvalidArgument, phrase)
	}
	for phrase, h := range map[string]*oraclev1.ItemsHeader{
		"cannot name a run": {Run: "a\x00b"},
		"named twice":       {Run: run, Columns: []string{"a", "a"}},
		"--show":            {Run: run, Columns: []string{"a"}, Show: []string{"b"}},
	} {
		_, err := s.put(h, item("a", ""))
		refused(t, err, codes.InvalidArgument, phrase)
	}
	all, err := s.ListLedgers(s.ctx, &oraclev1.ListLedgersRequest{})
	must(t, err)
	equal(t, len(all.GetLedgers()), 0)
}

func TestHiddenColumnsStayHiddenWhenARunContinues(t *testing.T) {
	s := serve(t, "", oracle.Config{})
	for _, show := range [][]string{{"title"}, nil} {
		_, err := s.put(&oraclev1.ItemsHeader{Run: run, Columns: []string{"secret", "title"}, Show: show}, item("a", "s", "A"), item("b", "s", "B"))
		must(t, err)
	}
	equal(t, s.items(oraclev1.ItemView_ITEM_VIEW_SHOWN), []string{"0 a [A]", "1 b [B]"})
	s.ask(&oraclev1.AskStart{}, star(1, 1)...)
	id := s.lease("ann", 1, 0)
	again, err := s.Lease(s.ctx, &oraclev1.LeaseRequest{Run: run, Labeler: "ann", Resume: true})
	must(t, err)
	equal(t, again.GetQuestions()[0].GetId(), id[0])
	equal(t, again.GetQuestions()[0].GetB().GetFields(), map[string]string{"title": "B"})
}

func TestALargeUploadIsAllOrNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		large := numbered(300)
		for _, item := range large[2:] {
			item.Values[0] = strings.Repeat("x", 64<<10)
		}
		s.with(2)
		for _, items := range [][]*oraclev1.Item{append(slices.Clone(large), large[0]), large} {
			equal(t, len(s.items(oraclev1.ItemView_ITEM_VIEW_IDS)), 2)
			stream, err := s.PutItems(s.ctx)
			must(t, err)
			must(t, stream.Send(&oraclev1.PutItemsRequest{Header: header(), Items: items}))
			_, err = stream.CloseAndRecv()
			equal(t, err == nil, len(items) == len(large))
		}
		equal(t, len(s.items(oraclev1.ItemView_ITEM_VIEW_IDS)), len(large))
	})
}

func TestItemsCannotChangeUnderASolver(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	s.ask(&oraclev1.AskStart{})
	s.with(3)
	_, err := s.put(header(), numbered(4)...)
	refused(t, err, codes.FailedPrecondition, "under way")
}

func TestVectors(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(3)
		put := func(source string, replace bool, index int32, values ...float32) error {
			_, err := s.PutVectors(s.ctx, &oraclev1.PutVectorsRequest{Run: run, Source: source, Replace: replace,
				Vectors: &oraclev1.Vectors{Dimensions: int32(len(values)), Indices: []int32{index}, Values: values}})
			return err
		}
		list := func(source string) (values []float32) {
			stream, err := s.ListVectors(s.ctx, &oraclev1.ListVectorsRequest{Run: run, Source: source})
			must(t, err)
			must(t, rpc.Each(stream, func(batch *oraclev1.ListVectorsResponse) error {
				values = append(values, batch.GetVectors().GetValues()...)
				return nil
			}))
			return values
		}
		must(t, put("m", false, 0, 1, 2))
		must(t, put("m", false, 2, 3, 4))
		must(t, put("m2", false, 1, 9))
		refused(t, put("m", false, 1, 5), codes.InvalidArgument, "have 2 numbers")
		refused(t, put("m", false, 3, 5, 6), codes.InvalidArgument, "no item has")
		refused(t, put("m", false, 1, 5, float32(math.NaN())), codes.InvalidArgument, "finite")
		equal(t, s.with(4).ledger().GetItems(), 4)
		equal(t, list("m"), []float32{1, 2, 3, 4})
		must(t, put("m", true, 1, 7))
		equal(t, append(list("m"), list("m2")...), []float32{7, 9})

		_, err := s.put(header(), item("x1", "edited before any answer"))
		must(t, err)
		equal(t, list("m"), nil)
	})
}
