//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// CONSTANTS fills these registers.
#define ONE 12
#define TWO 13
#define THREE 14
#define FOUR 15
#define ROOTHALF 16
#define LN2 17
#define TWO_OVER_3 18
#define TWO_OVER_5 19
#define TWO_OVER_7 20
#define OVER_2 21
#define OVER_6 22
#define OVER_12 23
#define OVER_24 24
#define OVER_120 25
#define OVER_252 26
#define OVER_720 27
#define LOG2E 28
#define LEAST_EXPONENT 29
#define LEAST_ARGUMENT 30
#define NORM_FLOOR 31

#define DATA4(at, a, b, c, d) \
	DATA constants<>+(at)(SB)/4, $a; DATA constants<>+(at+4)(SB)/4, $b; \
	DATA constants<>+(at+8)(SB)/4, $c; DATA constants<>+(at+12)(SB)/4, $d

DATA4(0, 1.0, 2.0, 3.0, 4.0)
DATA4(16, 0.70710678119, 0.69314718056, 0.66666666667, 0.4)
DATA4(32, 0.28571428571, 0.5, 0.16666666667, 0.08333333333)
DATA4(48, 0.04166666667, 0.00833333333, 0.00396825397, 0.00138888889)
DATA4(64, 1.44269504089, -41.0, 1e-20, 1e-30)
GLOBL constants<>(SB), RODATA|NOPTR, $80

#define CONSTANTS \
	MOVD    $constants<>(SB), R9; \
	VLD4R.P 16(R9), [V12.S4, V13.S4, V14.S4, V15.S4]; \
	VLD4R.P 16(R9), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD4R.P 16(R9), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD4R.P 16(R9), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VLD4R   (R9), [V28.S4, V29.S4, V30.S4, V31.S4]

// HORNER sets d to c + n·m.
#define HORNER(n, m, c, d) COPY(c, d); MLA4(n, m, d)

// LOG sets V1 to the logarithm of V0, by the series of share_amd64.s. It spoils V0 and V2 to V4.
#define LOG \
	VSUB V16.S4, V0.S4, V1.S4; \
	EXPONENT(1, 1); \
	VSHL $23, V1.S4, V2.S4; \
	VSUB V2.S4, V0.S4, V0.S4; \
	TOFLOAT(1, 1); \
	MUL4(1, LN2, 1); \
	ADD4(0, ONE, 2); \
	SUB4(0, ONE, 0); \
	DIV4(0, 2, 0); \
	MUL4(0, 0, 2); \
	HORNER(2, TWO_OVER_7, TWO_OVER_5, 3); \
	HORNER(2, 3, TWO_OVER_3, 4); \
	HORNER(2, 4, TWO, 3); \
	MLA4(0, 3, 1)

// DOT sets F6 to the dot product of the bytes at R9 and at R10, of which there are R8, and moves both past them.
#define DOT(loop) \
	ZERO(6); \
	ZERO(7); \
	MOVD   R8, R11; \
loop: \
	VLD1.P 32(R9), [V0.S4, V1.S4]; \
	VLD1.P 32(R10), [V2.S4, V3.S4]; \
	MLA4(0, 2, 6); \
	MLA4(1, 3, 7); \
	SUBS   $32, R11; \
	BGT    loop; \
	ADD4(6, 7, 6); \
	TOTAL(6)

// func shareNormsVector(norms, x, matrix []float32, rows []int32)
TEXT ·shareNormsVector(SB), NOSPLIT, $0-96
	MOVD norms_base+0(FP), R0
	MOVD x_base+24(FP), R5
	MOVD x_len+32(FP), R8
	MOVD matrix_base+48(FP), R1
	MOVD rows_base+72(FP), R2
	MOVD rows_len+80(FP), R3
	LSL  $2, R8

rows:
	NEXTROW(R2, R1, R9)
	MOVD    R5, R10
	DOT(lanes)
	FMOVS.P F6, 4(R0)
	SUBS    $1, R3
	BGT     rows
	RET

// func shareRatiosVector(norms, counts []float32) float32
TEXT ·shareRatiosVector(SB), NOSPLIT, $0-52
	MOVD norms_base+0(FP), R0
	MOVD norms_len+8(FP), R3
	MOVD counts_base+24(FP), R1
	CONSTANTS
	ZERO(7)

lanes:
	VLD1   (R0), [V0.S4]
	VLD1.P 16(R1), [V5.S4]
	ADD4(0, NORM_FLOOR, 0)
	DIV4(5, 0, 6)
	VST1.P [V6.S4], 16(R0)
	LOG
	MLA4(1, 5, 7)
	SUBS   $4, R3
	BGT    lanes

	TOTAL(7)
	FMOVS F7, ret+48(FP)
	RET

