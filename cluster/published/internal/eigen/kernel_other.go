//go:build !amd64

package eigen

func getVectorLength(int) int { return 0 }

func dotAxpyAVX2(_, _, _ []float32, _ float32) float32 { panic("eigen: no vector kernel") }
