// Package registry turns the text after --labeler into a labeler. Only a local user or a server's operator may write
// that text, since it can run a command, open a path or call a URL.
package registry

import (
	"io"
	"os"
	"strings"
	"time"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/exec"
	"github.com/akin/akin/services/oracle/labelers/grpclabeler"
	"github.com/akin/akin/services/oracle/labelers/httplabeler"
	"github.com/akin/akin/services/oracle/labelers/images"
	"github.com/akin/akin/services/oracle/labelers/llm"
	"github.com/akin/akin/services/oracle/labelers/replay"
	"github.com/akin/akin/services/oracle/labelers/truth"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

// tokenVariable holds the bearer token of a user's own service.
const tokenVariable = "AKIN_LABELER_TOKEN"

// Options are the settings that some labelers take from outside their spec.
type Options struct {
	// Table says how to read the files of truth: and replay:.
	Table table.Options
	// Embeddings holds the items' vectors for truth:, or is nil.
	Embeddings *vectors.Matrix
	// Stderr takes what an exec: program prints there.
	Stderr io.Writer
	// Images is the folder of the image files that items name.
	Images images.Directory
	// Timeout bounds the wait for the reply of a model, a service or a program. 0 is the default.
	Timeout time.Duration
	// TokenPrice is a model's, or nil if it is not known.
	TokenPrice *oraclev1.TokenPrice
	// Web and Terminal are the labelers of those names, as the command line has set them up, or nil if it offers none.
	Web, Terminal labeler.Labeler
}

// Parse makes a labeler, and checks what it can before any question is asked.
func Parse(spec string, options Options) (labeler.Labeler, error) {
	kind, argument, _ := strings.Cut(spec, ":")
	timing := remote.Timing{Timeout: options.Timeout}
	switch kind {
	case "web":
		return offered(spec, kind, options.Web)
	case "terminal":
		return offered(spec, kind, options.Terminal)
	case "llm":
		endpoint, err := openai.ReadEndpoint(os.Getenv)
		if err != nil {
			return nil, err
		}
		return llm.New(argument, llm.Config{Timing: timing, Endpoint: endpoint, Price: options.TokenPrice, Images: options.Images})
	case "http", "https":
		return httplabeler.New(spec, os.Getenv(tokenVariable), timing)
	case "grpc", "grpcs":
		return grpclabeler.New(spec, os.Getenv(tokenVariable), timing)
	case "exec":
		return exec.New(argument, options.Stderr, options.Timeout)
	case "truth":
		return parseTruth(argument, options)
	case "replay":
		if argument == "" {
			return nil, rpc.Invalid("replay: needs a file of answers, as in replay:answers.csv")
		}
		return replay.Open(argument, options.Table)
	default:
		return nil, rpc.Invalid("unknown labeler %.40q: use web, terminal, llm:MODEL, exec:COMMAND, http://..., grpc://..., truth:FILE or replay:FILE", kind)
	}
}

func offered(spec, kind string, people labeler.Labeler) (labeler.Labeler, error) {
	if spec != kind {
		return nil, rpc.Invalid("the labeler %s takes nothing after its name", kind)
	}
	if people == nil {
		return nil, rpc.Invalid("the labeler %s cannot be used here: use it with akin solve", kind)
	}
	return people, nil
}

func parseTruth(argument string, options Options) (labeler.Labeler, error) {
	path, query, _ := strings.Cut(argument, "?")
	if path == "" {
		return nil, rpc.Invalid("truth: needs a file of clusters, as in truth:clusters.csv?flip=0.1")
	}
	noise, err := simulate.ParseNoise(query)
	if err != nil {
		return nil, rpc.Invalid("truth: %w", err)
	}
	known, err := files.ReadMemberships(path, options.Table)
	if err != nil {
		return nil, err
	}
	return truth.Labeler{Clusters: known.Align, ClusterNames: known.Clusters, Noise: noise, Embeddings: options.Embeddings}, nil
}
