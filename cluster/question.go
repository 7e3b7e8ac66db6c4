package cluster

import (
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
)

// Question is a proposed pair or set, with the reason for asking it.
type Question struct {
	// Pair is the question if Set is nil.
	answer.Pair
	Set *answer.Set
	// IsReview means that the question is for the reviewer, who may be asked what the first labeler was asked.
	IsReview bool
	Purpose  Purpose
	// Gain is the error that the answer is expected to remove, or 0 if the question tests the model.
	Gain float64
}

// Purpose says why Solver asks a question.
type Purpose string

// The purposes.
const (
	// PurposeAssign finds the clusters of item A for the first time.
	PurposeAssign Purpose = "assign"
	// PurposeConfirm lowers the remaining error probability of item A.
	PurposeConfirm Purpose = "confirm"
	// PurposeMerge tests whether two clusters are one.
	PurposeMerge Purpose = "merge"
	// PurposeSplit tests whether a part of a cluster belongs with the rest.
	PurposeSplit Purpose = "split"
	// PurposeSeed is one of all the pairs of a sample, which tells overlap from noise.
	PurposeSeed Purpose = "seed"
	// PurposeAudit is a random pair, which checks the clusters and the labeler.
	PurposeAudit Purpose = "audit"
	// PurposeFollowUp tests whether an answer that contradicts the clusters was noise.
	PurposeFollowUp Purpose = "follow-up"
	// PurposeDiscover looks for a cluster among the items that are in none.
	PurposeDiscover Purpose = "discover"
)

var purposes = [...]Purpose{
	acquisition.PurposeAssign: PurposeAssign, acquisition.PurposeConfirm: PurposeConfirm, acquisition.PurposeMerge: PurposeMerge,
	acquisition.PurposeSplit: PurposeSplit, acquisition.PurposeSeed: PurposeSeed, acquisition.PurposeAudit: PurposeAudit,
	acquisition.PurposeFollowUp: PurposeFollowUp, acquisition.PurposeDiscover: PurposeDiscover,
}
