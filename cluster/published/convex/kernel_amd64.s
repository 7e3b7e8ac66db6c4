#include "textflag.h"

// func updateRowAVX2(a []uint8, k, v, m []float32, gain [2]float32) (squares float32)
TEXT ·updateRowAVX2(SB), NOSPLIT, $0-108
	MOVQ         a_base+0(FP), SI
	MOVQ         a_len+8(FP), CX
	MOVQ         k_base+24(FP), BX
	MOVQ         v_base+48(FP), DX
	MOVQ         m_base+72(FP), DI
	VBROADCASTSS gain_0+96(FP), Y0
	VBROADCASTSS gain_1+100(FP), Y1
	VXORPS       Y2, Y2, Y2         // 0
	MOVL         $0x3f800000, AX
	VMOVD        AX, X3
	VBROADCASTSS X3, Y3             // 1
	VXORPS       Y4, Y4, Y4         // squares
	XORQ         AX, AX

loop:
	VMOVUPS     (DX)(AX*4), Y5
	VMAXPS      Y2, Y5, Y6
	VMINPS      Y3, Y6, Y6
	VMOVUPS     (BX)(AX*4), Y7
	VSUBPS      Y6, Y7, Y7     // difference = k − clip(v)
	VFMADD231PS Y7, Y7, Y4
	VADDPS      Y7, Y5, Y5     // v += difference
	VMOVUPS     Y5, (DX)(AX*4)
	VMAXPS      Y2, Y5, Y6
	VMINPS      Y3, Y6, Y6
	VADDPS      Y6, Y6, Y6
	VSUBPS      Y5, Y6, Y6
	VPMOVZXBD   (SI)(AX*1), Y7
	VPSLLD      $31, Y7, Y7
	VBLENDVPS   Y7, Y1, Y0, Y7
	VADDPS      Y7, Y6, Y6     // m = 2·clip(v) − v + gain[a]
	VMOVUPS     Y6, (DI)(AX*4)
	ADDQ        $8, AX
	CMPQ        AX, CX
	JLT         loop

	VEXTRACTF128 $1, Y4, X5
	VADDPS       X5, X4, X4
	VHADDPS      X4, X4, X4
	VHADDPS      X4, X4, X4
	VZEROUPPER
	MOVSS        X4, squares+104(FP)
	RET
