package ledger

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/store"
)

// The series are named by the run's id, so that a reader never goes on into a new run of the same name.
func answersSeries(head store.Head) string     { return "answers/" + head.GetRunId() }
func withdrawalsSeries(head store.Head) string { return "withdrawals/" + head.GetRunId() }

// Anyone stands for every labeler.
const Anyone int32 = -1

// Entry is an answer, and the turn of the question that it answered.
type Entry struct {
	answer.Answer
	Turn int
}

// scope says which answers a withdrawal covers. Its pair is the Key of one pair, or 0 for all.
type scope struct {
	pair    uint64
	labeler int32
}

// tail is the part of a series that is not yet written.
type tail []store.Block

// append adds an entry of unsigned numbers at a position.
func (t *tail) append(series func(store.Head) string, head store.Head, position int64, numbers ...uint64) {
	if n := len(*t); n == 0 || len((*t)[n-1].Data) >= store.BlockBytes {
		*t = append(*t, store.Block{Series: series(head), Position: position})
	}
	block := &(*t)[len(*t)-1]
	for _, number := range numbers {
		block.Data = binary.AppendUvarint(block.Data, number)
	}
	block.Entries++
}

// One number holds an answer's verdict, then its shared count, then whether it is the reviewer's.
const (
	verdictBits = 2
	reviewBit   = 1 << (verdictBits + 16)
)

func (t *tail) appendAnswer(head store.Head, a Entry) {
	vote := uint64(a.Shared)<<verdictBits | uint64(a.Verdict)
	if a.IsReview {
		vote |= reviewBit
	}
	t.append(answersSeries, head, head.Logged, uint64(a.A), uint64(a.B), uint64(a.Labeler), vote, uint64(a.Turn-question.NoTurn))
}

func (t *tail) appendWithdrawal(head store.Head, covered scope) {
	t.append(withdrawalsSeries, head, head.Withdrawals, covered.pair, uint64(covered.labeler-Anyone), uint64(head.Logged))
}

var errBadBlock = errors.New("a block of the ledger cannot be read")

// decode passes each of a block's entries to visit, in a slice that it reuses, until visit refuses one.
func decode(block store.Block, width int, visit func([]uint64) bool) error {
	numbers, data := make([]uint64, width), block.Data
	for range block.Entries {
		for i := range numbers {
			var size int
			if numbers[i], size = binary.Uvarint(data); size <= 0 {
				return errBadBlock
			}
			data = data[size:]
		}
		if !visit(numbers) {
			return errBadBlock
		}
	}
	return nil
}

func decodeAnswers(head store.Head, block store.Block, into []Entry) ([]Entry, error) {
	items, labelers := uint64(head.GetIndexLimit()), uint64(len(head.GetLabelers()))
	err := decode(block, 5, func(n []uint64) bool {
		into = append(into, Entry{answer.Answer{
			Pair: answer.Pair{A: int32(n[0]), B: int32(n[1])}, Labeler: int32(n[2]),
			Shared: uint16(n[3] >> verdictBits), Verdict: answer.Verdict(n[3] & (1<<verdictBits - 1)), IsReview: n[3]&reviewBit != 0,
		}, int(n[4]) + question.NoTurn})
		// Later entries may name items and labelers that the head does not know yet.
		return block.Position+int64(len(into)) > head.Logged ||
			n[0] < items && n[1] < items && n[0] != n[1] && n[2] < labelers && n[3] < 2*reviewBit && n[4] <= question.TurnLimit
	})
	return into[:min(int64(len(into)), head.Logged-block.Position)], err
}

// withdrawals holds, for each scope, the position before which its answers are withdrawn.
type withdrawals map[scope]int64

func (w withdrawals) cover(a answer.Answer, position int64) bool {
	return len(w) > 0 && position < max(w[scope{a.Key(), a.Labeler}], w[scope{a.Key(), Anyone}], w[scope{0, a.Labeler}])
}

// scanLog passes on every answer that a head counts, in batches, with the means to tell which are withdrawn.
func scanLog(ctx context.Context, from *store.Store, head store.Head, visit func(batch []Entry, withdrawn func(i int) bool) error) error {
	gone := withdrawals{}
	err := from.Scan(ctx, head, withdrawalsSeries(head), head.Withdrawals, func(block store.Block) error {
		position := block.Position
		err := decode(block, 3, func(n []uint64) bool {
			if position++; position <= head.Withdrawals {
				gone[scope{n[0], int32(n[1]) + Anyone}] = int64(n[2])
			}
			return true
		})
		if err != nil {
			return from.Damaged(err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var batch []Entry
	return from.Scan(ctx, head, answersSeries(head), head.Logged, func(block store.Block) (err error) {
		if batch, err = decodeAnswers(head, block, batch[:0]); err != nil {
			return from.Damaged(err)
		}
		return visit(batch, func(i int) bool { return gone.cover(batch[i].Answer, block.Position+int64(i)) })
	})
}

// Scan passes on the answers that stand as of a head and that keep accepts, oldest first, in batches that it reuses.
func Scan(ctx context.Context, from *store.Store, head store.Head, keep func(answer.Answer) bool, visit func([]answer.Answer) error) error {
	// People's answers are committed one at a time, and would otherwise travel so.
	const fullEnough = 1 << 14
	var kept []answer.Answer
	err := scanLog(ctx, from, head, func(batch []Entry, withdrawn func(int) bool) error {
		for i, a := range batch {
			if !withdrawn(i) && keep(a.Answer) {
				kept = append(kept, a.Answer)
			}
		}
		if len(kept) < fullEnough {
			return nil
		}
		defer func() { kept = kept[:0] }()
		return visit(kept)
	})
	if err != nil || len(kept) == 0 {
		return err
	}
	return visit(kept)
}
