//go:build !purego

#include "textflag.h"

// SPLAT declares a constant in all eight lanes.
#define SPLAT(name, value) \
	DATA name+0(SB)/4, value; DATA name+4(SB)/4, value; DATA name+8(SB)/4, value; DATA name+12(SB)/4, value; \
	DATA name+16(SB)/4, value; DATA name+20(SB)/4, value; DATA name+24(SB)/4, value; DATA name+28(SB)/4, value; \
	GLOBL name(SB), RODATA|NOPTR, $32

SPLAT(one<>, $1.0)
SPLAT(two<>, $2.0)
SPLAT(three<>, $3.0)
SPLAT(four<>, $4.0)
SPLAT(over2<>, $0.5)
SPLAT(over6<>, $0.16666666667)
SPLAT(over12<>, $0.08333333333)
SPLAT(over24<>, $0.04166666667)
SPLAT(over120<>, $0.00833333333)
SPLAT(over252<>, $0.00396825397)
SPLAT(over720<>, $0.00138888889)
SPLAT(twoOver3<>, $0.66666666667)
SPLAT(twoOver5<>, $0.4)
SPLAT(twoOver7<>, $0.28571428571)
SPLAT(rootHalf<>, $0.70710678119)
SPLAT(ln2<>, $0.69314718056)
SPLAT(log2e<>, $1.44269504089)
SPLAT(lowest<>, $-3.4e38)
SPLAT(normFloor<>, $1e-30)
SPLAT(leastExponent<>, $-41.0)
SPLAT(leastArgument<>, $1e-20)

// LOG replaces x with its logarithm. With x = 2^e·m for m within a factor of √2 of 1, and z = (m-1)/(m+1), that is
// e·ln 2 + 2(z + z³/3 + z⁵/5 + z⁷/7).
#define LOG(x, e, a, b) \
	VPSUBD      rootHalf<>(SB), x, e; \
	VPSRAD      $23, e, e; \
	VPSLLD      $23, e, a; \
	VPSUBD      a, x, x; \
	VCVTDQ2PS   e, e; \
	VADDPS      one<>(SB), x, a; \
	VSUBPS      one<>(SB), x, x; \
	VDIVPS      a, x, x; \
	VMULPS      ln2<>(SB), e, e; \
	VMULPS      x, x, a; \
	VMOVUPS     twoOver7<>(SB), b; \
	VFMADD213PS twoOver5<>(SB), a, b; \
	VFMADD213PS twoOver3<>(SB), a, b; \
	VFMADD213PS two<>(SB), a, b; \
	VFMADD213PS e, b, x

// SUM4 leaves in X0 the sums of the lanes of Y0, Y1, Y2 and Y3.
#define SUM4 \
	VHADDPS      Y1, Y0, Y0; \
	VHADDPS      Y3, Y2, Y2; \
	VHADDPS      Y2, Y0, Y0; \
	VEXTRACTF128 $1, Y0, X1; \
	VADDPS       X1, X0, X0

#define CLEAR4 \
	VXORPS Y0, Y0, Y0; VXORPS Y1, Y1, Y1; VXORPS Y2, Y2, Y2; VXORPS Y3, Y3, Y3

// ROW points to at row number (index) of the matrix at BX, whose rows have DX bytes.
#define ROW(index, to) \
	MOVLQSX index, to; IMULQ DX, to; ADDQ BX, to

// func shareNormsVector(norms, x, matrix []float32, rows []int32)
TEXT ·shareNormsVector(SB), NOSPLIT, $0-96
	MOVQ norms_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), DX
	MOVQ matrix_base+48(FP), BX
	MOVQ rows_base+72(FP), R12
	MOVQ rows_len+80(FP), CX
	SHLQ $2, DX

fourRows:
	ROW(0(R12), R8)
	ROW(4(R12), R9)
	ROW(8(R12), R10)
	ROW(12(R12), R11)
	CLEAR4
	XORQ AX, AX

