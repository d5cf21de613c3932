#include "textflag.h"

TEXT ·goscopeReadTSC<ABIInternal>(SB), NOSPLIT, $0-8
	RDTSC
	SHLQ	$32, DX
	ORQ	DX, AX
	RET
