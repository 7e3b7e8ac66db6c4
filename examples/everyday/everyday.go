// Package everyday holds the example that `akin demo` solves.
package everyday

import "embed"

// Question is what "together" means for these items.
const Question = "Are these two used in the same setting?"

// Files holds items.csv and truth.csv. The truth is model-labelled.
//
//go:embed items.csv truth.csv
var Files embed.FS
