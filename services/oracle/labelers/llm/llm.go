// Package llm puts questions to a language model behind an OpenAI-compatible endpoint.
//
// chat, prompt and the handling of rejections serve any kind of question. pairs.go and sets*.go have the wording and
// the parser for theirs.
package llm

import (
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
	"github.com/akin/akin/services/oracle/labelers/pool"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

const defaultConcurrency = 8

// Config is what the labeler needs besides its spec.
type Config struct {
	remote.Timing
	Endpoint *openai.Endpoint
	// Price is nil if it is not known.
	Price *oraclev1.TokenPrice
	// Images holds the image files that items name, which are sent to the model.
	Images images.Directory
}

// Labeler is a model.
type Labeler struct {
	config Config
	spec   spec
}

// New reads a spec such as "MODEL?pairs=5&plain".
func New(specText string, config Config) (*Labeler, error) {
	parsed, err := parseSpec(specText)
	if err != nil {
		return nil, err
	}
	return &Labeler{config, parsed}, nil
}

// Traits implements labeler.Labeler.
func (l *Labeler) Traits() labeler.Traits {
	return labeler.Traits{
		Name: "llm:" + l.spec.model, InFlight: defaultConcurrency * l.spec.pairsPerRequest,
		NeedsCap: true, IsBilledByToken: true, TokenPrice: l.config.Price,
	}
}

// Label implements labeler.Labeler.
func (l *Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	pairCount, status := int64(l.spec.pairsPerRequest), queue.Status()
	client := openai.NewClient(l.config.Endpoint, queue, l.config.Timing, pool.CountWorkers(queue, l.spec.pairsPerRequest))
	defer client.Close()
	s := &session{
		Labeler: l, queue: queue, skips: newSkipList(l.Traits().Name, queue.Run().SkippedItems),
		// The run's earlier requests show how long the model reasons.
		chat: newChat(client, l.spec, baseOutputTokens+outputTokensPerPair*pairCount, pairCount*status.OutputTokens/max(status.Answers, 1)),
	}
	return client.ExplainError(pool.Run(ctx, queue, l.spec.pairsPerRequest, s.answerQuestions), l.spec.model)
}
