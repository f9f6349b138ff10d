/* SPDX-License-Identifier: MIT */
/*
 * A multiboot image that counts a loop on bare metal, and knows nothing of the rig. It prints two
 * numbers on the first serial port: 2 * ROUNDS + 6 instructions, and ROUNDS branches. Its exit
 * status is the number at the end of its command line. With "reset" there, it ends without one.
 */
#define ROUNDS		100000

#define MAGIC		0x1badb002
#define INFO_CMDLINE	16
#define SERIAL_DATA	0x3f8
#define SERIAL_STATUS	0x3fd
#define SERIAL_EMPTY	0x20
#define DEBUG_EXIT	0xf4

#define AMD_VENDOR	0x68747541	/* "Auth" */
#define AMD_SELECT0	0xc0010000
#define AMD_BRANCHES	0xc2
#define INTEL_SELECT0	0x186
#define INTEL_BRANCHES	0xc4
#define INSTRUCTIONS	0xc0
#define COUNT_RING0	0x420000

	.text
	.balign 4
	.long	MAGIC, 0, -MAGIC

	.globl _start
_start:
	mov	$stack_end, %esp
	push	INFO_CMDLINE(%ebx)

	xor	%eax, %eax
	cpuid
	mov	$INTEL_SELECT0, %ecx
	mov	$COUNT_RING0 | INTEL_BRANCHES, %esi
	cmp	$AMD_VENDOR, %ebx
	jne	1f
	mov	$AMD_SELECT0, %ecx
	mov	$COUNT_RING0 | AMD_BRANCHES, %esi

	/* Where there is a global control, reset has enabled the general counters in it. */
1:	xor	%edx, %edx
	mov	$COUNT_RING0 | INSTRUCTIONS, %eax
	wrmsr
	inc	%ecx
	mov	%esi, %eax
	wrmsr

	xor	%ecx, %ecx
	rdpmc				/* the first of the six instructions outside the loop */
	mov	%eax, %esi
	inc	%ecx
	rdpmc
	mov	%eax, %edi
	mov	$ROUNDS, %ecx
2:	dec	%ecx
	jnz	2b
	rdpmc

	sub	%eax, %esi
	inc	%ecx
	rdpmc
	sub	%edi, %eax
	push	%eax
	neg	%esi
	mov	%esi, %eax
	call	print_number
	mov	$' ', %al
	call	print_character
	pop	%eax
	call	print_number
	mov	$'\n', %al
	call	print_character

	/* Any character but a digit starts the number again. */
	pop	%esi
3:	xor	%ebx, %ebx
4:	xor	%eax, %eax
	lodsb
	test	%al, %al
	jz	5f
	sub	$'0', %eax
	cmp	$9, %eax
	ja	3b
	imul	$10, %ebx
	add	%eax, %ebx
	jmp	4b

5:	cmpl	$0x74657365, -5(%esi)	/* "eset" */
	je	6f
	mov	%ebx, %eax
	out	%eax, $DEBUG_EXIT
6:	lidt	no_handlers		/* so that the next instruction is a triple fault */
	ud2

/* EAX, in decimal. */
print_number:
	xor	%edx, %edx
	mov	$10, %ecx
	div	%ecx
	push	%edx
	test	%eax, %eax
	jz	1f
	call	print_number
1:	pop	%eax
	add	$'0', %al

/* AL. */
print_character:
	mov	%al, %cl
	mov	$SERIAL_STATUS, %dx
1:	in	%dx, %al
	test	$SERIAL_EMPTY, %al
	jz	1b
	mov	$SERIAL_DATA, %dx
	mov	%cl, %al
	out	%al, %dx
	ret

no_handlers:
	.skip	6

	.bss
	.skip	256
stack_end:
