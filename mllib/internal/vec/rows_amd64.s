//go:build !purego

#include "textflag.h"

// In every kernel SI is the matrix, BX the row numbers, CX their count, DX the weights and R8 a row's size in bytes.

// ROW sets r to the address of the row whose number is at the operand.
#define ROW(number, r) \
	MOVLQSX number, r; \
	IMULQ   R8, r;     \
	ADDQ    SI, r

// AHEAD sets R11 to the row that is n places after number AX, or to that one near the end. R12 is the capacity of the
// row numbers and not their length, since what follows them is usually the next call's.
#define AHEAD(n) \
	LEAQ    n(AX), R11; \
	CMPQ    R11, R12;   \
	CMOVQGE AX, R11;    \
	ROW((BX)(R11*4), R11)

#define ZERO4(a, b, c, d) \
	VXORPS a, a, a; \
	VXORPS b, b, b; \
	VXORPS c, c, c; \
	VXORPS d, d, d

// DOT16 multiplies 16 entries of row r by Y8 and Y9.
#define DOT16(r, low, high) \
	VFMADD231PS (r)(AX*1), Y8, low; \
	VFMADD231PS 32(r)(AX*1), Y9, high

// func rowDotsVector(dst, matrix []float32, rows []int32, weights, x []float32)
TEXT ·rowDotsVector(SB), NOSPLIT, $0-120
	MOVQ dst_base+0(FP), DI
	MOVQ matrix_base+24(FP), SI
	MOVQ rows_base+48(FP), BX
	MOVQ rows_len+56(FP), CX
	MOVQ weights_base+72(FP), DX
	MOVQ x_base+96(FP), R9
	MOVQ x_len+104(FP), R8
	SHLQ $2, R8

four:
	CMPQ CX, $4
	JLT  one
	ROW((BX), R10)
	ROW(4(BX), R11)
	ROW(8(BX), R12)
	ROW(12(BX), R13)
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	XORQ AX, AX

fourColumns:
	VMOVUPS (R9)(AX*1), Y8
	VMOVUPS 32(R9)(AX*1), Y9
	DOT16(R10, Y0, Y4)
	DOT16(R11, Y1, Y5)
	DOT16(R12, Y2, Y6)
	DOT16(R13, Y3, Y7)
	ADDQ    $64, AX
	CMPQ    AX, R8
	JLT     fourColumns

	VADDPS       Y4, Y0, Y0
	VADDPS       Y5, Y1, Y1
	VADDPS       Y6, Y2, Y2
	VADDPS       Y7, Y3, Y3
	VHADDPS      Y1, Y0, Y0
	VHADDPS      Y3, Y2, Y2
	VHADDPS      Y2, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPS       X1, X0, X0
	VMULPS       (DX), X0, X0
	VMOVUPS      X0, (DI)
	ADDQ         $16, BX
	ADDQ         $16, DX
	ADDQ         $16, DI
	SUBQ         $4, CX
	JMP          four

one:
	TESTQ  CX, CX
	JEQ    done
	ROW((BX), R10)
	VXORPS Y0, Y0, Y0
	VXORPS Y4, Y4, Y4
	XORQ   AX, AX

oneColumns:
	VMOVUPS (R9)(AX*1), Y8
	VMOVUPS 32(R9)(AX*1), Y9
	DOT16(R10, Y0, Y4)
	ADDQ    $64, AX
	CMPQ    AX, R8
	JLT     oneColumns

	VADDPS       Y4, Y0, Y0
	VHADDPS      Y0, Y0, Y0
	VHADDPS      Y0, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDSS       X1, X0, X0
	VMULSS       (DX), X0, X0
	VMOVSS       X0, (DI)
	ADDQ         $4, BX
	ADDQ         $4, DX
	ADDQ         $4, DI
	DECQ         CX
	JMP          one

done:
	VZEROUPPER
	RET

#define LOAD16(at, low, high) \
	VMOVUPS at(DI), low; \
	VMOVUPS (at+32)(DI), high

#define STORE16(at, low, high) \
	VMOVUPS low, at(DI); \
	VMOVUPS high, (at+32)(DI)

// ADD16 adds Y8 times 16 entries of row R10.
#define ADD16(at, low, high) \
	VFMADD231PS at(R10), Y8, low; \
	VFMADD231PS (at+32)(R10), Y8, high

