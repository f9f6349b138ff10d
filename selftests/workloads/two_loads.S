/* SPDX-License-Identifier: MIT */
/* Eight instructions a round. Two are loads that run equally often, but one follows a division. */
#define ROUNDS 1000000

	.text
	.globl _start
_start:
	mov	$ROUNDS, %ecx
	mov	$7, %ebx
1:	xor	%edx, %edx
	div	%rbx
after_slow:
	mov	first(%rip), %rsi
middle:
	nop
after_fast:
	mov	second(%rip), %rdi
rest:
	nop
	dec	%ecx
	jnz	1b
	mov	$60, %eax		/* exit(0) */
	xor	%edi, %edi
	syscall

	.data
first:	.quad	1
second:	.quad	2
