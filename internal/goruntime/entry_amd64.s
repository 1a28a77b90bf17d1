#include "textflag.h"
#include "entry.h"

// An entry point leaves the argument registers and the stack as its caller set them. Each has its own jump through
// (DX), which the processor predicts better than a shared one.
#define ENTRY(i) MOVQ ·targets+((i)*8)(SB), DX; BYTE $0xFF; BYTE $0x22

TEXT entries<>(SB), NOSPLIT|NOFRAME, $0-0
	ENTRY64K

TEXT ·firstEntryPoint(SB), NOSPLIT, $0-8
	LEAQ entries<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

// These three are called as function values, and so use Go's registers.
TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(DX), DX
	MOVQ (DX), R12
	JMP  R12

TEXT goroutine<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ R14, AX
	RET

TEXT promote<>(SB), NOSPLIT|NOFRAME, $0-0
	TESTQ AX, AX
	JZ    slow
	ADDQ  16(DX), AX
	CMPB  32(DX), $0
	JEQ   call
	MOVQ  (AX), AX

call:
	MOVQ 8(DX), DX
	MOVQ (DX), R12
	JMP  R12

slow:
	MOVQ 24(DX), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·bareCode(SB), NOSPLIT, $0-24
	LEAQ promote<>(SB), AX
	MOVQ AX, promote+16(FP)
	LEAQ forward<>(SB), AX
	MOVQ AX, forward+0(FP)
	LEAQ goroutine<>(SB), AX
	MOVQ AX, goroutine+8(FP)
	RET