// It sweeps the rows for eight lanes at a time.
//
// func shareSumsVector(x, matrix []float32, rows []int32, ratios, xSum, rowSums []float32)
TEXT ·shareSumsVector(SB), NOSPLIT, $0-144
	MOVD x_base+0(FP), R5
	MOVD x_len+8(FP), R8
	MOVD matrix_base+24(FP), R1
	MOVD xSum_base+96(FP), R0
	MOVD rowSums_base+120(FP), R6
	SUB  R1, R6
	LSL  $2, R8
	MOVD R8, R11

lanes:
	MOVD   rows_base+48(FP), R2
	MOVD   rows_len+56(FP), R3
	MOVD   ratios_base+72(FP), R4
	VLD1.P 32(R5), [V16.S4, V17.S4]
	VLD1   (R0), [V18.S4, V19.S4]

rows:
	NEXTROW(R2, R1, R9)
	ADD     R6, R9, R10
	VLD1R.P 4(R4), [V4.S4]
	VLD1    (R9), [V0.S4, V1.S4]
	VLD1    (R10), [V2.S4, V3.S4]
	MLA4(0, 4, 18)
	MLA4(1, 4, 19)
	MLA4(16, 4, 2)
	MLA4(17, 4, 3)
	VST1    [V2.S4, V3.S4], (R10)
	SUBS    $1, R3
	BGT     rows

	VST1.P [V18.S4, V19.S4], 32(R0)
	ADD    $32, R1
	SUBS   $32, R11
	BGT    lanes
	RET

// func shareColumnsVector(x, panel, counts, ratios, xSum []float32)
TEXT ·shareColumnsVector(SB), NOSPLIT, $0-120
	MOVD  x_base+0(FP), R5
	MOVD  x_len+8(FP), R3
	MOVD  panel_base+24(FP), R1
	MOVD  counts_base+48(FP), R2
	MOVD  counts_len+56(FP), R8
	MOVD  ratios_base+72(FP), R0
	MOVD  $constants<>+76(SB), R9
	VLD1R (R9), [V31.S4]
	LSL   $2, R8
	MOVD  R8, R11

eightColumns:
	COPY(NORM_FLOOR, 16)
	COPY(NORM_FLOOR, 17)
	ZERO(18)
	ZERO(19)
	MOVD R1, R9
	MOVD R5, R10
	MOVD R3, R4

twoRows:
	FMOVD.P 8(R10), F4
	VLD1.P  (R9)(R8), [V0.S4, V1.S4]
	VLD1.P  (R9)(R8), [V2.S4, V3.S4]
	MLALANE(0, 4, 0, 16)
	MLALANE(1, 4, 0, 17)
	MLALANE(2, 4, 1, 18)
	MLALANE(3, 4, 1, 19)
	SUBS    $2, R4
	BGT     twoRows

	VLD1.P 32(R2), [V0.S4, V1.S4]
	ADD4(16, 18, 16)
	ADD4(17, 19, 17)
	DIV4(0, 16, 0)
	DIV4(1, 17, 1)
	VST1.P [V0.S4, V1.S4], 32(R0)
	ADD    $32, R1
	SUBS   $32, R11
	BGT    eightColumns

	MOVD panel_base+24(FP), R9
	MOVD xSum_base+96(FP), R0

sums:
	MOVD    ratios_base+72(FP), R10
	DOT(lanes)
	FMOVS.P F6, 4(R0)
	SUBS    $1, R3
	BGT     sums
	RET

// It follows RoughDigamma. The exponential is 2ⁿ times Taylor's series of what is left.
//
// func transposeVector(panel, matrix []float32, rows []int32, width int)
// It turns squares of four rows by four entries. R5 is the size of a row of the panel, and R6 its end.
TEXT ·transposeVector(SB), NOSPLIT, $0-80
	MOVD panel_base+0(FP), R0
	MOVD panel_len+8(FP), R6
	MOVD matrix_base+24(FP), R1
	MOVD rows_base+48(FP), R2
	MOVD rows_len+56(FP), R3
	MOVD width+72(FP), R4
	LSL  $2, R4
	LSL  $2, R3, R5
	ADD  R6<<2, R0, R6

fourRows:
	LDPSW.P 8(R2), (R8, R9)
	LDPSW.P 8(R2), (R10, R11)
	MADD    R4, R1, R8, R8
	MADD    R4, R1, R9, R9
	MADD    R4, R1, R10, R10
	MADD    R4, R1, R11, R11
	MOVD    R0, R7

