//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func cull(blocks []planeBlock, q *cullQuery) (kept uint64)
TEXT ·cull(SB), NOSPLIT, $0-40
	MOVQ blocks_base+0(FP), SI
	MOVQ blocks_len+8(FP), CX
	MOVQ q+24(FP), DI
	XORQ AX, AX

	// Spread each number of the query over four lanes.
	MOVUPS cullQuery_middle(DI), X0
	PSHUFD $0x00, X0, X6  // middle
	PSHUFD $0x55, X0, X7
	PSHUFD $0xaa, X0, X8
	PSHUFD $0xff, X0, X9  // half
	MOVUPS cullQuery_move(DI), X0
	PSHUFD $0x00, X0, X10 // move
	PSHUFD $0x55, X0, X11
	PSHUFD $0xaa, X0, X12
	PSHUFD $0xff, X0, X13 // room

	// Go from the last block to the first, so that its bits end up lowest.
	IMUL3Q $planeBlock__size, CX, CX
	JMP    next

block:
	MOVUPS planeBlock_x(SI)(CX*1), X0
	MOVUPS planeBlock_y(SI)(CX*1), X1
	MOVUPS planeBlock_z(SI)(CX*1), X2
	MOVAPS X0, X3
	MOVAPS X1, X4
	MOVAPS X2, X5
	MULPS  X6, X0
	MULPS  X7, X1
	MULPS  X8, X2
	ADDPS  X1, X0
	ADDPS  X2, X0  // start
	MULPS  X10, X3
	MULPS  X11, X4
	MULPS  X12, X5
	ADDPS  X4, X3
	ADDPS  X5, X3
	ADDPS  X0, X3  // start + change
	MINPS  X3, X0  // the lesser, or NaN if either is
	MOVUPS planeBlock_tilt(SI)(CX*1), X1
	MOVUPS planeBlock_offset(SI)(CX*1), X2
	MULPS  X9, X1
	ADDPS  X2, X1
	ADDPS  X13, X1 // wanted

	CMPPS    X0, X1, $5 // not (wanted < the lesser)
	MOVMSKPS X1, DX
	SHLQ     $4, AX
	ORQ      DX, AX

next:
	SUBQ $planeBlock__size, CX
	JGE  block
	MOVQ AX, kept+32(FP)
	RET
