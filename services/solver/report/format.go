package report

import (
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

func count(n any) string { return english.Sprintf("%d", n) }

// plural is for nouns that take an s.
func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// compact writes 12,300 as 12.3k.
func compact(v float64) string {
	switch {
	case v >= 999_500:
		return fmt.Sprintf("%.3gM", v/1e6)
	case v >= 999.5:
		return fmt.Sprintf("%.3gk", v/1e3)
	}
	return fmt.Sprintf("%.3g", v)
}

// percent never rounds a doubt away to 0% or 100%.
func percent(share float64) string {
	switch {
	case !(share >= 0):
		return "unknown"
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share < 1 && share > 0.999:
		return ">99.9%"
	}
	return strconv.FormatFloat(math.Round(1000*share)/10, 'f', -1, 64) + "%"
}

func expected(items float64) string {
	switch {
	case items < 0.01:
		return "<0.01"
	case items < 10:
		return fmt.Sprintf("%.2g", items)
	}
	return count(int(math.Round(items)))
}
