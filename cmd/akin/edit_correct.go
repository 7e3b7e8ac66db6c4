package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/wire"
)

func (c *runsCommand) newCorrectCommand() *cobra.Command {
	var isCount bool
	var labeler string
	request := &solverv1.EditRunRequest{Wait: true}
	cmd := c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		verdict, err := files.ParseVerdict(args[3])
		var sharedCount uint64
		if isCount {
			verdict = answer.Count
			sharedCount, err = strconv.ParseUint(args[3], 10, 16)
		}
		if err != nil {
			return usagef("ANSWER is yes, no or unsure, or with --shared a count, not %q", args[3])
		}
		if labeler == "" && (verdict == answer.Yes || verdict == answer.No) {
			request.Run = args[0]
			request.Edit = &solverv1.EditRunRequest_Correct{Correct: &solverv1.Correction{A: args[1], B: args[2], Together: verdict == answer.Yes}}
			return sendEdit(cmd, services, request)
		}
		vote := &oraclev1.Record{A: args[1], B: args[2], Verdict: wire.Verdict(verdict), Shared: uint32(sharedCount), Labeler: labeler}
		corrected, err := services.Oracle.CorrectAnswer(cmd.Context(), &oraclev1.CorrectAnswerRequest{Run: args[0], Answer: vote, OnlyLabeler: labeler})
		if err != nil {
			return err
		}
		say(cmd.ErrOrStderr(), "Recorded, in place of %s.", count(corrected.GetWithdrawn(), "answer"))
		if labeler != "" {
			say(cmd.ErrOrStderr(), "It is one vote, which the other answers may overrule. Without --labeler, a correction binds the result.")
		}
		return refit(cmd, services, args[0])
	}, &cobra.Command{
		Use: "correct RUN A B ANSWER", Short: "Replace the answers on a pair of items by one that binds the result",
		Example: "  akin runs correct items x1 x9 no", Args: arguments("RUN", "A", "B", "ANSWER"),
	})
	cmd.Flags().BoolVar(&isCount, "shared", false, "ANSWER is the number of clusters that the two share")
	cmd.Flags().StringVar(&labeler, "labeler", "", "replace only the answers given under this `NAME`, by one vote that does not bind")
	registerOverrule(cmd, request)
	return cmd
}
