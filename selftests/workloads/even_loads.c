// SPDX-License-Identifier: MIT
/*
 * even_loads [ROUNDS]: eight loads that run equally often, at the symbols load_0 to load_7.
 * load_0 and load_4 each wait for a division. The loop has 16 instructions, which divides every
 * IBS period.
 */
#include <stdlib.h>

void even_loads(unsigned long rounds, const long *data);

asm(".text\n"
	".globl even_loads\n"
	"even_loads:\n"
	"	mov $1, %ecx\n"
	"divide_0:\n"
	"	mov %rsi, %rax\n"
	"	xor %edx, %edx\n"
	"	div %rcx\n"
	"load_0:	mov (%rax), %r8\n"
	"load_1:	mov 8(%rsi), %r9\n"
	"load_2:	mov 16(%rsi), %r10\n"
	"load_3:	mov 24(%rsi), %r11\n"
	"divide_4:\n"
	"	mov %rsi, %rax\n"
	"	xor %edx, %edx\n"
	"	div %rcx\n"
	"load_4:	mov 32(%rax), %r8\n"
	"load_5:	mov 40(%rsi), %r9\n"
	"load_6:	mov 48(%rsi), %r10\n"
	"load_7:	mov 56(%rsi), %r11\n"
	"next_round:\n"
	"	dec %rdi\n"
	"	jnz divide_0\n"
	"	ret\n");

int main(int argc, char **argv)
{
	static long data[8];
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 0) : 4000000;

	if (rounds)
		even_loads(rounds, data);
	return 0;
}
