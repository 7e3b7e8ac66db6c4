// Package e2e tests the labelers through the real binary. Run it with -tags e2e. It needs Chromium.
package e2e