lanes:
	VMOVUPS     (SI)(AX*1), Y4
	VFMADD231PS (R8)(AX*1), Y4, Y0
	VFMADD231PS (R9)(AX*1), Y4, Y1
	VFMADD231PS (R10)(AX*1), Y4, Y2
	VFMADD231PS (R11)(AX*1), Y4, Y3
	ADDQ        $32, AX
	CMPQ        AX, DX
	JLT         lanes

	SUM4
	VMOVUPS X0, (DI)
	ADDQ    $16, DI
	ADDQ    $16, R12
	SUBQ    $4, CX
	JGT     fourRows
	VZEROUPPER
	RET

// func shareRatiosVector(norms, counts []float32) float32
TEXT ·shareRatiosVector(SB), NOSPLIT, $0-52
	MOVQ norms_base+0(FP), DI
	MOVQ norms_len+8(FP), CX
	MOVQ counts_base+24(FP), SI
	CLEAR4
	XORQ AX, AX

lanes:
	VMOVUPS     (DI)(AX*4), Y4
	VADDPS      normFloor<>(SB), Y4, Y4
	VMOVUPS     (SI)(AX*4), Y5
	VDIVPS      Y4, Y5, Y6
	VMOVUPS     Y6, (DI)(AX*4)
	LOG(Y4, Y6, Y7, Y8)
	VFMADD231PS Y4, Y5, Y0
	ADDQ        $8, AX
	CMPQ        AX, CX
	JLT         lanes

	SUM4
	VMOVSS X0, ret+48(FP)
	VZEROUPPER
	RET

// EXCHANGE handles eight lanes, at an offset into the row at R8, whose ratio is Y6.
#define EXCHANGE(offset, x, sum) \
	VFMADD231PS offset(BX)(R8*1), Y6, sum; \
	VMOVUPS     offset(R11)(R8*1), Y7; \
	VFMADD231PS x, Y6, Y7; \
	VMOVUPS     Y7, offset(R11)(R8*1)

#define NEXTROW \
	MOVLQSX (R12)(AX*4), R8; IMULQ DX, R8; VBROADCASTSS (R10)(AX*4), Y6

#define ADVANCE(bytes) \
	ADDQ bytes, SI; ADDQ bytes, DI; ADDQ bytes, BX; ADDQ bytes, R11; SUBQ bytes, R13

// func shareSumsVector(x, matrix []float32, rows []int32, ratios, xSum, rowSums []float32)
// It sweeps the rows for 24 lanes at a time, which stay in registers, and then for 8.
TEXT ·shareSumsVector(SB), NOSPLIT, $0-144
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), DX
	MOVQ matrix_base+24(FP), BX
	MOVQ rows_base+48(FP), R12
	MOVQ rows_len+56(FP), CX
	MOVQ ratios_base+72(FP), R10
	MOVQ xSum_base+96(FP), DI
	MOVQ rowSums_base+120(FP), R11
	SHLQ $2, DX
	MOVQ DX, R13

wide:
	CMPQ    R13, $96
	JLT     narrow
	VMOVUPS (DI), Y0
	VMOVUPS 32(DI), Y1
	VMOVUPS 64(DI), Y2
	VMOVUPS (SI), Y3
	VMOVUPS 32(SI), Y4
	VMOVUPS 64(SI), Y5
	XORQ    AX, AX

wideRow:
	NEXTROW
	EXCHANGE(0, Y3, Y0)
	EXCHANGE(32, Y4, Y1)
	EXCHANGE(64, Y5, Y2)
	INCQ AX
	CMPQ AX, CX
	JLT  wideRow

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	ADVANCE($96)
	JMP     wide

narrow:
	TESTQ   R13, R13
	JEQ     done
	VMOVUPS (DI), Y0
	VMOVUPS (SI), Y3
	XORQ    AX, AX

narrowRow:
	NEXTROW
	EXCHANGE(0, Y3, Y0)
	INCQ AX
	CMPQ AX, CX
	JLT  narrowRow

	VMOVUPS Y0, (DI)
	ADVANCE($32)
	JMP     narrow

done:
	VZEROUPPER
	RET

