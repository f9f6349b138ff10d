// SPDX-License-Identifier: MIT
/* A plugin for short_lives. Both have one size, so the loader gives them one address in turn. */

const char *const plugin_name = "second";

void spin_in_second(unsigned long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
}
