package main

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/services/oracle/labelers/images"
	"github.com/akin/akin/services/solver/review"
)

// newReviewConfig reads *imageDirectory on each request, so the caller may set it after the server has started.
func newReviewConfig(imageDirectory *string) review.Config {
	return review.Config{
		OpenImage:  func(value string) (*os.File, error) { return images.Directory(*imageDirectory).Open(value) },
		IsImageURL: images.IsURL,
	}
}

func getReviewURL(services *services, run, token string) string {
	return fmt.Sprintf("%s/runs/%s/review/?token=%s", services.server.URL(), url.PathEscape(run), token)
}

type reviewCommand struct {
	store          storeFlags
	imageDirectory string
	noOpen         bool
}

func newReviewCommand() *cobra.Command {
	c := &reviewCommand{}
	cmd := &cobra.Command{
		Use:   "review RUN",
		Short: "Read and edit a run's clusters in a browser",
		Long: `Serve the page on which you move, merge, split, name and accept a run's clusters, until Ctrl-C.
Each edit is stored at once, and binds every later result. A server shows the page at /runs/NAME/review/.`,
		Example: "  akin review items",
		Args:    arguments("RUN"),
		RunE:    func(cmd *cobra.Command, args []string) error { return c.serve(cmd, args[0]) },
	}
	flags := cmd.Flags()
	registerData(flags, &c.store.data)
	flags.StringVar(&c.store.local.HTTP, "listen", "127.0.0.1:0", "the `ADDR` of the page, where port 0 means a free one")
	flags.StringVar(&c.imageDirectory, "images", "", "the `DIR` from which the items' image paths start (default: that of the run's ITEMS)")
	flags.BoolVar(&c.noOpen, "no-open", false, "do not open a browser")
	return cmd
}

func (c *reviewCommand) serve(cmd *cobra.Command, run string) error {
	if c.store.isAbsent() {
		return usagef("%s holds no runs: give the --data that the run was made with", dataLocation(c.store.data))
	}
	c.store.local.Token, c.store.review = rand.Text(), newReviewConfig(&c.imageDirectory)
	var launcher browserLauncher
	services, err := c.store.open(cmd, launcher.mount)
	if err != nil {
		return err
	}
	defer services.close()
	stored, err := services.Oracle.GetLedger(cmd.Context(), &oraclev1.GetLedgerRequest{Run: run})
	if err != nil {
		return err
	}
	if c.imageDirectory == "" {
		c.imageDirectory = findItemsDirectory(stored.GetLedger().GetInput(), dataLocation(c.store.data))
	}
	link := getReviewURL(services, run, c.store.local.Token)
	say(cmd.ErrOrStderr(), "Review the clusters at %s", link)
	say(cmd.ErrOrStderr(), "Each edit is stored at once. Press Ctrl-C when you are done.")
	if !c.noOpen && isTerminal(cmd.ErrOrStderr()) {
		openBrowser(launcher.createLink(link))
	}
	<-cmd.Context().Done()
	return nil
}

// findItemsDirectory returns the directory that a run's items were read from or that holds their file, or "".
func findItemsDirectory(input *oraclev1.InputPaths, data string) string {
	candidates := []string{input.GetAbsolute(), input.GetFromWorkingDirectory()}
	if relative := input.GetFromDataDirectory(); relative != "" && !database.IsURL(data) {
		candidates = append(candidates, filepath.Join(resolveDirectory(data), relative))
	}
	for _, path := range candidates {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return path
		} else if err == nil {
			return filepath.Dir(path)
		}
	}
	return ""
}
