// Package akin holds the directive that rebuilds gen/ from proto/.
// The program is in cmd/akin.
package akin

//go:generate go tool -modfile=tools.mod buf generate
