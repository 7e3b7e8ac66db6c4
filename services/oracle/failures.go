package oracle

import (
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/remote"
)

func newFailureCounter() *prometheus.CounterVec {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "akin_oracle_labeler_failures_total", Help: "Failed calls to labelers. The kind fatal counts labelers that stopped.",
	}, []string{"kind"})
	for _, kind := range remote.Kinds {
		counter.WithLabelValues(string(kind))
	}
	return counter
}

// ReportFailure implements OracleService.
func (s *Service) ReportFailure(_ context.Context, request *oraclev1.ReportFailureRequest) (*oraclev1.ReportFailureResponse, error) {
	if !slices.Contains(remote.Kinds, remote.Kind(request.GetKind())) {
		return nil, rpc.Invalid("kind must be one of %q, not %.40q", remote.Kinds, request.GetKind())
	}
	s.failureCounter.WithLabelValues(request.GetKind()).Inc()
	return &oraclev1.ReportFailureResponse{}, nil
}
