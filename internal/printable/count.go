package printable

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// FormatCount returns a count and its regular noun, as in "1 row" and "1,200 rows".
func FormatCount[N int | int32 | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return message.NewPrinter(language.English).Sprintf("%d %ss", count, noun)
}

// JoinTruncated joins the first maxCount texts by commas, and ends in an ellipsis if there are more.
func JoinTruncated(texts []string, maxCount int) string {
	if len(texts) > maxCount {
		return strings.Join(texts[:maxCount], ", ") + ", …"
	}
	return strings.Join(texts, ", ")
}
