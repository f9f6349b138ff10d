// SPDX-License-Identifier: MIT
/* A sampler's signal must not reach the program that its thread goes on to execute. */
#include <signal.h>

#include "counting.h"
#include "harness.h"
#include "machine.h"
#include "sampling.h"

/* With lockdep, delivering a signal would take more than a period of kernel instructions. */
#define PERIOD		(has_lockdep() ? 2000000U : 50000U)

BACKEND_FIXTURE(exec);

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
	(void)number;
	signals++;
}

/* With @helper, a forked child keeps copies of the descriptors across the exec. */
static int sample_and_exec(enum pmcshim_backend backend, const char *event, bool helper)
{
	const struct pmcshim_sampler_options options = {
		.backend = backend, .period = PERIOD, .signal = SIGPROF,
	};
	int ends[2];
	char byte;

	signal(SIGPROF, count_signal);
	if (!open_sampler(event, options) || pipe(ends))
		return 1;
	if (helper && !fork())
		_exit(close(ends[1]) || read(ends[0], &byte, 1));
	spin(5 * PERIOD);
	if (!signals)
		return 2;
	execlp("sh", "sh", "-c", "exit 42", NULL);
	return 3;
}

TEST_F(exec, ends_the_signals)
{
	static const char *const events[] = { "instructions:u", "instructions" };

	if (variant->backend == PMCSHIM_BACKEND_PERF && kernel_is_before(5, 13))
		SKIP(return, "perf_event has no remove_on_exec, so the library refuses signals");
	for (int i = 0; i < 4; i++) {
		const pid_t child = fork();

		if (!child)
			_exit(sample_and_exec(variant->backend, events[i / 2], i % 2));
		EXPECT_EQ(42, wait_for_child(child))
			TH_LOG("%s, %s a helper", events[i / 2], i % 2 ? "with" : "without");
	}
}

TEST_HARNESS_MAIN