// QUOTIENT stores the counts over the norms, at an offset from the column at AX.
#define QUOTIENT(offset, norms) \
	VADDPS  normFloor<>(SB), norms, norms; \
	VMOVUPS offset(R10)(AX*1), Y8; \
	VDIVPS  norms, Y8, Y8; \
	VMOVUPS Y8, offset(R11)(AX*1)

// func shareColumnsVector(x, panel, counts, ratios, xSum []float32)
TEXT ·shareColumnsVector(SB), NOSPLIT, $0-120
	MOVQ x_base+0(FP), SI
	MOVQ x_len+8(FP), CX
	MOVQ panel_base+24(FP), BX
	MOVQ counts_base+48(FP), R10
	MOVQ counts_len+56(FP), DX
	MOVQ ratios_base+72(FP), R11
	MOVQ xSum_base+96(FP), DI
	SHLQ $2, DX
	LEAQ (DX)(DX*2), R13
	XORQ AX, AX

	// The ratios of 32 columns at a time. Even and odd rows have their own sums, so that eight are under way.
wide:
	LEAQ   128(AX), R8
	CMPQ   R8, DX
	JGT    narrow
	CLEAR4
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y6, Y6, Y6
	VXORPS Y7, Y7, Y7
	LEAQ   (BX)(AX*1), R8
	XORQ   R9, R9

wideRows:
	VBROADCASTSS (SI)(R9*4), Y8
	VBROADCASTSS 4(SI)(R9*4), Y9
	VFMADD231PS  (R8), Y8, Y0
	VFMADD231PS  32(R8), Y8, Y1
	VFMADD231PS  64(R8), Y8, Y2
	VFMADD231PS  96(R8), Y8, Y3
	VFMADD231PS  (R8)(DX*1), Y9, Y4
	VFMADD231PS  32(R8)(DX*1), Y9, Y5
	VFMADD231PS  64(R8)(DX*1), Y9, Y6
	VFMADD231PS  96(R8)(DX*1), Y9, Y7
	LEAQ         (R8)(DX*2), R8
	ADDQ         $2, R9
	CMPQ         R9, CX
	JLT          wideRows

	VADDPS Y4, Y0, Y0
	VADDPS Y5, Y1, Y1
	VADDPS Y6, Y2, Y2
	VADDPS Y7, Y3, Y3
	QUOTIENT(0, Y0)
	QUOTIENT(32, Y1)
	QUOTIENT(64, Y2)
	QUOTIENT(96, Y3)
	ADDQ   $128, AX
	JMP    wide

	// The remaining columns, 8 at a time.
narrow:
	CMPQ AX, DX
	JGE  sums
	CLEAR4
	LEAQ (BX)(AX*1), R8
	XORQ R9, R9

narrowRows:
	VBROADCASTSS (SI)(R9*4), Y4
	VBROADCASTSS 4(SI)(R9*4), Y5
	VBROADCASTSS 8(SI)(R9*4), Y6
	VBROADCASTSS 12(SI)(R9*4), Y7
	VFMADD231PS  (R8), Y4, Y0
	VFMADD231PS  (R8)(DX*1), Y5, Y1
	VFMADD231PS  (R8)(DX*2), Y6, Y2
	VFMADD231PS  (R8)(R13*1), Y7, Y3
	LEAQ         (R8)(DX*4), R8
	ADDQ         $4, R9
	CMPQ         R9, CX
	JLT          narrowRows

	VADDPS Y1, Y0, Y0
	VADDPS Y3, Y2, Y2
	VADDPS Y2, Y0, Y0
	QUOTIENT(0, Y0)
	ADDQ   $32, AX
	JMP    narrow

	// The product of the ratios with four rows at a time.
sums:
	CLEAR4
	MOVQ BX, R8
	XORQ AX, AX

sumLanes:
	VMOVUPS     (R11)(AX*1), Y4
	VFMADD231PS (R8), Y4, Y0
	VFMADD231PS (R8)(DX*1), Y4, Y1
	VFMADD231PS (R8)(DX*2), Y4, Y2
	VFMADD231PS (R8)(R13*1), Y4, Y3
	ADDQ        $32, R8
	ADDQ        $32, AX
	CMPQ        AX, DX
	JLT         sumLanes

	SUM4
	VMOVUPS X0, (DI)
	ADDQ    $16, DI
	LEAQ    (BX)(DX*4), BX
	SUBQ    $4, CX
	JGT     sums
	VZEROUPPER
	RET

