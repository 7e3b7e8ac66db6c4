//go:build !amd64

package convex

func getVectorLength(int) int { return 0 }

func updateRowAVX2(_ []uint8, _, _, _ []float32, _ [2]float32) float32 {
	panic("convex: no vector kernel")
}
