package main

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
	"github.com/akin/akin/services/oracle/labelers/offline"
	"github.com/akin/akin/services/oracle/labelers/registry"
	"github.com/akin/akin/services/oracle/labelers/terminal"
	"github.com/akin/akin/services/oracle/labelers/web"
)

// labelerOptions are the flags that labelers take, whether a user or a server's operator names them.
type labelerOptions struct {
	options registry.Options
	images  string
	// price is one number for a question, or two for a million tokens in and out.
	price []float64
}

func (o *labelerOptions) register(flags *pflag.FlagSet) {
	flags.Float64SliceVar(&o.price, "price", nil, "the price of a question, or of a million tokens in and out: `X|IN,OUT`")
	flags.Lookup("price").DefValue = ""
	flags.StringVar(&o.images, "images", "", "the `DIR` from which the items' image paths start (default for solve: that of ITEMS)")
	flags.DurationVar(&o.options.Timeout, "labeler-timeout", 0, "how long to wait for one reply of a model or a service (default 2m), or of a program (15m)")
}

func (o *labelerOptions) resolve(cmd *cobra.Command) (registry.Options, error) {
	options := o.options
	options.Stderr, options.Images = cmd.ErrOrStderr(), images.Directory(o.images)
	for _, price := range o.price {
		if len(o.price) > 2 || !wire.IsAmount(price) {
			return options, usagef("--price is that of a question, as in 0.02, or of a million tokens in and out, as in 0.4,1.6")
		}
	}
	if len(o.price) == 2 {
		options.TokenPrice = &oraclev1.TokenPrice{Input: o.price[0], Output: o.price[1]}
	}
	return options, nil
}

// labelerFlags say who answers the questions of `akin solve`.
type labelerFlags struct {
	labelerOptions
	spec     string
	web      web.Standalone
	terminal terminal.Labeler
	noOpen   bool
	// isReviewer is true for the flags of --reviewer.
	isReviewer bool
	// handover is nil unless this process serves the review page.
	handover *handover
	// writtenCount is the number of questions that offline: has written.
	writtenCount int
}

func (f *labelerFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.spec, "labeler", "web", "who answers: a `SPEC` from the list above")
	f.labelerOptions.register(flags)
	flags.StringVar(&f.web.Listen, "listen", "", "web: the `ADDR` of the labeling page (default: the run's own port on loopback)")
	flags.BoolVar(&f.web.Share, "share", false, "web: open the page to colleagues, by links that survive a restart")
	flags.StringVar(&f.web.TLSCert, "tls-cert", "", "web: serve the page over TLS, with the certificate in this PEM `FILE`")
	flags.StringVar(&f.web.TLSKey, "tls-key", "", "web: the PEM `FILE` of that certificate's key")
	flags.BoolVar(&f.noOpen, "no-open", false, "web: do not open a browser")
	flags.StringVar(&f.terminal.Name, "labeler-name", "", "terminal: the `NAME` recorded with the answers (default: your login)")
}

func (f *labelerFlags) kind() string {
	kind, _, _ := strings.Cut(f.spec, ":")
	return kind
}

func (f *labelerFlags) argument() string {
	_, argument, _ := strings.Cut(f.spec, ":")
	return argument
}

// file returns the path that the labeler reads, if it reads one.
func (f *labelerFlags) file() string {
	path, _, _ := strings.Cut(f.argument(), "?")
	return path
}

func (f *labelerFlags) isRemote() bool { return f.kind() == "server" || f.spec == "none" }

func (f *labelerFlags) costsMoney() bool { return f.price != nil || f.kind() == "llm" || f.isRemote() }

