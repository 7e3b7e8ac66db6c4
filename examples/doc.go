// Package examples holds clients and labelers in other languages. Its tests, under -tags e2e, run each against the
// real binary.
package examples
