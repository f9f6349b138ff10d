// SPDX-License-Identifier: MIT
/* Sample this program's own loop. With IBS, also see what its loads did. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

#include <pmcshim-sample.h>

static volatile char table[1 << 20];

int main(void)
{
	struct pmcshim_sampler_options options = {
		.size = sizeof(options),
		.flags = PMCSHIM_OPEN_USER_DEFAULT,
		.period = 50000,
	};
	struct pmcshim_sampler_stats stats = { .size = sizeof(stats) };
	const struct pmcshim_sampler_info *info;
	const struct pmcshim_entry *entry;
	struct pmcshim_sampler *sampler;
	uint64_t misses = 0, latency;
	struct pmcshim_error error;
	int ret;

	/* NULL is IBS on AMD, and cycles elsewhere. */
	if (pmcshim_sampler_open(&sampler, NULL, &options, &error))
		errx(1, "%s", error.message);
	info = pmcshim_sampler_info(sampler);
	if (info->mode_note)
		warnx("%s", info->mode_note);

	for (unsigned int i = 0; i < 1000000; i++)
		(void)table[i * 4160 % sizeof(table)];
	pmcshim_sampler_disable(sampler);

	/* A longer run would drain the rings whenever pmcshim_sampler_wait() returns. */
	while ((ret = pmcshim_sampler_next(sampler, &entry)) > 0)
		if (entry->type == PMCSHIM_ENTRY_SAMPLE && entry->sample.ibs &&
		    !pmcshim_ibs_get(entry->sample.ibs, PMCSHIM_FIELD_LATENCY, &latency))
			misses++;
	if (ret || pmcshim_sampler_stats(sampler, &stats))
		errx(1, "cannot read the samples");

	printf("%s: %" PRIu64 " samples, %" PRIu64 " lost, %s\n", info->event, stats.delivered,
	       stats.lost, pmcshim_status_name(stats.flags));
	if (info->mode != PMCSHIM_BY_OVERFLOW)
		printf("%" PRIu64 " were loads that missed the first-level cache\n", misses);
	pmcshim_sampler_close(sampler);
	return 0;
}
