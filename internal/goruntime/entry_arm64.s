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
