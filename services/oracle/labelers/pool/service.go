package pool

import (
	"fmt"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/remote"
)

// ServiceInFlight is the default window of a user's own service.
const ServiceInFlight = 64

// NewServiceCaller returns the caller of a user's own service. It starts at full concurrency, since such a service may
// wait for a batch of questions before it answers any.
func NewServiceCaller(queue labeler.Queue, name string, timing remote.Timing, batchSize int) *remote.Caller {
	workerCount := CountWorkers(queue, batchSize)
	return remote.NewCaller(remote.Config{
		Timing: timing, Name: name, InitialConcurrency: workerCount, MaxConcurrency: workerCount, ReportFailure: queue.ReportFailure,
	})
}

// ExplainServiceError adds the remedy to an error of such a service that ends the run.
func ExplainServiceError(name string, err error) error {
	switch remote.GetKind(err) {
	case "":
		return err
	case remote.Unreachable:
		return fmt.Errorf("cannot reach the labeler %s: %s; start it, or check its address", name, err.Error())
	case remote.Unauthorized:
		return rpc.Invalid("the labeler %s refused the call: set AKIN_LABELER_TOKEN to its token", name)
	default:
		return fmt.Errorf("the labeler %s failed: %.300q; the other answers are saved", name, err.Error())
	}
}
