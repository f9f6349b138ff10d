// SPDX-License-Identifier: MIT
/*
 * The library that `pmcread record --heap` preloads. It passes each call on to the allocator that
 * the program would have used, and tells the recorder of the large blocks.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "heap/callers.h"
#include "heap/log.h"

#define EXPORTED	__attribute__((visibility("default")))
/* Where the running function's return address is. */
#define RETURN_SLOT	((const uint64_t *)__builtin_dwarf_cfa() - 1)

/* glibc's own, by a name that we do not replace. NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
void *__libc_malloc(size_t size);

static struct {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void *(*aligned_alloc)(size_t alignment, size_t size);
	void *(*memalign)(size_t alignment, size_t size);
	void *(*valloc)(size_t size);
	int (*posix_memalign)(void **block, size_t alignment, size_t size);
	void (*free)(void *block);
	size_t (*malloc_usable_size)(void *block);
	int (*dlclose)(void *handle);
} next;

static bool ready, constructed;
/* Set while we log, so that an allocation by the unwinder does not come back to us. */
static __thread bool busy;

static size_t unknown_size(void *block)
{
	(void)block;
	return 0;
}

/* An allocator need not define malloc_usable_size(), and glibc's would crash on its blocks. */
static bool tells_sizes(void)
{
	Dl_info allocator, teller;

	return next.malloc == __libc_malloc ||
	       (dladdr(next.malloc, &allocator) && dladdr(next.malloc_usable_size, &teller) &&
		allocator.dli_fbase == teller.dli_fbase);
}

#define FIND_NEXT(name)	(next.name = dlsym(RTLD_NEXT, #name))

/* Before glibc 2.34 dlsym() itself allocates, and copes if that fails. There is one thread yet. */
static __attribute__((cold)) bool find_allocator(void)
{
	if (busy)
		return false;
	busy = true;
	FIND_NEXT(malloc);
	FIND_NEXT(calloc);
	FIND_NEXT(realloc);
	FIND_NEXT(aligned_alloc);
	FIND_NEXT(memalign);
	FIND_NEXT(valloc);
	FIND_NEXT(posix_memalign);
	FIND_NEXT(free);
	FIND_NEXT(malloc_usable_size);
	FIND_NEXT(dlclose);
	if (!tells_sizes())
		next.malloc_usable_size = unknown_size;
	busy = false;
	ready = true;
	return true;
}

static inline bool has_allocator(void)
{
	return __builtin_expect(ready, true) || find_allocator();
}

/* Connect before the program can change its user, its root or its environment. */
static __attribute__((constructor)) void connect_early(void)
{
	int error = errno;

	constructed = true;
	if (has_allocator() && log_is_open()) {
		log_greet();
		if (next.malloc_usable_size == unknown_size)
			log_set_incomplete();
	}
	errno = error;
}

/*
 * free() is not told the size that was asked for, so both ends go by the allocator's. A sanitizer
 * starts before the C library sets the environment, and cannot tell sizes until then.
 */
static inline bool is_large(void *block)
{
	return block && (constructed || environ) && next.malloc_usable_size(block) >= HEAP_MIN_BLOCK;
}

/* @slot is NULL for a block that is freed. */
static __attribute__((noinline)) void log_block(struct heap_event event, const uint64_t *slot)
{
	const struct callers *callers;
	int error = errno;

	if (!busy && log_is_open()) {
		busy = true;
		callers = slot ? callers_find(slot) : NULL;
		log_append(event, slot ? callers->frames : NULL, slot ? 8UL * callers->count : 0);
		busy = false;
	}
	errno = error;
}

/* Always inlined, so that RETURN_SLOT is that of the function that the program has called. */
static inline __attribute__((always_inline)) void *allocated(void *block, size_t size)
{
	if (size >= HEAP_MIN_BLOCK / 2 && is_large(block)) {
		log_block((struct heap_event){ .address = (uintptr_t)block, .size = size },
			  RETURN_SLOT);
	}
	return block;
}

EXPORTED void *malloc(size_t size)
{
	return has_allocator() ? allocated(next.malloc(size), size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	return has_allocator() ? allocated(next.calloc(nmemb, size), nmemb * size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return has_allocator() ? allocated(next.aligned_alloc(alignment, size), size) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
	return has_allocator() ? allocated(next.memalign(alignment, size), size) : NULL;
}

EXPORTED void *valloc(size_t size)
{
	return has_allocator() ? allocated(next.valloc(size), size) : NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int error = has_allocator() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;

	if (!error)
		allocated(*memptr, size);
	return error;
}

/* The old block ends before the call, since another thread may get its address during it. */
EXPORTED void *realloc(void *ptr, size_t size)
{
	struct heap_event old = { .address = (uintptr_t)ptr };
	void *block;

	if (!has_allocator())
		return NULL;
	if (is_large(ptr))
		old.time = log_time();
	block = next.realloc(ptr, size);
	if (old.time && (block || !size))
		log_block(old, NULL);
	return allocated(block, size);
}

EXPORTED void free(void *ptr)
{
	if (!has_allocator())
		return;
	if (is_large(ptr))
		log_block((struct heap_event){ .address = (uintptr_t)ptr }, NULL);
	next.free(ptr);
}

EXPORTED int dlclose(void *handle)
{
	int ret = has_allocator() ? next.dlclose(handle) : -1;

	callers_forget();
	return ret;
}
