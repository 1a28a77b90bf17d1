//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// In every kernel R0 is the result, R1 the matrix, R2 the row numbers, R3 their count and R4 the weights.

// func rowDotsVector(dst, matrix []float32, rows []int32, weights, x []float32)
TEXT ·rowDotsVector(SB), NOSPLIT, $0-120
	MOVD dst_base+0(FP), R0
	MOVD matrix_base+24(FP), R1
	MOVD rows_base+48(FP), R2
	MOVD rows_len+56(FP), R3
	MOVD weights_base+72(FP), R4
	MOVD x_base+96(FP), R5
	MOVD x_len+104(FP), R8
	LSL  $2, R8
	CBZ  R3, done

rows:
	NEXTROW(R2, R1, R9)
	MOVD R5, R10
	MOVD R8, R11
	ZERO4(16)

columns:
	VLD1.P 64(R9), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R10), [V4.S4, V5.S4, V6.S4, V7.S4]
	MLA4(0, 4, 16)
	MLA4(1, 5, 17)
	MLA4(2, 6, 18)
	MLA4(3, 7, 19)
	SUBS   $64, R11
	BGT    columns

	ADD4(16, 17, 16)
	ADD4(18, 19, 18)
	ADD4(16, 18, 16)
	TOTAL(16)
	FMOVS.P 4(R4), F0
	FMULS   F0, F16
	FMOVS.P F16, 4(R0)
	SUBS    $1, R3
	BGT     rows

done:
	RET

// It sweeps the rows for 16 columns at a time.
//
// func addRowsVector(dst, matrix []float32, rows []int32, weights []float32)
TEXT ·addRowsVector(SB), NOSPLIT, $0-96
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R8
	MOVD matrix_base+24(FP), R1
	LSL  $2, R8
	MOVD R8, R11

columns:
	MOVD rows_base+48(FP), R2
	MOVD rows_len+56(FP), R3
	MOVD weights_base+72(FP), R4
	CBZ  R3, done
	VLD1 (R0), [V16.S4, V17.S4, V18.S4, V19.S4]

rows:
	NEXTROW(R2, R1, R9)
	VLD1    (R9), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1R.P 4(R4), [V4.S4]
	MLA4(0, 4, 16)
	MLA4(1, 4, 17)
	MLA4(2, 4, 18)
	MLA4(3, 4, 19)
	SUBS    $1, R3
	BGT     rows

	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)
	ADD    $64, R1
	SUBS   $64, R11
	BGT    columns

done:
	RET

// V0, V1 and V2 hold a row's entries from 0, 2 and 6, so the first two overlap. V3, V4 and V5 are those times the weight.
// Each row of a sums the parts that reach its diagonal, in V8 to V25, and V26 to V28 sum b.
//
// func sumNarrowVector(sums *narrowSums, matrix []float32, rows []int32, weights, targets []float32)
TEXT ·sumNarrowVector(SB), NOSPLIT, $0-104
	MOVD  sums+0(FP), R0
	MOVD  matrix_base+8(FP), R1
	MOVD  rows_base+32(FP), R2
	MOVD  rows_len+40(FP), R3
	MOVD  weights_base+56(FP), R4
	MOVD  weights_len+64(FP), R5
	MOVD  targets_base+80(FP), R6
	MOVD  $40, R8
	FMOVS $1.0, F6
	VDUP  V6.S[0], V6.S4
	ZERO4(8)
	ZERO4(12)
	ZERO4(16)
	ZERO4(20)
	ZERO4(24)
	ZERO(28)
	CBZ   R3, store

rows:
	NEXTROW(R2, R1, R9)
	FMOVQ   (R9), F0
	FMOVQ   8(R9), F1
	FMOVQ   24(R9), F2
	VLD1R.P 4(R6), [V7.S4]
	CBZ     R5, weighed
	VLD1R.P 4(R4), [V6.S4]

weighed:
	MUL4(0, 6, 3); MUL4(1, 6, 4); MUL4(2, 6, 5)
	MLA4(0, 7, 26); MLA4(1, 7, 27); MLA4(2, 7, 28)
	MLALANE(3, 0, 0, 8); MLALANE(4, 0, 0, 9); MLALANE(5, 0, 0, 10)
	MLALANE(3, 0, 1, 11); MLALANE(4, 0, 1, 12); MLALANE(5, 0, 1, 13)
	MLALANE(4, 1, 0, 14); MLALANE(5, 1, 0, 15)
	MLALANE(4, 1, 1, 16); MLALANE(5, 1, 1, 17)
	MLALANE(4, 1, 2, 18); MLALANE(5, 1, 2, 19)
	MLALANE(4, 1, 3, 20); MLALANE(5, 1, 3, 21)
	MLALANE(5, 2, 0, 22); MLALANE(5, 2, 1, 23); MLALANE(5, 2, 2, 24); MLALANE(5, 2, 3, 25)
	SUBS $1, R3
	BGT  rows

