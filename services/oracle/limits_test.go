package oracle_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/truth"
)

func TestStalledClientsHoldUpNoOtherRun(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		stalled := header()
		stalled.Run = "stalled"
		_, err := s.put(stalled, numbered(40_000)...)
		must(t, err)
		for range 10 {
			_, err := s.ListItems(s.ctx, &oraclev1.ListItemsRequest{Run: "stalled"})
			must(t, err)
		}
		upload, err := s.PutItems(s.ctx)
		must(t, err)
		must(t, upload.Send(&oraclev1.PutItemsRequest{Header: stalled, Items: numbered(5)}))
		s.ask(&oraclev1.AskStart{Run: "stalled"}, star(1, 39_999)...)

		equal(t, len(s.with(10).answerWith(agreeable(new(atomic.Int64)), &oraclev1.AskStart{}, star(1, 9)...)), 9)
	})
}

func TestASolverCannotQueueWithoutBound(t *testing.T) {
	solver := serve(t, "", oracle.Config{}).with(2).ask(&oraclev1.AskStart{})
	solver.ask(slices.Repeat(star(1, 1), 1<<23+1)...)
	_, err := solver.Recv()
	refused(t, err, codes.ResourceExhausted, "limit of 8388608")
}

func TestOnlyRunsInUseCountAgainstTheLimit(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{MaxRuns: 1})
	idle := header()
	idle.Run = "idle"
	_, err := s.put(idle, numbered(2)...)
	must(t, err)
	s.with(2).ask(&oraclev1.AskStart{})
	_, err = s.put(idle, numbered(2)...)
	refused(t, err, codes.ResourceExhausted, "limit of 1 runs")
}

// BenchmarkAnswers times a question's whole way: from the solver, through a labeler and the disk, and back.
func BenchmarkAnswers(b *testing.B) {
	const items, round = 100_000, 4096
	simulator := truth.Labeler{Clusters: func(ids []string) ([][]int32, error) { return simulate.Uniform(len(ids), 16, 2, 1), nil }}
	for name, l := range map[string]labeler.Labeler{"truth": simulator, "exec": program(b, "behave")} {
		b.Run(name, func(b *testing.B) {
			s := serve(b, b.TempDir(), oracle.Config{}).with(items)
			wait := s.attach(l)
			solver, pairs, asked := s.ask(&oraclev1.AskStart{}), make([]answer.Pair, round), 0
			for b.Loop() {
				for i := range pairs {
					a := asked * 7919 % items
					pairs[i], asked = answer.Pair{A: int32(a), B: int32((a + 1 + asked/items) % items)}, asked+1
				}
				solver.ask(pairs...)
				solver.await(round)
			}
			b.ReportMetric(float64(asked)/b.Elapsed().Seconds(), "answers/s")
			solver.finish()
			must(b, wait())
		})
	}
}
