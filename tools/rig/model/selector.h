/* SPDX-License-Identifier: MIT */
#ifndef RIG_SELECTOR_H
#define RIG_SELECTOR_H

#include "bits.h"
#include "cpu.h"

/* Event selectors, of both vendors. */
#define SEL_UMASK_SHIFT		8
#define SEL_THRESHOLD_SHIFT	24
#define SEL_CODE_HIGH_SHIFT	32	/* AMD: bits 11:8 of the event's code */
#define SEL_UMASK2_SHIFT	40	/* Intel, with CPUID leaf 0x23 */
#define SEL_USER		BIT(16)
#define SEL_KERNEL		BIT(17)
#define SEL_EDGE		BIT(18)
#define SEL_INTERRUPT		BIT(20)
#define SEL_ENABLE		BIT(22)
#define SEL_INVERT		BIT(23)
#define SEL_EQUAL		BIT(36)	/* Intel, with CPUID leaf 0x23 */
#define SEL_GUEST_ONLY		BIT(40)	/* AMD */
#define SEL_HOST_ONLY		BIT(41)	/* AMD */

/* Whether AMD's Merge event, on the next counter, makes that one the upper half of @counter. */
bool selector_is_merged(const struct cpu *cpu, unsigned int counter);

/* @sum[1] is empty unless a fault makes unit masks overlap; the larger of the two then counts. */
void selector_compile(const struct cpu *cpu, unsigned int counter, struct sum sum[2]);

#endif
