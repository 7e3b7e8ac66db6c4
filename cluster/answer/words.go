package answer

import "slices"

var verdictWords = []string{Unsure: "unsure", No: "no", Yes: "yes"}

// Word is "yes", "no" or "unsure". It is empty for Count.
func (v Verdict) Word() string {
	if int(v) >= len(verdictWords) {
		return ""
	}
	return verdictWords[v]
}

// ParseVerdict is the inverse of Word.
func ParseVerdict(word string) (Verdict, bool) {
	index := slices.Index(verdictWords, word)
	return Verdict(max(index, 0)), index >= 0
}
