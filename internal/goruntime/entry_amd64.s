#include "textflag.h"
#include "entry.h"

// An entry point leaves the argument registers and the stack as its caller set them. It is spelled in bytes
// so that all have one size: MOVL $i, DX; JMP to the end of the table.
#define ENTRY(i) BYTE $0xBA; LONG $(i); BYTE $0xE9; LONG $((65535-(i))*10)

TEXT entries<>(SB), NOSPLIT|NOFRAME, $0-0
	ENTRY64K
	LEAQ ·targets(SB), R12
	MOVQ (R12)(DX*8), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·firstEntryPoint(SB), NOSPLIT, $0-8
	LEAQ entries<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