// func addRowsVector(dst, matrix []float32, rows []int32, weights []float32)
TEXT ·addRowsVector(SB), NOSPLIT, $0-96
	MOVQ  dst_base+0(FP), DI
	MOVQ  dst_len+8(FP), R8
	MOVQ  matrix_base+24(FP), SI
	MOVQ  rows_base+48(FP), BX
	MOVQ  rows_len+56(FP), CX
	MOVQ  rows_cap+64(FP), R12
	MOVQ  weights_base+72(FP), DX
	SHLQ  $2, R8
	MOVQ  R8, R9                 // The bytes of dst that are left.
	TESTQ CX, CX
	JEQ   done

wide:
	CMPQ R9, $256
	JLT  narrow
	LOAD16(0, Y0, Y1)
	LOAD16(64, Y2, Y3)
	LOAD16(128, Y4, Y5)
	LOAD16(192, Y6, Y7)
	XORQ AX, AX

wideRows:
	AHEAD(12)
	PREFETCHT0   (R11)
	PREFETCHT0   64(R11)
	PREFETCHT0   128(R11)
	PREFETCHT0   192(R11)
	ROW((BX)(AX*4), R10)
	VBROADCASTSS (DX)(AX*4), Y8
	ADD16(0, Y0, Y1)
	ADD16(64, Y2, Y3)
	ADD16(128, Y4, Y5)
	ADD16(192, Y6, Y7)
	INCQ         AX
	CMPQ         AX, CX
	JLT          wideRows

	STORE16(0, Y0, Y1)
	STORE16(64, Y2, Y3)
	STORE16(128, Y4, Y5)
	STORE16(192, Y6, Y7)
	ADDQ $256, DI
	ADDQ $256, SI
	SUBQ $256, R9
	JMP  wide

narrow:
	CMPQ R9, $64
	JLT  done
	LOAD16(0, Y0, Y1)
	XORQ AX, AX

narrowRows:
	ROW((BX)(AX*4), R10)
	VBROADCASTSS (DX)(AX*4), Y8
	ADD16(0, Y0, Y1)
	INCQ         AX
	CMPQ         AX, CX
	JLT          narrowRows

	STORE16(0, Y0, Y1)
	ADDQ $64, DI
	ADDQ $64, SI
	SUBQ $64, R9
	JMP  narrow

done:
	VZEROUPPER
	RET

// OUTER adds Y14 times the entry of row R10 at the offset.
#define OUTER(at, sum) \
	VBROADCASTSS at(R10), Y15; \
	VFMADD231PS  Y14, Y15, sum

// NARROWROW points R10 to row AX, and fetches the one whose number is as far into R12.
#define NARROWROW \
	MOVLQSX    (R12)(AX*4), R11;  \
	LEAQ       (R11)(R11*4), R11; \
	PREFETCHT0 (SI)(R11*8);       \
	PREFETCHT0 36(SI)(R11*8);     \
	MOVLQSX    (BX)(AX*4), R10;   \
	LEAQ       (R10)(R10*4), R10; \
	LEAQ       (SI)(R10*8), R10

// turns has the numbers of the lanes, counted round from 0 and on.
DATA turns<>+0(SB)/8, $0x0706050403020100
DATA turns<>+8(SB)/8, $0x0706050403020100
GLOBL turns<>(SB), RODATA|NOPTR, $16

// PUT copies a lane of the register that was last saved to entry (i, j) of a.
#define PUT(lane, i, j) MOVL (4*(lane))(SP), AX; MOVL AX, (40*(i)+4*(j))(DI)

// TURNED puts the product of entry i and the one that is d further round the first eight. COLUMN puts that with entry j.
#define TURNED(i, d) PUT(i, i-((i+d)/8)*(8-d), i+d-((i+d)/8)*d)
#define COLUMN(i, j) PUT(i, i, j)
#define EACH(sum, put, n) \
	VMOVUPS sum, (SP); \
	put(0, n); put(1, n); put(2, n); put(3, n); put(4, n); put(5, n); put(6, n); put(7, n)

