package convex

import "golang.org/x/sys/cpu"

// getVectorLength returns how many leading entries of a row go through the vector kernel.
func getVectorLength(length int) int {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		return length &^ 7
	}
	return 0
}

// updateRowAVX2 is updateRow for a positive multiple of 8 entries in a, and no fewer in the others.
//
//go:noescape
func updateRowAVX2(a []uint8, k, v, m []float32, gain [2]float32) (squares float32)