square:
	VLD1.P 16(R8), [V0.S4]
	VLD1.P 16(R9), [V1.S4]
	VLD1.P 16(R10), [V2.S4]
	VLD1.P 16(R11), [V3.S4]
	VZIP1  V1.S4, V0.S4, V4.S4
	VZIP2  V1.S4, V0.S4, V5.S4
	VZIP1  V3.S4, V2.S4, V6.S4
	VZIP2  V3.S4, V2.S4, V7.S4
	VZIP1  V6.D2, V4.D2, V0.D2
	VZIP2  V6.D2, V4.D2, V1.D2
	VZIP1  V7.D2, V5.D2, V2.D2
	VZIP2  V7.D2, V5.D2, V3.D2
	VST1.P [V0.S4], (R7)(R5)
	VST1.P [V1.S4], (R7)(R5)
	VST1.P [V2.S4], (R7)(R5)
	VST1.P [V3.S4], (R7)(R5)
	CMP    R6, R7
	BLO    square

	ADD  $16, R0
	SUBS $4, R3
	BGT  fourRows
	RET

// func expDigammaRowsVector(dst, x, offset, peaks []float32)
TEXT ·expDigammaRowsVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD offset_len+56(FP), R8
	MOVD peaks_base+72(FP), R4
	MOVD peaks_len+80(FP), R3
	CBZ  R3, done
	CONSTANTS
	MOVW $0xFF7FFFFF, R5 // The lowest float32.

rows:
	MOVD offset_base+48(FP), R2
	MOVD R0, R10
	MOVD R8, R11
	VDUP R5, V11.S4

digamma:
	VLD1.P 16(R1), [V5.S4]
	MAX4(5, LEAST_ARGUMENT, 5)
	ADD4(5, THREE, 6)
	ADD4(5, 6, 7)                    // 2x + 3
	MUL4(5, 6, 6)                    // x(x + 3)
	ADD4(6, TWO, 8)
	DIV4(7, 6, 6)
	DIV4(7, 8, 8)
	ADD4(6, 8, 6)                    // The four steps.
	ADD4(5, FOUR, 0)
	DIV4(ONE, 0, 5)                  // r
	MUL4(5, 5, 7)
	COPY(OVER_120, 8); MLS4(7, OVER_252, 8)
	COPY(OVER_12, 9); MLS4(7, 8, 9)
	HORNER(5, 9, OVER_2, 8)
	LOG
	MLS4(5, 8, 1)
	SUB4(1, 6, 1)
	VLD1.P 16(R2), [V0.S4]
	SUB4(1, 0, 1)
	MAX4(11, 1, 11)
	VST1.P [V1.S4], 16(R10)
	SUBS   $4, R11
	BGT    digamma

	GREATEST(11, 11)
	FMOVS.P F11, 4(R4)
	VDUP    V11.S[0], V11.S4
	MOVD    R8, R11

exponential:
	VLD1   (R0), [V0.S4]
	SUB4(0, 11, 0)
	MAX4(0, LEAST_EXPONENT, 0)
	MUL4(0, LOG2E, 1)
	TONEAREST(1, 1)
	TOFLOAT(1, 2)
	MLS4(2, LN2, 0)
	HORNER(0, OVER_720, OVER_120, 2)
	HORNER(0, 2, OVER_24, 3)
	HORNER(0, 3, OVER_6, 2)
	HORNER(0, 2, OVER_2, 3)
	HORNER(0, 3, ONE, 2)
	HORNER(0, 2, ONE, 3)
	VSHL   $23, V1.S4, V1.S4
	VADD   V1.S4, V3.S4, V3.S4
	VST1.P [V3.S4], 16(R0)
	SUBS   $4, R11
	BGT    exponential

	SUBS $1, R3
	BGT  rows

done:
	RET

// func scaleShiftRowsVector(dst, x, scale, shift []float32)
TEXT ·scaleShiftRowsVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R3
	MOVD scale_len+56(FP), R8
	CBZ  R3, done

rows:
	MOVD scale_base+48(FP), R9
	MOVD shift_base+72(FP), R10
	MOVD R8, R11

lanes:
	VLD1.P 32(R1), [V0.S4, V1.S4]
	VLD1.P 32(R9), [V2.S4, V3.S4]
	VLD1.P 32(R10), [V4.S4, V5.S4]
	MLA4(0, 2, 4)
	MLA4(1, 3, 5)
	VST1.P [V4.S4, V5.S4], 32(R0)
	SUBS   $8, R11
	BGT    lanes

	SUBS R8, R3
	BGT  rows

done:
	RET

// LANEWISE combines the R3 values at R0 with those at R1.
#define LANEWISE(code) \
lanes: \
	VLD1   (R0), [V0.S4, V1.S4]; \
	VLD1.P 32(R1), [V2.S4, V3.S4]; \
	code(0, 2, 0); \
	code(1, 3, 1); \
	VST1.P [V0.S4, V1.S4], 32(R0); \
	SUBS   $8, R3; \
	BGT    lanes

// func addLanesVector(dst, x []float32)
TEXT ·addLanesVector(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R3
	LANEWISE(ADD4)
	RET

// func mulLanesVector(dst, x []float32)
TEXT ·mulLanesVector(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R3
	LANEWISE(MUL4)
	RET
