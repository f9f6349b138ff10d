// SPDX-License-Identifier: MIT
/* Amends QEMU's CPUID with the profile's identity and PMU, and serves the rig's own leaves. */
#include <string.h>

#include "../guest/channel.h"
#include "channel.h"
#include "cpuid.h"
#include "kvm.h"
#include "rapl.h"
#include "retire.h"

enum { EAX, EBX, ECX, EDX };
enum { SUBLEAF_MAIN, SUBLEAF_COUNTERS, SUBLEAF_EVENTS = 3 };	/* of leaf 0x23 */

#define LEAF_VENDOR			0
#define LEAF_SIGNATURE			1
#define LEAF_FEATURES			7
#define LEAF_PERFMON			0xa
#define LEAF_CORE_TYPE			0x1a
#define LEAF_PERFMON_EXTENDED		0x23
#define LEAF_EXT_HIGHEST		0x80000000
#define LEAF_EXT_SIGNATURE		0x80000001
#define LEAF_EXT_POWER			0x80000007
#define LEAF_EXT_IBS			0x8000001b
#define LEAF_EXT_PERFMON		0x80000022

#define LEAF1_ECX_PDCM			BIT(15)
#define LEAF7_EBX_RTM			BIT(11)
#define LEAF7_EDX_FORCE_ABORT		BIT(13)
#define LEAF7_EDX_HYBRID		BIT(15)
#define LEAF7_1_EAX_PERFMON_EXTENDED	BIT(8)
#define LEAFA_EDX_NO_ANY_THREAD		BIT(15)
#define LEAF23_EBX_UMASK2		BIT(0)
#define LEAF23_EBX_EQUAL		BIT(1)
#define EXT1_ECX_EXTENDED_APIC		BIT(3)
#define EXT1_ECX_IBS			BIT(10)
#define EXT1_ECX_TOPOLOGY		BIT(22)
#define EXT1_ECX_CORE_COUNTERS		BIT(23)
#define EXT7_EDX_RAPL			BIT(14)

const struct maker makers[] = {
	{ "intel", "GenuineIntel" },
	{ "amd", "AuthenticAMD" },
	{ "hygon", "HygonGenuine" },
	{ "unknown", "UnknownMaker" },
	{ 0 }
};

static uint32_t signature(const struct faults *faults)
{
	uint32_t family = setting_or(&faults->family, profile->family);
	uint32_t model = setting_or(&faults->model, profile->model);
	uint32_t base = min(family, 0xf);

	return (family - base) << 20 | model >> 4 << 16 | base << 8 | (model & 0xf) << 4 |
	       profile->stepping;
}

static void vendor(const struct faults *faults, uint32_t out[4])
{
	const char *text = makers[faults->vendor.value].cpuid;

	if (faults->vendor.on) {
		memcpy(&out[EBX], text, 4);
		memcpy(&out[EDX], text + 4, 4);
		memcpy(&out[ECX], text + 8, 4);
	}
}

static void intel_perfmon(const struct cpu *cpu, uint32_t out[4])
{
	const struct faults *faults = &cpu->faults;
	uint32_t version = cpu->shape.version;
	uint32_t width = setting_or(&faults->width, COUNTER_WIDTH);
	uint32_t fixed = setting_or(&faults->fixed, profile->fixed);

	memset(out, 0, 4 * sizeof(*out));
	if (profile->vendor != INTEL || !version)
		return;
	out[EAX] = profile->events << 24 | width << 16 |
		   setting_or(&faults->counters, profile->general) << 8 | version;
	out[EBX] = setting_or(&faults->masked_events, profile->masked_events);
	if (version >= 2)
		out[EDX] = width << 5 | fixed;
	if (version >= 5) {
		out[ECX] = setting_or(&faults->fixed_mask, low_bits(fixed));
		out[EDX] |= LEAFA_EDX_NO_ANY_THREAD;
	}
}

/* Leaf 0xa has what all core types share, and this one what the calling core has. */
static void intel_perfmon_extended(const struct cpu *cpu, uint32_t subleaf, uint32_t out[4])
{
	memset(out, 0, 4 * sizeof(*out));
	switch (subleaf) {
	case SUBLEAF_MAIN:
		out[EAX] = BIT(SUBLEAF_MAIN) | BIT(SUBLEAF_COUNTERS) | BIT(SUBLEAF_EVENTS);
		out[EBX] = LEAF23_EBX_UMASK2 | LEAF23_EBX_EQUAL;
		out[ECX] = cpu->core->own_slots;
		break;
	case SUBLEAF_COUNTERS:
		out[EAX] = cpu->shape.counters;
		out[EBX] = cpu->shape.counters >> FIXED0;
		break;
	case SUBLEAF_EVENTS:
		out[EAX] = cpu->core->own_events & ~cpu->faults.masked_events.value;
		break;
	default:
		break;
	}
}

