package labeler

// Left estimates the questions still to be answered, within the budget. It is negative if unknown.
func (s Status) Left() int64 {
	if allowed := max(s.Budget-s.Asked, 1); s.Budget > 0 && (s.QuestionsToGo < 0 || s.QuestionsToGo > allowed) {
		return allowed
	}
	return s.QuestionsToGo
}
