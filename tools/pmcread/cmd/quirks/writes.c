// SPDX-License-Identifier: MIT
/* What a stopped counter holds after a write: its width, and what becomes of the high bits. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.h"
#include "cmd/quirks/experiments.h"
#include "util/memory.h"
#include "util/text.h"

#define BIT_31		(1ULL << 31)
#define WIDE_VALUE	(1ULL << 32 | 1)
#define MIN_WIDTH	32

/* Counters that should all behave alike. */
struct bank {
	const char *name;
	uint64_t counters;
	unsigned int width;	/* by CPUID */
	bool full_writes;	/* likewise */
	unsigned int flags;	/* PMCSHIM_POKE_* */
	int device;
};

/* Describes one counter in a word. -EDOM means that the measurement cannot tell. */
typedef int examine_fn(struct lab *lab, const struct bank *bank, unsigned int counter,
		       const char **word);

static int poke(struct lab *lab, const struct bank *bank, unsigned int counter, uint64_t *value)
{
	struct pmcshim_ioc_poke request = {
		.size = sizeof(request),
		.flags = bank->flags,
		.cpu = lab->cpu,
		.counter = counter,
		.value = *value,
	};

	if (!ioctl(bank->device, PMCSHIM_IOC_POKE, &request)) {
		*value = request.value;
		return 0;
	}
	if (errno == EACCES || errno == EPERM)
		return pmcshim_fail(&lab->err, -EACCES,
				    "writing to a counter needs CAP_SYS_RAWIO, and no lockdown");
	if (errno == EBUSY)
		return pmcshim_fail(&lab->err, -EBUSY,
				    "perf, the NMI watchdog or another set holds the counters");
	return pmcshim_fail(&lab->err, -errno, "cannot write to a counter: %s", strerror(errno));
}

/* Write ever fewer ones until the write no longer faults, and see how many stay. */
static int examine_width(struct lab *lab, const struct bank *bank, unsigned int counter,
			 const char **word)
{
	uint64_t value = 0;
	int ret = -EIO;

	for (unsigned int ones = 64; ones >= MIN_WIDTH && ret == -EIO; ones--) {
		value = UINT64_MAX >> (64 - ones);
		ret = poke(lab, bank, counter, &value);
	}
	if (ret)
		return ret;
	if (value == UINT32_MAX && !bank->full_writes && bank->width > 32)
		return pmcshim_fail(&lab->err, -EDOM, "no write reaches the bits above 31");
	*word = textf("%d", value ? 64 - __builtin_clzll(value) : 0);
	return 0;
}

static int examine_write(struct lab *lab, const struct bank *bank, unsigned int counter,
			 const char **word)
{
	uint64_t wide = WIDE_VALUE, negative = BIT_31;
	int ret = poke(lab, bank, counter, &negative);

	if (ret)
		return ret;
	ret = poke(lab, bank, counter, &wide);
	if (ret && ret != -EIO)
		return ret;

	if (negative >> 32 && (uint32_t)negative == BIT_31)
		*word = "sign-extends";
	else if (negative == BIT_31 && !ret && wide == WIDE_VALUE)
		*word = "full-width";
	else if (negative == BIT_31 && (ret || wide == (uint32_t)WIDE_VALUE))
		*word = "truncates";
	else
		*word = "garbles";
	return 0;
}

/* The result is the first counter's that is not as expected. Those that perf holds are left out. */
static void examine_bank(struct lab *lab, const struct bank *bank, examine_fn *examine,
			 const char *expected)
{
	const char *word = NULL, *result = NULL;
	uint64_t tested = bank->counters;
	struct finding *finding;
	char *detail = NULL;
	int ret = 0;

	if (!bank->counters)
		return;
	finding = lab_finding(lab, bank->name);
	for_each_counter(counter, bank->counters) {
		ret = examine(lab, bank, counter, &word);
		if (ret == -EBUSY && tested != 1ULL << counter) {
			tested &= ~(1ULL << counter);
			ret = 0;
			continue;
		}
		if (ret)
			break;
		if (!strcmp(word, expected))
			continue;
		result = result ?: word;
		text_append(&detail, ", ", "%s %s", format_counters(1ULL << counter), word);
	}

	xkeep(detail);
	if (ret == -EDOM)
		finding_inconclusive(finding, lab->err.message);
	else if (ret)
		finding_skip(finding, lab->err.message);
	else
		finding_result(finding, result ?: expected, expected, "%s",
			       detail ?: format_counters(tested));
}

static void open_banks(struct lab *lab, struct bank *general, struct bank *fixed)
{
	const struct pmcshim_core *core = &lab->pmu->core;
	uint64_t usable = usable_counters(core);
	int device = lab_open_device();

	*general = (struct bank){ "general counters", usable & GENERAL_COUNTERS_MASK,
				  core->general_width, core->features & PMCSHIM_FEATURE_FULL_WRITES,
				  0, device };
	*fixed = (struct bank){ "fixed counters", usable & ~GENERAL_COUNTERS_MASK,
				core->fixed_width, true, 0, device };
}

void test_width(struct lab *lab)
{
	struct bank general, fixed;

	open_banks(lab, &general, &fixed);
	examine_bank(lab, &general, examine_width, textf("%u", general.width));
	examine_bank(lab, &fixed, examine_width, textf("%u", fixed.width));
	close(general.device);
}

void test_writes(struct lab *lab)
{
	struct bank general, fixed;

	open_banks(lab, &general, &fixed);
	examine_bank(lab, &general, examine_write,
		     general.full_writes ? "full-width" : "sign-extends");
	if (lab->pmu->core.vendor == INTEL && general.full_writes) {
		general.name = "general counters, legacy MSRs";
		general.flags = PMCSHIM_POKE_LEGACY;
		general.counters &= 0xff;	/* later counters have no legacy address */
		examine_bank(lab, &general, examine_write, "sign-extends");
	}
	examine_bank(lab, &fixed, examine_write, "full-width");
	close(general.device);
}
