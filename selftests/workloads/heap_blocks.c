// SPDX-License-Identifier: MIT
/* Blocks from each way of allocating, with a known number of page faults in each. */
#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	4096L
#define SIZE	(256 * PAGE)

/* The allocator has touched the first page already. */
static char *touch(char *block, int pages)
{
	if (!block)
		errx(1, "no memory");
	for (int page = 1; page <= pages; page++)
		*(volatile char *)&block[page * PAGE] = 1;
	return block;
}

/* A mapping of the program's own, in the place of a freed block, must not get that block's name. */
static void map_over(char *block)
{
	char *start = block - (size_t)block % PAGE;

	free(block); /* NOLINTBEGIN(clang-analyzer-unix.Malloc): only its address is used. */
	if (mmap(start, SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) !=
	    start)
		err(1, "cannot map over a freed block");
	munmap(touch(start, 100), SIZE); /* NOLINTEND(clang-analyzer-unix.Malloc) */
}

static char *wrapper(void)
{
	return malloc(SIZE); /* wrapper */
}

static void *in_thread(void *unused)
{
	free(touch(malloc(SIZE), 16)); /* thread */
	return unused;
}

/* The parent frees the block first, which leaves the child's copy alone. */
static void fork_with(char *block)
{
	int status;

	if (!fork()) {
		usleep(10000);
		map_over(touch(block, 17));
		free(touch(malloc(SIZE), 18)); /* child */
		_exit(0);
	}
	free(block);
	if (wait(&status) < 0 || status)
		errx(1, "the child failed");
}

int main(void)
{
	pthread_t thread;
	size_t address;
	void *block;

	clearenv();
	mallopt(M_MMAP_THRESHOLD, SIZE / 4);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	block = touch(malloc(SIZE), 11); /* first */
	address = (size_t)block;
	free(block);
	block = touch(malloc(SIZE), 12); /* reused */
	if ((size_t)block != address)
		errx(1, "the address was not used again");
	map_over(block);

	block = touch(calloc(SIZE, 1), 13); /* calloc */
	block = realloc(block, 2 * SIZE); /* realloc */
	free(touch((char *)block + SIZE, 14) - SIZE);
	if (posix_memalign(&block, 64, SIZE)) /* aligned */
		errx(1, "no memory");
	free(touch(block, 15));
	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "no thread");
	fork_with(malloc(SIZE)); /* inherited */
	free(touch(wrapper(), 19)); /* one */
	free(touch(wrapper(), 20)); /* another */

	/* More than the log holds, so the program has to wait for the recorder. */
	for (int i = 0; i < 100000; i++)
		free(malloc(2000));
	return 0;
}
