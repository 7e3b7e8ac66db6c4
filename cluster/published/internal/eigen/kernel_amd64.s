#include "textflag.h"

// func dotAxpyAVX2(row, x, y []float32, alpha float32) float32
TEXT ·dotAxpyAVX2(SB), NOSPLIT, $0-84
	MOVQ         row_base+0(FP), SI
	MOVQ         row_len+8(FP), CX
	MOVQ         x_base+24(FP), BX
	MOVQ         y_base+48(FP), DI
	VBROADCASTSS alpha+72(FP), Y0
	VXORPS       Y1, Y1, Y1
	VXORPS       Y2, Y2, Y2
	XORQ         AX, AX

loop:
	VMOVUPS     (SI)(AX*4), Y3
	VMOVUPS     32(SI)(AX*4), Y4
	VFMADD231PS (BX)(AX*4), Y3, Y1   // sum += row·x
	VFMADD231PS 32(BX)(AX*4), Y4, Y2
	VFMADD213PS (DI)(AX*4), Y0, Y3   // row·alpha + y
	VFMADD213PS 32(DI)(AX*4), Y0, Y4
	VMOVUPS     Y3, (DI)(AX*4)
	VMOVUPS     Y4, 32(DI)(AX*4)
	ADDQ        $16, AX
	CMPQ        AX, CX
	JLT         loop

	VADDPS       Y2, Y1, Y1
	VEXTRACTF128 $1, Y1, X2
	VADDPS       X2, X1, X1
	VHADDPS      X1, X1, X1
	VHADDPS      X1, X1, X1
	VZEROUPPER
	MOVSS        X1, ret+80(FP)
	RET
