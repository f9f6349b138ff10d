// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/assembler.h"
#include "sys/snippet.h"
#include "util/memory.h"

#define PAGE_BYTES		4096UL
#define LINE_BYTES		64UL
#define STACK_BYTES		(1UL << 20)
#define DEFAULT_BUFFER		(1UL << 20)
#define DEFAULT_TIMEOUT		5
#define MAX_BUFFER		(4UL << 30)
#define MAX_ROUTINE_BYTES	(64UL << 20)
/* By default, both routines fit the first-level instruction cache and the cache of decoded ops. */
#define DEFAULT_COPIES		250UL
#define DEFAULT_COPY_BYTES	4096UL

void snippet_call(const void *code, void *buffer, void *stack);
extern const char snippet_return[];

/* What the child tells its parent, in shared memory. */
static volatile struct progress {
	uint64_t steps;		/* odd while the user's code runs */
	const char *part;	/* which code that is */
	bool has_address;
	void *address;		/* of a faulting access */
} *progress;

static size_t option_bytes(const char *text)
{
	static const char units[] = "KMG";
	char *end;
	unsigned long count = strtoul(text, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
	unsigned int shift = unit ? 10 * (unit - units + 1) : 0;

	if (!count || count > MAX_BUFFER >> shift || (*end && !unit))
		die("--buffer takes a size up to 4G, such as 4096, 64K or 16M, not '%s'", text);
	return count << shift;
}

/* Given again, an option adds lines. */
static void option_assembly(const char **source, const char *text)
{
	*source = *source ? xasprintf("%s\n%s", *source, text) : text;
}

bool option_snippet(struct snippet_source *source, int option, const char *value)
{
	if (option == SNIPPET_INIT)
		option_assembly(&source->init, value);
	else if (option == SNIPPET_SETUP)
		option_assembly(&source->setup, value);
	else if (option == SNIPPET_BUFFER)
		source->buffer_size = option_bytes(value);
	return option >= SNIPPET_INIT;
}

/* An access just outside the area faults. */
static unsigned char *map_area(size_t size, int flags)
{
	size_t whole = (size + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
	unsigned char *area = mmap(NULL, whole + 2 * PAGE_BYTES, PROT_NONE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED || mmap(area + PAGE_BYTES, whole, PROT_READ | PROT_WRITE,
				       flags | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		die("cannot map %zu bytes for the snippet: %m", size);
	return area + PAGE_BYTES;
}

/* The fences keep the copies from overlapping with the code around them. */
static const void *make_routine(const struct machine_code *init, const struct machine_code *body,
				size_t copies)
{
	static const unsigned char lfence[] = { 0x0f, 0xae, 0xe8 };
	static const unsigned char load_rax[] = { 0x48, 0xb8 }, jump_to_rax[] = { 0xff, 0xe0 };
	const void *back = snippet_return;
	size_t alignment = body->alignment > LINE_BYTES ? body->alignment : LINE_BYTES;
	size_t size = alignment + init->size + copies * body->size + LINE_BYTES;
	unsigned char *area = map_area(size, MAP_PRIVATE), *start, *end;

	/* The first copy starts a cache line, at least. */
	start = area + -(init->size + sizeof(lfence)) % alignment;
	end = mempcpy(start, init->bytes, init->size);
	end = mempcpy(end, lfence, sizeof(lfence));
	for (size_t i = 0; i < copies; i++)
		end = mempcpy(end, body->bytes, body->size);
	end = mempcpy(end, lfence, sizeof(lfence));
	end = mempcpy(end, load_rax, sizeof(load_rax));
	end = mempcpy(end, &back, sizeof(back));
	memcpy(end, jump_to_rax, sizeof(jump_to_rax));
	if (mprotect(area, size, PROT_READ | PROT_EXEC))
		die("cannot make the snippet executable: %m");
	return start;
}

static void run_routine(const struct snippet *snippet, const void *routine)
{
	progress->steps++;
	snippet_call(routine, snippet->buffer, snippet->stack);
	progress->steps++;
}

void snippet_run_short(void *snippet)
{
	run_routine(snippet, ((struct snippet *)snippet)->short_routine);
}

void snippet_run_long(void *snippet)
{
	run_routine(snippet, ((struct snippet *)snippet)->long_routine);
}

/* The handler has been reset, so the access faults again on return, and that ends the child. */
static void note_address(int number, siginfo_t *info, void *context)
{
	(void)context;
	progress->has_address = info->si_code > 0 && info->si_code != SI_KERNEL;
	progress->address = info->si_addr;
	if (info->si_code <= 0)
		raise(number);
}

static void prepare_child(pid_t parent)
{
	stack_t stack = { .ss_sp = map_area(STACK_BYTES, MAP_PRIVATE), .ss_size = STACK_BYTES };
	struct sigaction action = {
		.sa_sigaction = note_address,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND,
	};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(EXIT_TOOL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	sigaltstack(&stack, NULL);
	sigaction(SIGSEGV, &action, NULL);
}

static NO_RETURN void explain_signal(int number)
{
	const char *part = progress->part;

	if (number == SIGSEGV && progress->has_address)
		die("%s faulted at address %#lx; %%r14, %%rdi and %%rsi point at a buffer (--buffer), and --init can set other registers",
		    part, (unsigned long)progress->address);
	if (number == SIGSEGV)
		die("%s caused a protection fault: a privileged instruction, a misaligned vector, or an impossible address",
		    part);
	if (number == SIGILL)
		die("%s has an instruction that this CPU does not execute", part);
	if (number == SIGFPE)
		die("%s caused an arithmetic fault, such as a division by zero; registers start at 0, and --init can set them",
		    part);
	die("%s was killed by signal %d (%s)", part, number, strsignal(number));
}

/* Counting idle seconds, rather than reading a clock, lets the user suspend and resume us. */
static NO_RETURN void supervise(pid_t child, const sigset_t *wakers, unsigned int timeout)
{
	static const struct timespec second = { .tv_sec = 1 };
	unsigned int idle = 0;
	uint64_t seen = 0;
	int status;

	while (waitpid(child, &status, WNOHANG) != child) {
		if (sigtimedwait(wakers, NULL, &second) > 0 || errno != EAGAIN)
			continue;
		idle = seen % 2 && progress->steps == seen ? idle + 1 : 0;
		seen = progress->steps;
		if (idle < timeout)
			continue;
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		die("%s did not end within %u s; each copy finds the registers as the one before left them, and --timeout allows more time",
		    progress->part, timeout);
	}
	if (WIFSIGNALED(status))
		explain_signal(WTERMSIG(status));
	if (progress->steps % 2)
		die("%s ended the process, with status %d; it must run on to its last instruction",
		    progress->part, WEXITSTATUS(status));
	_exit(WEXITSTATUS(status));
}

static void continue_in_child(unsigned int timeout)
{
	pid_t parent = getpid(), child;
	sigset_t wakers, before;

	progress = (struct progress *)map_area(sizeof(*progress), MAP_SHARED);
	progress->part = "the snippet";
	sigemptyset(&wakers);
	sigaddset(&wakers, SIGCHLD);
	sigprocmask(SIG_BLOCK, &wakers, &before);
	child = fork();
	if (child < 0)
		die("cannot start a process for the snippet: %m");
	if (child)
		supervise(child, &wakers, timeout);
	sigprocmask(SIG_SETMASK, &before, NULL);
	prepare_child(parent);
}

static struct machine_code assemble_if_any(const char *name, const char *text, bool intel_syntax)
{
	return text ? assemble_text(name, text, intel_syntax) :
		      (struct machine_code){ .bytes = xcalloc(0, 1), .alignment = 1 };
}

/* The copies lie back to back, so only some sizes keep an alignment in every one. */
static void check_alignment(const struct machine_code *body)
{
	if (body->alignment > PAGE_BYTES)
		die("the snippet aligns to %zu bytes, and the limit is %lu", body->alignment,
		    PAGE_BYTES);
	if (body->size % body->alignment)
		die("the snippet aligns to %zu bytes, but its size is %zu, so later copies would be out of line; end it with '.balign %zu'",
		    body->alignment, body->size, body->alignment);
}

static unsigned int choose_copies(const struct snippet_source *source, size_t size)
{
	size_t fitting = DEFAULT_COPY_BYTES / size ?: 1;

	if (source->copies * size > MAX_ROUTINE_BYTES / 2)
		die("%u copies of %zu bytes are more than the limit of %lu MiB; lower --copies",
		    source->copies, size, MAX_ROUTINE_BYTES / 2 >> 20);
	return source->copies ?: fitting < DEFAULT_COPIES ? fitting : DEFAULT_COPIES;
}

void snippet_load(struct snippet *snippet, const struct snippet_source *source)
{
	struct machine_code setup = assemble_if_any("--setup", source->setup, source->intel_syntax);
	struct machine_code init = assemble_if_any("--init", source->init, source->intel_syntax);
	struct machine_code body = assemble_text("the snippet", source->text, source->intel_syntax);

	if (!body.size)
		die("the snippet has no instruction");
	check_alignment(&body);
	snippet->size = body.size;
	snippet->copies = choose_copies(source, body.size);
	continue_in_child(source->timeout ?: DEFAULT_TIMEOUT);

	snippet->buffer = map_area(source->buffer_size ?: DEFAULT_BUFFER, MAP_PRIVATE | MAP_POPULATE);
	snippet->stack = map_area(STACK_BYTES, MAP_PRIVATE) + STACK_BYTES / 2;
	snippet->short_routine = make_routine(&init, &body, snippet->copies);
	snippet->long_routine = make_routine(&init, &body, 2UL * snippet->copies);

	/* Each part runs by itself first, so that the right one gets the blame. */
	progress->part = "--setup";
	run_routine(snippet, make_routine(&setup, &body, 0));
	progress->part = "--init";
	run_routine(snippet, make_routine(&init, &body, 0));
	progress->part = "the snippet";
	snippet_run_long(snippet);

	free(setup.bytes);
	free(init.bytes);
	free(body.bytes);
}
