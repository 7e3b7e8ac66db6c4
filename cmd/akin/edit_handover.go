package main

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/services/solver/review"
)

// reviewIdleTimeout is how long akin solve waits for the review page to be opened, or to come back after a reload.
const reviewIdleTimeout = 3 * time.Second

// handover sends the owner from the labeling page to the review page.
type handover struct {
	launcher  browserLauncher
	reviewURL string
}

// announce prints the owner's form of a labeling link, and returns the link for the browser. h may be nil.
func (h *handover) announce(messages io.Writer, labelingLink string) string {
	if h == nil {
		return labelingLink
	}
	ownerLink := labelingLink + "#review=" + url.QueryEscape(h.reviewURL)
	say(messages, "Your own link, which goes on to the review page after the last answer: %s", ownerLink)
	return h.launcher.createLink(ownerLink)
}

// openServices opens the store, with a review page to which a labeling page of this process hands over.
func (c *solveCommand) openServices(cmd *cobra.Command, items *files.Items) (*services, error) {
	imageDirectory, h := cmp.Or(c.labeler.images, items.Directory), &handover{}
	c.store.review = newReviewConfig(&imageDirectory)
	if !c.usesLabelerKind("web") || c.store.address != "" || c.settings.GetFit() {
		return c.store.open(cmd)
	}
	c.store.review.Session = review.NewSession()
	services, err := c.store.open(cmd, h.launcher.mount)
	if err == nil {
		h.reviewURL = getReviewURL(services, c.name, c.store.local.Token)
		c.labeler.handover, c.reviewer.handover = h, h
	}
	return services, err
}

// waitForReview returns unreviewed, unless the owner has the review page open. It then writes unreviewed to --out,
// waits until the review ends, and returns the outcome with the edits.
func (c *solveCommand) waitForReview(cmd *cobra.Command, services *services, unreviewed *outcome) (*outcome, error) {
	session, ctx := c.store.review.Session, cmd.Context()
	if session == nil || ctx.Err() != nil {
		return unreviewed, nil
	}
	isReviewed := session.Wait(ctx, reviewIdleTimeout, func() {
		if !isStandardOutput(c.output.out) {
			// The write after the review reports a failure.
			_ = c.output.writeResult(cmd, unreviewed)
		}
		say(cmd.ErrOrStderr(), "The review page is open. Choose Finish there, close it, or press Ctrl-C to write the result with your edits.")
	})
	if !isReviewed {
		return unreviewed, nil
	}
	return fetchOutcome(context.WithoutCancel(ctx), services.Client, c.name, unreviewed.items)
}