// func sumNarrowVector(sums *narrowSums, matrix []float32, rows []int32, weights, targets []float32)
TEXT ·sumNarrowVector(SB), NOSPLIT, $32-104
	MOVQ    sums+0(FP), DI
	MOVQ    matrix_base+8(FP), SI
	MOVQ    rows_base+32(FP), BX
	MOVQ    rows_len+40(FP), CX
	MOVQ    weights_base+56(FP), DX
	MOVQ    targets_base+80(FP), R9
	LEAQ    96(BX), R12             // 24 rows ahead, if the capacity allows. What follows is usually the next call's.
	LEAQ    24(CX), AX
	CMPQ    AX, rows_cap+48(FP)
	CMOVQGT BX, R12
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	ZERO4(Y8, Y9, Y10, Y11)
	ZERO4(Y12, Y13, Y14, Y15)
	XORQ    AX, AX
	TESTQ   CX, CX
	JEQ     store
	CMPQ    weights_len+64(FP), $0
	JEQ     unweighted

	// Y0 to Y9 sum entries 2 to 9 of each row of a, and Y10 and Y11 the start of its first two. Y12 and Y13 overlap in b.
weighted:
	NARROWROW
	VBROADCASTSS (R9)(AX*4), Y15
	VFMADD231PS  (R10), Y15, Y12
	VFMADD231PS  8(R10), Y15, Y13
	VBROADCASTSS (DX)(AX*4), Y14
	VMULPS       (R10), Y14, Y14
	OUTER(0, Y10)
	OUTER(4, Y11)
	VBROADCASTSS (DX)(AX*4), Y14
	VMULPS       8(R10), Y14, Y14
	OUTER(0, Y0)
	OUTER(4, Y1)
	OUTER(8, Y2)
	OUTER(12, Y3)
	OUTER(16, Y4)
	OUTER(20, Y5)
	OUTER(24, Y6)
	OUTER(28, Y7)
	OUTER(32, Y8)
	OUTER(36, Y9)
	INCQ         AX
	CMPQ         AX, CX
	JLT          weighted

store:
	VMOVUPS Y10, (DI)
	VMOVUPS Y0, 8(DI)
	VMOVUPS Y11, 40(DI)
	VMOVUPS Y1, 48(DI)
	VMOVUPS Y2, 88(DI)
	VMOVUPS Y3, 128(DI)
	VMOVUPS Y4, 168(DI)
	VMOVUPS Y5, 208(DI)
	VMOVUPS Y6, 248(DI)
	VMOVUPS Y7, 288(DI)
	VMOVUPS Y8, 328(DI)
	VMOVUPS Y9, 368(DI)
	VMOVUPS Y12, 400(DI)
	VMOVUPS Y13, 408(DI)
	VZEROUPPER
	RET

	// With no weights, few products need be made twice. Y9 has the first eight entries. Y0 to Y4 sum them times
	// themselves turned by so many lanes, Y5 to Y7 times entry 8, entry 9 and the target, and Y8 has the rest.
unweighted:
	VPMOVZXBD turns<>+1(SB), Y14
	VPMOVZXBD turns<>+3(SB), Y15

unweightedRows:
	NARROWROW
	VMOVUPS      (R10), Y9
	VFMADD231PS  Y9, Y9, Y0
	VPERMPS      Y9, Y14, Y10
	VFMADD231PS  Y9, Y10, Y1
	VPERMPD      $0x39, Y9, Y10
	VFMADD231PS  Y9, Y10, Y2
	VPERMPS      Y9, Y15, Y10
	VFMADD231PS  Y9, Y10, Y3
	VPERM2F128   $1, Y9, Y9, Y10
	VFMADD231PS  Y9, Y10, Y4
	VBROADCASTSS 32(R10), Y10
	VFMADD231PS  Y9, Y10, Y5
	VBROADCASTSS 36(R10), Y11
	VFMADD231PS  Y9, Y11, Y6
	VBROADCASTSS (R9)(AX*4), Y12
	VFMADD231PS  Y9, Y12, Y7
	VBLENDPS     $0x0c, Y11, Y10, Y10
	VBLENDPS     $0xf0, Y12, Y10, Y10
	VBROADCASTSD 32(R10), Y11
	VFMADD231PS  Y11, Y10, Y8
	INCQ         AX
	CMPQ         AX, CX
	JLT          unweightedRows

	EACH(Y0, TURNED, 0)
	EACH(Y1, TURNED, 1)
	EACH(Y2, TURNED, 2)
	EACH(Y3, TURNED, 3)
	EACH(Y4, TURNED, 4)
	EACH(Y5, COLUMN, 8)
	EACH(Y6, COLUMN, 9)
	VMOVUPS Y7, 400(DI)
	VMOVUPS Y8, (SP)
	PUT(0, 8, 8)
	PUT(1, 8, 9)
	PUT(3, 9, 9)
	PUT(4, 10, 8)       // b follows a.
	PUT(5, 10, 9)
	VZEROUPPER
	RET