// getDefaultSetSize returns the set size of a new run. stdin is where a terminal labeler reads its answers.
func (f *labelerFlags) getDefaultSetSize(stdin io.Reader) int32 {
	const pairSize, personSetSize, modelSetSize = 2, 8, 10
	_, query, _ := strings.Cut(f.spec, "?")
	options, _ := url.ParseQuery(query) // The labeler reports a malformed query.
	switch {
	case f.spec == "web" || f.spec == "server:web" || f.spec == "terminal" && isTerminal(stdin):
		return personSetSize
	case f.kind() == "llm" && !options.Has("pairs"):
		return modelSetSize
	}
	return pairSize
}

// build returns the labeler that runs in this process, or nil if none does. A person who leaves calls quit.
func (f *labelerFlags) build(cmd *cobra.Command, itemsDirectory string, quit func()) (labeler.Labeler, error) {
	f.images = cmp.Or(f.images, itemsDirectory)
	options, err := f.resolve(cmd)
	messages := cmd.ErrOrStderr()
	switch {
	case err != nil || f.isRemote():
		return nil, err
	case len(f.price) == 2 && f.kind() != "llm":
		return nil, usagef("only llm: has a price by the token: give --price the price of one question")
	case f.kind() != "web" && (f.web.Share || f.web.Listen != ""):
		return nil, usagef("--share and --listen are for --labeler web")
	case f.kind() == "offline" && f.argument() == "":
		return nil, usagef("offline: needs a file for the questions, as in offline:questions.csv")
	case f.kind() == "offline" && !table.IsDelimitedPath(f.argument()):
		return nil, usagef("offline: writes CSV, which spreadsheets open: give %s the extension .csv", f.argument())
	case f.kind() == "offline":
		crowd := offline.Labeler{Path: f.argument(), Written: func(questions int) {
			f.writtenCount = questions
			answersFlag := "--answers"
			if f.isReviewer {
				answersFlag = "--review-answers"
			}
			say(messages, "Wrote %s to %s. Fill in the column answer, or for sets group, then give the file to akin solve with %s.",
				count(questions, "question"), f.argument(), answersFlag)
		}}
		if err := crowd.Check(); err != nil {
			return nil, usagef("%w", err)
		}
		return crowd, nil
	}
	f.web.Images, f.web.Ready = options.Images, func(local string, shared []string) {
		if f.isReviewer {
			say(messages, "Answer the reviewer's questions at %s", local)
		} else {
			say(messages, "Answer the questions at %s", local)
		}
		for _, link := range shared {
			say(messages, "Colleagues can answer at %s", link)
		}
		if browserLink := f.handover.announce(messages, local); !f.noOpen && isTerminal(messages) {
			openBrowser(browserLink)
		}
	}
	f.terminal.In, f.terminal.Out, f.terminal.Images, f.terminal.Quit = cmd.InOrStdin(), messages, options.Images, quit
	options.Web, options.Terminal = f.web, f.terminal
	return registry.Parse(f.spec, options)
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// offeredLabelers are those that a server's clients may pick by name.
type offeredLabelers struct {
	labelerOptions
	named []string
}

func (f *offeredLabelers) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.named, "labeler", nil, "offer clients a labeler, as `NAME=SPEC`, besides web; may be repeated")
	f.labelerOptions.register(flags)
}

func (f *offeredLabelers) build(cmd *cobra.Command, server *rpc.Server, token string) (map[string]labeler.Labeler, error) {
	options, err := f.resolve(cmd)
	if err != nil {
		return nil, err
	}
	if len(f.price) == 1 {
		return nil, usagef("a server's --price is that of a million tokens, IN,OUT: each run gives its own price of a question")
	}
	labelers := map[string]labeler.Labeler{}
	if server.URL() != "" {
		options.Web = web.Mount(server, token, options.Images)
		labelers["web"] = options.Web
	}
	for _, entry := range f.named {
		name, spec, ok := strings.Cut(entry, "=")
		if !ok || name == "" || strings.Contains(name, ":") || labelers[name] != nil {
			return nil, usagef("give each --labeler a name of its own, as in judge=llm:MODEL")
		}
		if labelers[name], err = registry.Parse(spec, options); err != nil {
			return nil, err
		}
	}
	return labelers, nil
}