// func transposeVector(panel, matrix []float32, rows []int32, width int)
// It turns squares of four rows by four entries. SI is the size of a row of the panel, and R14 its end.
TEXT ·transposeVector(SB), NOSPLIT, $0-80
	MOVQ panel_base+0(FP), DI
	MOVQ panel_len+8(FP), R14
	MOVQ matrix_base+24(FP), BX
	MOVQ rows_base+48(FP), R12
	MOVQ rows_len+56(FP), CX
	MOVQ width+72(FP), DX
	SHLQ $2, DX
	LEAQ (DI)(R14*4), R14
	LEAQ (CX*4), SI

fourRows:
	ROW(0(R12), R8)
	ROW(4(R12), R9)
	ROW(8(R12), R10)
	ROW(12(R12), R11)
	MOVQ DI, R13
	XORQ AX, AX

square:
	VMOVUPS   (R8)(AX*1), X0
	VMOVUPS   (R10)(AX*1), X2
	VUNPCKHPS (R9)(AX*1), X0, X1
	VUNPCKLPS (R9)(AX*1), X0, X0
	VUNPCKHPS (R11)(AX*1), X2, X3
	VUNPCKLPS (R11)(AX*1), X2, X2
	VUNPCKLPD X2, X0, X4
	VUNPCKHPD X2, X0, X5
	VUNPCKLPD X3, X1, X6
	VUNPCKHPD X3, X1, X7
	VMOVUPS   X4, (R13)
	VMOVUPS   X5, (R13)(SI*1)
	LEAQ      (R13)(SI*2), R13
	VMOVUPS   X6, (R13)
	VMOVUPS   X7, (R13)(SI*1)
	LEAQ      (R13)(SI*2), R13
	ADDQ      $16, AX
	CMPQ      R13, R14
	JCS       square

	ADDQ $16, DI
	ADDQ $16, R12
	SUBQ $4, CX
	JGT  fourRows
	RET

// func expDigammaRowsVector(dst, x, offset, peaks []float32)
// It takes ψ of every row before any exponential, so that the rows' long chains of dependent steps overlap.
TEXT ·expDigammaRowsVector(SB), NOSPLIT, $0-96
	MOVQ  dst_base+0(FP), DI
	MOVQ  x_base+24(FP), SI
	MOVQ  offset_base+48(FP), BX
	MOVQ  offset_len+56(FP), DX
	MOVQ  peaks_base+72(FP), R8
	MOVQ  peaks_len+80(FP), CX
	TESTQ CX, CX
	JEQ   done
	XORQ  R9, R9

digammaRow:
	VMOVUPS lowest<>(SB), Y9
	XORQ    AX, AX

	// See RoughDigamma. Y1 is x + 4, Y2 its reciprocal, Y3 the steps and Y5 the series.
digamma:
	VMOVUPS      (SI)(AX*4), Y0
	VMAXPS       leastArgument<>(SB), Y0, Y0
	VADDPS       four<>(SB), Y0, Y1
	VADDPS       three<>(SB), Y0, Y3
	VMULPS       Y3, Y0, Y4
	VADDPS       Y3, Y0, Y0
	VMOVUPS      one<>(SB), Y2
	VDIVPS       Y1, Y2, Y2
	LOG(Y1, Y6, Y7, Y8)
	VDIVPS       Y4, Y0, Y3
	VADDPS       two<>(SB), Y4, Y4
	VDIVPS       Y4, Y0, Y0
	VADDPS       Y0, Y3, Y3
	VADDPS       (BX)(AX*4), Y3, Y3
	VMULPS       Y2, Y2, Y4
	VMOVUPS      over252<>(SB), Y5
	VFNMADD213PS over120<>(SB), Y4, Y5
	VFNMADD213PS over12<>(SB), Y4, Y5
	VFMADD213PS  over2<>(SB), Y2, Y5
	VFMADD231PS  Y5, Y2, Y3
	VSUBPS       Y3, Y1, Y1
	VMOVUPS      Y1, (DI)(AX*4)
	VMAXPS       Y1, Y9, Y9
	ADDQ         $8, AX
	CMPQ         AX, DX
	JLT          digamma

	VEXTRACTF128 $1, Y9, X0
	VMAXPS       X0, X9, X9
	VPERMILPS    $0x4e, X9, X0
	VMAXPS       X0, X9, X9
	VPERMILPS    $0xb1, X9, X0
	VMAXPS       X0, X9, X9
	VMOVSS       X9, (R8)(R9*4)
	LEAQ         (SI)(DX*4), SI
	LEAQ         (DI)(DX*4), DI
	INCQ         R9
	CMPQ         R9, CX
	JLT          digammaRow

	MOVQ dst_base+0(FP), DI

