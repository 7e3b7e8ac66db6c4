package runstate

import "github.com/prometheus/client_golang/prometheus"

// Metrics counts the spending of all of a process's runs.
type Metrics struct {
	questions, cost    chargeCounter
	answers, abandoned prometheus.Counter
	tokens             *prometheus.CounterVec
}

// chargeCounter is two counters, since a Prometheus counter cannot decrease.
type chargeCounter struct{ charged, refunded prometheus.Counter }

func (c chargeCounter) add(amount float64) {
	if amount >= 0 {
		c.charged.Add(amount)
	} else {
		c.refunded.Add(-amount)
	}
}

// NewMetrics returns counters at 0.
func NewMetrics() *Metrics {
	newCounter := func(name, help string) prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts{Name: "akin_oracle_" + name + "_total", Help: help})
	}
	return &Metrics{
		questions: chargeCounter{
			newCounter("questions", "Questions charged, retries included."),
			newCounter("refunded_questions", "Charged questions that turned out not to be billed."),
		},
		cost: chargeCounter{
			newCounter("cost", "Money charged or reserved."),
			newCounter("refunded_cost", "Money charged or reserved that turned out not to be billed."),
		},
		answers:   newCounter("answers", "Answers that labelers submitted."),
		abandoned: newCounter("abandoned_questions", "Questions that a labeler still held when it disconnected."),
		tokens: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "akin_oracle_tokens_total", Help: "Tokens that models reported."}, []string{"direction"}),
	}
}

// GetCollectors lists the counters, for a registry.
func (m *Metrics) GetCollectors() []prometheus.Collector {
	return []prometheus.Collector{m.questions.charged, m.questions.refunded, m.cost.charged, m.cost.refunded, m.answers, m.abandoned, m.tokens}
}
