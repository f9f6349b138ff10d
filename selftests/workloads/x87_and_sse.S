/* SPDX-License-Identifier: MIT */
/* 300,000 x87 and 200,000 scalar SSE multiplications. */
	.text
	.globl _start
_start:
	fldz
	mov	$100000, %ecx
1:	.rept	3
	fmul	%st, %st
	.endr
	mulsd	%xmm0, %xmm0
	mulsd	%xmm1, %xmm1
	dec	%ecx
	jnz	1b
	mov	$60, %eax		/* exit(0) */
	xor	%edi, %edi
	syscall