expRow:
	VBROADCASTSS (R8), Y9
	XORQ         AX, AX

	// exp(n·ln 2 + r) is 2^n times Taylor's series of r, which is summed in pairs of terms.
exp:
	VMOVUPS      (DI)(AX*4), Y0
	VSUBPS       Y9, Y0, Y0
	VMAXPS       leastExponent<>(SB), Y0, Y0
	VMULPS       log2e<>(SB), Y0, Y1
	VROUNDPS     $0, Y1, Y1
	VFNMADD231PS ln2<>(SB), Y1, Y0
	VCVTPS2DQ    Y1, Y1
	VPSLLD       $23, Y1, Y1
	VMULPS       Y0, Y0, Y2
	VMOVUPS      over120<>(SB), Y3
	VFMADD213PS  over24<>(SB), Y0, Y3
	VMOVUPS      over6<>(SB), Y4
	VFMADD213PS  over2<>(SB), Y0, Y4
	VADDPS       one<>(SB), Y0, Y0
	VFMADD231PS  over720<>(SB), Y2, Y3
	VFMADD213PS  Y4, Y2, Y3
	VFMADD213PS  Y0, Y2, Y3
	VPADDD       Y1, Y3, Y3
	VMOVUPS      Y3, (DI)(AX*4)
	ADDQ         $8, AX
	CMPQ         AX, DX
	JLT          exp

	LEAQ (DI)(DX*4), DI
	ADDQ $4, R8
	DECQ CX
	JGT  expRow

done:
	VZEROUPPER
	RET

// func scaleShiftRowsVector(dst, x, scale, shift []float32)
TEXT ·scaleShiftRowsVector(SB), NOSPLIT, $0-96
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	MOVQ scale_base+48(FP), BX
	MOVQ scale_len+56(FP), DX
	MOVQ shift_base+72(FP), R8

row:
	SUBQ DX, CX
	JLT  done
	XORQ AX, AX

lanes:
	VMOVUPS (SI)(AX*4), Y0
	VMULPS  (BX)(AX*4), Y0, Y0
	VADDPS  (R8)(AX*4), Y0, Y0
	VMOVUPS Y0, (DI)(AX*4)
	ADDQ    $8, AX
	CMPQ    AX, DX
	JLT     lanes

	LEAQ (SI)(DX*4), SI
	LEAQ (DI)(DX*4), DI
	JMP  row

done:
	VZEROUPPER
	RET

// COMBINE applies an operation to the CX values at DI and at SI.
#define COMBINE(operation) \
	XORQ      AX, AX; \
lanes: \
	VMOVUPS   (DI)(AX*4), Y0; \
	operation (SI)(AX*4), Y0, Y0; \
	VMOVUPS   Y0, (DI)(AX*4); \
	ADDQ      $8, AX; \
	CMPQ      AX, CX; \
	JLT       lanes; \
	VZEROUPPER

// func addLanesVector(dst, x []float32)
TEXT ·addLanesVector(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	COMBINE(VADDPS)
	RET

// func mulLanesVector(dst, x []float32)
TEXT ·mulLanesVector(SB), NOSPLIT, $0-48
	MOVQ dst_base+0(FP), DI
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	COMBINE(VMULPS)
	RET
