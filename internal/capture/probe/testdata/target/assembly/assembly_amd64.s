#include "textflag.h"

TEXT ·pClobber(SB), NOSPLIT, $0
	MOVQ $1, R14
	MOVQ $5, CX
	RET

// It turns until the low bits of CX are clear.
TEXT ·pLoop(SB), NOSPLIT, $0
again:
	INCQ  CX
	TESTQ $15, CX
	JNE   again
	RET

TEXT ·pTail(SB), NOSPLIT, $0
	MOVQ $1, AX
	JMP  ·end(SB)

TEXT ·end(SB), NOSPLIT, $0
	RET

TEXT ·undecodable(SB), NOSPLIT, $0
	BYTE $0x06
	RET
