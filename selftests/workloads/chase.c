// SPDX-License-Identifier: MIT
/* chase [STEPS]: follow pointers through 16 MiB, in an order that no prefetcher guesses. */
#include <stdlib.h>

#define NODES		(1UL << 18)

struct node {
	struct node *next;
	char rest_of_line[56];
};

struct node nodes[NODES] __attribute__((aligned(64)));
struct node *volatile last;

/* A linear congruential sequence of full period, so one cycle passes through every node. */
static __attribute__((noinline)) void link_nodes(void)
{
	for (unsigned long i = 0; i < NODES; i++)
		nodes[i].next = &nodes[(i * 1664525 + 1013904223) % NODES];
}

__attribute__((noinline)) struct node *chase(struct node *node, unsigned long steps)
{
	/* Gives this leaf a frame, without which a call chain skips its caller. */
	asm volatile("" : : "r"(__builtin_frame_address(0)));
	while (steps--)
		node = node->next;
	return node;
}

__attribute__((noinline)) void walk(unsigned long steps)
{
	last = chase(nodes, steps);
}

int main(int argc, char **argv)
{
	link_nodes();
	walk(argc > 1 ? strtoul(argv[1], NULL, 0) : 4000000);
	return 0;
}