// TILEROW adds Y8 and Y9 times the entry of row R10 that is at the offset from top.
#define TILEROW(at, low, high) \
	VBROADCASTSS at(R10)(R11*4), Y10; \
	VFMADD231PS  Y8, Y10, low;        \
	VFMADD231PS  Y9, Y10, high

// func sumTileVector(sums *tileSums, matrix []float32, rows []int32, weights []float32, width, top, left int)
TEXT ·sumTileVector(SB), NOSPLIT, $0-104
	MOVQ sums+0(FP), DI
	MOVQ matrix_base+8(FP), SI
	MOVQ rows_base+32(FP), BX
	MOVQ rows_len+40(FP), CX
	MOVQ weights_base+56(FP), DX
	MOVQ width+80(FP), R8
	MOVQ top+88(FP), R11
	MOVQ left+96(FP), R12
	SHLQ $2, R8
	ZERO4(Y0, Y1, Y2, Y3)
	ZERO4(Y4, Y5, Y6, Y7)
	XORQ AX, AX
	JMP  test

rows:
	ROW((BX)(AX*4), R10)
	VBROADCASTSS (DX)(AX*4), Y10
	VMULPS       (R10)(R12*4), Y10, Y8
	VMULPS       32(R10)(R12*4), Y10, Y9
	TILEROW(0, Y0, Y1)
	TILEROW(4, Y2, Y3)
	TILEROW(8, Y4, Y5)
	TILEROW(12, Y6, Y7)
	INCQ         AX

test:
	CMPQ AX, CX
	JLT  rows

	STORE16(0, Y0, Y1)
	STORE16(64, Y2, Y3)
	STORE16(128, Y4, Y5)
	STORE16(192, Y6, Y7)
	VZEROUPPER
	RET

// SI is the pivot's row, DI the row being changed, BX its number, and CX the end of a.
//
// func eliminateVector(a []float64, width, pivot int, inverse float64)
TEXT ·eliminateVector(SB), NOSPLIT, $0-48
	MOVQ         a_base+0(FP), DI
	MOVQ         a_len+8(FP), CX
	MOVQ         width+24(FP), R8
	MOVQ         pivot+32(FP), BX
	VBROADCASTSD inverse+40(FP), Y0
	LEAQ         (DI)(CX*8), CX
	MOVQ         BX, AX
	IMULQ        R8, AX
	LEAQ         (DI)(AX*8), SI
	MOVQ         SI, DI

rows:
	INCQ         BX
	LEAQ         (DI)(R8*8), DI
	CMPQ         DI, CX
	JCC          done
	VBROADCASTSD (SI)(BX*8), Y1
	VMULPD       Y0, Y1, Y1
	MOVQ         BX, AX
	ANDQ         $-4, AX

columns:
	VMOVUPD      (DI)(AX*8), Y2
	VFNMADD231PD (SI)(AX*8), Y1, Y2
	VMOVUPD      Y2, (DI)(AX*8)
	ADDQ         $4, AX
	CMPQ         AX, R8
	JLT          columns
	JMP          rows

done:
	VZEROUPPER
	RET

// SUBTRACT8 takes eight products, at an offset, from a sum.
#define SUBTRACT8(at, sum) \
	VMOVUPS      at(SI), Y4; \
	VFNMADD231PS at(BX), Y4, sum

// func subtractProductsVector(dst *across, x, y []across)
TEXT ·subtractProductsVector(SB), NOSPLIT, $0-56
	MOVQ dst+0(FP), DI
	MOVQ x_base+8(FP), SI
	MOVQ x_len+16(FP), CX
	MOVQ y_base+32(FP), BX
	LOAD16(0, Y0, Y1)
	LOAD16(64, Y2, Y3)

products:
	SUBTRACT8(0, Y0)
	SUBTRACT8(32, Y1)
	SUBTRACT8(64, Y2)
	SUBTRACT8(96, Y3)
	ADDQ $128, SI
	ADDQ $128, BX
	DECQ CX
	JGT  products

	STORE16(0, Y0, Y1)
	STORE16(64, Y2, Y3)
	VZEROUPPER
	RET