static void features(const struct faults *faults, uint32_t subleaf, uint32_t out[4])
{
	if (subleaf == 1 && profile->extended_leaf)
		out[EAX] |= LEAF7_1_EAX_PERFMON_EXTENDED;
	if (subleaf)
		return;
	if (profile->extended_leaf)
		out[EAX] = 1;	/* the highest subleaf */
	if (setting_or(&faults->hybrid, !!profile->small_core))
		out[EDX] |= LEAF7_EDX_HYBRID;
	if (faults->force_abort.on) {
		out[EBX] |= LEAF7_EBX_RTM;
		out[EDX] |= LEAF7_EDX_FORCE_ABORT;
	}
}

static void amd_leaf(const struct cpu *cpu, uint32_t leaf, uint32_t out[4])
{
	switch (leaf) {
	case LEAF_EXT_HIGHEST:
		if (cpu->shape.version >= 2 && out[EAX] < LEAF_EXT_PERFMON)
			out[EAX] = LEAF_EXT_PERFMON;
		break;
	case LEAF_EXT_SIGNATURE:
		out[EAX] = signature(&cpu->faults);
		out[ECX] |= EXT1_ECX_EXTENDED_APIC | (cpu->shape.ibs_caps ? EXT1_ECX_IBS : 0) |
			    (profile->core_counters ? EXT1_ECX_CORE_COUNTERS : 0);
		/* QEMU fills in the leaves, but will not advertise them when it emulates. */
		if (cpu->sibling)
			out[ECX] |= EXT1_ECX_TOPOLOGY;
		break;
	case LEAF_EXT_POWER:
		out[EDX] |= rapl_exists() ? EXT7_EDX_RAPL : 0;
		break;
	case LEAF_EXT_IBS:
		memset(out, 0, 4 * sizeof(*out));
		out[EAX] = cpu->shape.ibs_caps;
		break;
	case LEAF_EXT_PERFMON:
		memset(out, 0, 4 * sizeof(*out));
		if (cpu->shape.version >= 2) {
			out[EAX] = 1;
			out[EBX] = setting_or(&cpu->faults.counters, profile->general) & 0xf;
		}
		break;
	default:
		break;
	}
}

static void meter(struct cpu *cpu, uint32_t out[4])
{
	retire_preceding(cpu);
	out[EAX] = cpu->instructions;
	out[EBX] = cpu->msr_writes;
	out[ECX] = 0;
	for (unsigned int i = 0; i < cpu_count; i++)
		out[ECX] += __atomic_load_n(&cpus[i]->instructions, __ATOMIC_RELAXED);
	out[EDX] = RIG_METER_LEAF;
}

void cpuid_answer(struct cpu *cpu, const uint64_t in[4], uint32_t out[4])
{
	const struct faults *faults = &cpu->faults;
	uint32_t leaf = in[EAX];

	kvm_emulated(cpu);
	switch (leaf) {
	case LEAF_VENDOR:
		out[EAX] = setting_or(&faults->max_leaf, out[EAX]);
		vendor(faults, out);
		break;
	case LEAF_SIGNATURE:
		out[EAX] = signature(faults);
		if (profile->vendor == INTEL)
			out[ECX] |= LEAF1_ECX_PDCM;
		break;
	case LEAF_FEATURES:
		features(faults, in[ECX], out);
		break;
	case LEAF_PERFMON:
		intel_perfmon(cpu, out);
		break;
	case LEAF_CORE_TYPE:
		if (profile->small_core)
			out[EAX] = cpu->core->hybrid_id;
		break;
	case LEAF_PERFMON_EXTENDED:
		if (profile->extended_leaf)
			intel_perfmon_extended(cpu, in[ECX], out);
		break;
	case RIG_METER_LEAF:
		meter(cpu, out);
		break;
	case RIG_CHANNEL_LEAF:
		out[EAX] = channel_call(cpu, in[ECX], in[EBX], in[EDX]);
		break;
	default:
		if (profile->vendor == AMD)
			amd_leaf(cpu, leaf, out);
	}
}
