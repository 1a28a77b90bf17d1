#include "textflag.h"
#include "entry.h"

// An entry point leaves the argument registers and the stack as its caller set them. It is spelled in words
// so that all have one size: MOVZ $i, R26; B to the end of the table.
#define ENTRY(i) WORD $(0xD280001A|((i)<<5)); WORD $(0x14000000|((65536-(i))*2-1))

TEXT entries<>(SB), NOSPLIT|NOFRAME, $0-0
	ENTRY64K
	MOVD $·targets(SB), R16
	MOVD (R16)(R26<<3), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·firstEntryPoint(SB), NOSPLIT, $0-8
	MOVD $entries<>(SB), R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET

// These three are called as function values, and so use Go's registers.
TEXT forward<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD 8(R26), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT goroutine<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD g, R0
	RET

TEXT promote<>(SB), NOSPLIT|NOFRAME, $0-0
	CBZ   R0, slow
	MOVD  16(R26), R16
	ADD   R16, R0
	MOVBU 32(R26), R16
	CBZ   R16, call
	MOVD  (R0), R0

call:
	MOVD 8(R26), R26
	MOVD (R26), R16
	JMP  (R16)

slow:
	MOVD 24(R26), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·bareCode(SB), NOSPLIT, $0-24
	MOVD $promote<>(SB), R0
	MOVD R0, promote+16(FP)
	MOVD $forward<>(SB), R0
	MOVD R0, forward+0(FP)
	MOVD $goroutine<>(SB), R0
	MOVD R0, goroutine+8(FP)
	RET
