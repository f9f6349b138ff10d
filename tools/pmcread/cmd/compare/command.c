// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#include "cmd/compare/command.h"
#include "sys/signals.h"
#include "util/memory.h"

#define TAIL_BYTES	1024

/* The commands' standard error is a pipe. Its end is kept, to show if one of them fails. */
static struct {
	int ends[2];
	int null;
	char tail[2 * TAIL_BYTES + 1];
	size_t length;
} sink;

static char **pack_words(const char *const words[], size_t n)
{
	size_t size = (n + 1) * sizeof(char *);
	char **packed, *text;

	for (size_t i = 0; i < n; i++)
		size += strlen(words[i]) + 1;
	packed = xcalloc(1, size);
	text = (char *)&packed[n + 1];
	for (size_t i = 0; i < n; i++) {
		packed[i] = text;
		text = stpcpy(text, words[i]) + 1;
	}
	return packed;
}

static bool is_assignment(const char *word)
{
	return word[strcspn(word, "=/")] == '=';
}

char **command_words(const char *text, bool shell)
{
	wordexp_t split;
	char **words;

	if (!text[strspn(text, " \t\r\n")])
		die_usage("a command is empty");
	if (shell)
		return pack_words((const char *[]){ "/bin/sh", "-c", text }, 3);

	switch (wordexp(text, &split, WRDE_NOCMD | WRDE_UNDEF)) {
	case 0:
		break;
	case WRDE_BADCHAR:
	case WRDE_CMDSUB:
		die("'%s' needs a shell for its |&;<>(){}, backquote or line break; add --shell, or quote that character",
		    text);
	case WRDE_BADVAL:
		die("'%s' uses a variable that is not set; export it, or quote the $", text);
	default:
		die("cannot split '%s' into words; is a quote not closed?", text);
	}
	if (!split.we_wordc)
		die("'%s' expands to no command", text);
	if (is_assignment(split.we_wordv[0]))
		die("'%s' starts by setting a variable; put env before it, or add --shell", text);
	words = pack_words((const char *const *)split.we_wordv, split.we_wordc);
	wordfree(&split);
	return words;
}

static bool input_is_a_file(void)
{
	struct stat input;

	return !fstat(STDIN_FILENO, &input) && S_ISREG(input.st_mode);
}

bool command_input_is_lost(void)
{
	int waiting = 0;

	return !input_is_a_file() && !isatty(STDIN_FILENO) &&
	       !ioctl(STDIN_FILENO, FIONREAD, &waiting) && waiting;
}

static void open_sink(void)
{
	sink.null = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (sink.null < 0 || pipe2(sink.ends, O_CLOEXEC) || fcntl(sink.ends[0], F_SETFL, O_NONBLOCK))
		die("cannot make a place for the commands' output: %m");
}

static void drain_sink(void)
{
	char chunk[65536];
	ssize_t got = read(sink.ends[0], chunk, sizeof(chunk));
	size_t kept = got > TAIL_BYTES ? TAIL_BYTES : got;

	if (got <= 0)
		return;
	if (sink.length > TAIL_BYTES) {
		memmove(sink.tail, sink.tail + sink.length - TAIL_BYTES, TAIL_BYTES);
		sink.length = TAIL_BYTES;
	}
	memcpy(sink.tail + sink.length, chunk + got - kept, kept);
	sink.length += kept;
}

/* pmcread's standard output is for the report. */
static void set_up_child(const void *context)
{
	const struct command_run *run = context;

	if (!run->takes_input || !input_is_a_file())
		dup2(sink.null, STDIN_FILENO);
	dup2(run->show_output ? STDERR_FILENO : sink.null, STDOUT_FILENO);
	if (!run->show_output)
		dup2(sink.ends[1], STDERR_FILENO);
	if (run->adjust)
		run->adjust(run->context);
}

void command_prepare(struct command_run *run)
{
	if (!sink.null)
		open_sink();
	sink.length = 0;
	launch_rewind_input();
	launch_prepare(&run->launch, run->words, set_up_child, run);
}

int command_interrupt(void)
{
	int number;

	do
		number = signals_next(NULL);
	while (number == SIGCHLD);
	return number;
}

static NO_RETURN void die_of_failure(const struct command_run *run)
{
	const struct launch *launch = &run->launch;
	char *rest = sink.tail, *line;

	if (launch->signal)
		complain("'%s' was killed by signal %d (%s), so there is nothing to compare",
			 run->title, launch->signal, strsignal(launch->signal));
	else
		complain("'%s' failed with status %d, so there is nothing to compare%s", run->title,
			 launch->status,
			 sink.length || run->show_output ? "" : "; --show-output may tell why");
	sink.tail[sink.length] = '\0';
	while ((line = strsep(&rest, "\n")))
		if (*line)
			complain("> %s", line);
	exit(EXIT_TOOL);
}

int command_finish(struct command_run *run, struct pmcshim_set *set)
{
	struct launch *launch = &run->launch;
	int interrupt = command_interrupt();
	uint64_t start = now_ns();
	enum launch_event event;

	if (interrupt) {
		launch_cancel(launch);
		return interrupt;
	}
	if (!launch_start(launch))
		exit(EXIT_TOOL);
	do {
		event = launch_wait(launch, sink.ends[0], set ? pmcshim_tend(set) : -1);
		run->elapsed_ns = now_ns() - start;
		drain_sink();
	} while (event != LAUNCH_DONE);
	if (!launch->interrupt && launch->status)
		die_of_failure(run);
	return launch->interrupt;
}