// These store the last four, the last eight and all ten sums of a row, and move on.
#define FOUR(c) FMOVQ c, 24(R0); ADD R8, R0
#define EIGHT(b, c) FMOVQ b, 8(R0); FOUR(c)
#define TEN(a, b, c) FMOVQ a, (R0); EIGHT(b, c)

store:
	TEN(F8, F9, F10)
	TEN(F11, F12, F13)
	EIGHT(F14, F15)
	EIGHT(F16, F17)
	EIGHT(F18, F19)
	EIGHT(F20, F21)
	FOUR(F22)
	FOUR(F23)
	FOUR(F24)
	FOUR(F25)
	TEN(F26, F27, F28)
	RET

#define TILEROW(lane, sums) \
	MLALANE(0, 4, lane, sums); MLALANE(1, 4, lane, (sums)+1); MLALANE(2, 4, lane, (sums)+2); MLALANE(3, 4, lane, (sums)+3)

// func sumTileVector(sums *tileSums, matrix []float32, rows []int32, weights []float32, width, top, left int)
TEXT ·sumTileVector(SB), NOSPLIT, $0-104
	MOVD sums+0(FP), R0
	MOVD matrix_base+8(FP), R1
	MOVD rows_base+32(FP), R2
	MOVD rows_len+40(FP), R3
	MOVD weights_base+56(FP), R4
	MOVD width+80(FP), R8
	MOVD top+88(FP), R5
	MOVD left+96(FP), R6
	LSL  $2, R8
	ZERO4(16)
	ZERO4(20)
	ZERO4(24)
	ZERO4(28)
	CBZ  R3, store

rows:
	NEXTROW(R2, R1, R9)
	ADD     R5<<2, R9, R10
	ADD     R6<<2, R9, R11
	VLD1    (R10), [V4.S4]
	VLD1    (R11), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1R.P 4(R4), [V5.S4]
	MUL4(4, 5, 4)
	TILEROW(0, 16)
	TILEROW(1, 20)
	TILEROW(2, 24)
	TILEROW(3, 28)
	SUBS    $1, R3
	BGT     rows

store:
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(R0)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], 64(R0)
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], 64(R0)
	VST1   [V28.S4, V29.S4, V30.S4, V31.S4], (R0)
	RET

// R1 is the pivot's row, R0 the row being changed, R2 its number, and R3 the end of a.
//
// func eliminateVector(a []float64, width, pivot int, inverse float64)
TEXT ·eliminateVector(SB), NOSPLIT, $0-48
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), R3
	MOVD  width+24(FP), R8
	MOVD  pivot+32(FP), R2
	FMOVD inverse+40(FP), F6
	ADD   R3<<3, R0, R3
	MUL   R8, R2, R9
	ADD   R9<<3, R0, R0
	MOVD  R0, R1

rows:
	ADD   $1, R2
	ADD   R8<<3, R0, R0
	CMP   R3, R0
	BHS   done
	FMOVD (R1)(R2<<3), F4
	FMULD F6, F4
	VDUP  V4.D[0], V4.D2
	AND   $-4, R2, R9
	ADD   R9<<3, R1, R10
	ADD   R9<<3, R0, R11

columns:
	VLD1.P 32(R10), [V0.D2, V1.D2]
	VLD1   (R11), [V2.D2, V3.D2]
	VFMLS  V0.D2, V4.D2, V2.D2
	VFMLS  V1.D2, V4.D2, V3.D2
	VST1.P [V2.D2, V3.D2], 32(R11)
	ADD    $4, R9
	CMP    R8, R9
	BLT    columns
	B      rows

done:
	RET

// SUBTRACT16 takes the next sixteen products from the four sums that start at a register.
#define SUBTRACT16(sum) \
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1.P 64(R2), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	MLS4(0, 4, sum); MLS4(1, 5, (sum)+1); MLS4(2, 6, (sum)+2); MLS4(3, 7, (sum)+3)

// func subtractProductsVector(dst *across, x, y []across)
TEXT ·subtractProductsVector(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD x_base+8(FP), R1
	MOVD x_len+16(FP), R3
	MOVD y_base+32(FP), R2
	ADD  $64, R0, R4
	VLD1 (R0), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1 (R4), [V20.S4, V21.S4, V22.S4, V23.S4]

products:
	SUBTRACT16(16)
	SUBTRACT16(20)
	SUBS $1, R3
	BGT  products

	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (R0)
	VST1 [V20.S4, V21.S4, V22.S4, V23.S4], (R4)
	RET
