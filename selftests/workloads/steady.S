/* SPDX-License-Identifier: MIT */
/*
 * A steady loop in which each kind of work has a count of its own. It makes 20,000 rounds for each
 * word of its command line, its own name included. A round has
 *
 *	3 x87 additions			2 scalar double additions
 *	4 packed single additions	1 packed double addition
 *	6 loads, one being the return	2 stores, one being the call
 *	1 call and 1 return		1 conditional branch
 *
 * which makes 20 instructions, and 2 + 4 * 4 + 2 = 20 SSE FLOPs.
 */
#define ROUNDS 20000

	.text
	.globl _start
	.type _start, @function
_start:
	imul	$ROUNDS, (%rsp), %ecx	/* argc: the one load outside the loop */
	fldz
1:	.rept 3
	fadd	%st(0), %st
	.endr
	.rept 2
	addsd	%xmm0, %xmm0
	.endr
	.rept 4
	addps	%xmm1, %xmm1
	.endr
	addpd	%xmm2, %xmm2
	.rept 5
	mov	(%rsp), %rax
	.endr
	mov	%rax, (%rsp)
	call	2f
	dec	%ecx
	jnz	1b
	mov	$60, %eax		/* exit(0) */
	xor	%edi, %edi
	syscall
2:	ret
	.size _start, . - _start
