package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"math"
)

var (
	//go:embed assets/page.html
	pageHTML string
	//go:embed assets/page.css
	pageCSS string
	//go:embed assets/page.js
	pageJS string
)

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"count": count, "plural": plural, "percent": percent, "expected": expected,
	"compact": func(n int) string { return compact(float64(n)) },
	"ratio":   func(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) },
	"shade":   func(share float64) int { return int(65 * math.Sqrt(share)) },
	"style":   func() template.CSS { return template.CSS(pageCSS) },
	"script":  func() template.JS { return template.JS(pageJS) },
	"policy":  policy,
}).Parse(pageHTML))

// policy lets the page run its own script alone, and load nothing from anywhere else.
func policy() string {
	digest := sha256.Sum256([]byte(pageJS))
	return "default-src 'none'; base-uri 'none'; form-action 'none'; connect-src 'self'; img-src data:; " +
		"style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

// writePage writes the live page if the sheet is nil.
func writePage(w io.Writer, o *overview, s *sheet) error {
	return pageTemplate.Execute(w, struct {
		*overview
		Sheet *sheet
	}{o, s})
}
