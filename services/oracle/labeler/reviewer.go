package labeler

// reviewerPrefix keeps the reviewer's answers apart from those of a first labeler of the same kind.
const reviewerPrefix = "reviewer:"

// AsReviewer returns a labeler that gives l the reviewer's queue and budget.
func AsReviewer(l Labeler) Labeler { return reviewer{l} }

type reviewer struct{ Labeler }

func (r reviewer) Traits() Traits {
	traits := r.Labeler.Traits()
	traits.Name, traits.IsReviewer = reviewerPrefix+traits.Name, true
	return traits
}
