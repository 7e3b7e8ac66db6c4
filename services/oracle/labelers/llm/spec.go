package llm

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/akin/akin/internal/rpc"
)

const maxPairsPerRequest = 100

// spec is what follows "llm:".
type spec struct {
	model           string
	pairsPerRequest int
	isPlain         bool
	temperature     *float64
	reasoningEffort string
}

func parseSpec(text string) (spec, error) {
	model, query, _ := strings.Cut(text, "?")
	s := spec{model: model, pairsPerRequest: 1}
	options, err := url.ParseQuery(query)
	if model == "" || err != nil {
		return s, rpc.Invalid("name a model and its options as llm:MODEL?pairs=5&plain")
	}
	for name := range options {
		switch value := options.Get(name); name {
		case "pairs":
			if s.pairsPerRequest, err = strconv.Atoi(value); err != nil || s.pairsPerRequest < 1 || s.pairsPerRequest > maxPairsPerRequest {
				return s, rpc.Invalid("llm: pairs must be from 1 to %d, not %q", maxPairsPerRequest, value)
			}
		case "plain":
			if s.isPlain, err = strconv.ParseBool(cmp.Or(value, "true")); err != nil {
				return s, rpc.Invalid("llm: plain takes no value, not %q", value)
			}
		case "reasoning":
			s.reasoningEffort = value
		case "temperature":
			temperature, err := strconv.ParseFloat(value, 64)
			if s.temperature = &temperature; err != nil || !(temperature >= 0 && temperature <= 2) {
				return s, rpc.Invalid("llm: temperature must be from 0 to 2, not %q", value)
			}
		default:
			return s, rpc.Invalid("llm: has no option %q: use pairs, plain, reasoning or temperature", name)
		}
	}
	return s, nil
}
