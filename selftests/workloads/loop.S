/* SPDX-License-Identifier: MIT */
/*
 * A program whose user-mode counts are known: 2 * ROUNDS + 4 = 10,000,004 instructions, the last
 * being SYSCALL, and ROUNDS = 5,000,000 near branches, all conditional and all but one taken.
 */
#define ROUNDS 5000000

	.text
	.globl _start
	.type _start, @function
_start:
	mov	$ROUNDS, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$60, %eax		/* exit(0) */
	xor	%edi, %edi
	syscall
	.size _start, . - _start
