/* SPDX-License-Identifier: MIT */
/*
 * Known amounts of everything in user mode, with all that tempts an emulator to count twice: page
 * faults, a REP that crosses pages, and a RET that returns to itself. Each of ROUNDS rounds has:
 *
 *   instructions  22     x87 arithmetic  1     loads   6, three of them by RET
 *   branches      10     scalar double   2     stores  5, three of them by CALL
 *   taken          9     packed single   3
 *
 * Outside the loop are 10 instructions, and 3 * PAGE stores. The last round takes one branch fewer.
 */
#define ROUNDS	2000
#define PAGE	4096

	.text
	.globl _start
	.type _start, @function
_start:
	lea	fill(%rip), %rdi
	mov	$3 * PAGE, %ecx
	rep stosb
	lea	pages(%rip), %rsi
	fld1
	fld1
	mov	$ROUNDS, %ebx

1:	mov	(%rsi), %rax		/* a new page, so a fault and a miss in every cache */
	mov	%rax, 8(%rsi)		/* and a second fault */
	add	%rax, 16(%rsi)
	fadd	%st(1), %st
	addsd	24(%rsi), %xmm0
	mulsd	%xmm0, %xmm1
	addps	%xmm2, %xmm3
	subps	%xmm2, %xmm4
	mulps	%xmm2, %xmm5
	mov	$3, %ecx
	call	recurse
	add	$PAGE, %rsi
	dec	%ebx
	jnz	1b

	mov	$60, %eax		/* exit(0) */
	xor	%edi, %edi
	syscall
	.size _start, . - _start

	.type recurse, @function
recurse:
	loop	1f
	ret
1:	call	recurse
	ret
	.size recurse, . - recurse

	.bss
	.balign PAGE
fill:	.skip	3 * PAGE
pages:	.skip	ROUNDS * PAGE
