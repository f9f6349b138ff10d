/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers that are newer than some kernels, and how a kernel recovers from a faulting access. */
#ifndef PMCSHIM_COMPAT_REGISTERS_H
#define PMCSHIM_COMPAT_REGISTERS_H

#include <linux/errno.h>
#include <linux/perf_event.h>
#include <linux/stringify.h>
#include <asm/asm.h>

#include "pmcshim-probes.h"

/* Assembly for @insn. If it faults, -EFAULT goes into operand 0, and the next instruction runs. */
#ifdef _ASM_EXTABLE_TYPE_REG
#define PMCSHIM_CHECKED(insn) \
	"1: " insn "\n2:\n" _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_EFAULT_REG, \
						   %0)
#else
#define PMCSHIM_CHECKED(insn) \
	"1: " insn "\n2:\n" \
	".pushsection .fixup, \"ax\"\n" \
	"3: movl $-" __stringify(EFAULT) ", %0\n" \
	"jmp 2b\n" \
	".popsection\n" _ASM_EXTABLE(1b, 3b)
#endif

/* Does perf's driver use the global status register of Zen 4 and later, and so clear it? */
#define PMCSHIM_PERF_CLEARS_AMD_STATUS	__is_defined(HAVE_AMD_PERFMON_V2)

#ifndef MSR_AMD64_PERF_CNTR_GLOBAL_STATUS
#define MSR_AMD64_PERF_CNTR_GLOBAL_STATUS	0xc0000300
#endif
#ifndef MSR_AMD64_PERF_CNTR_GLOBAL_CTL
#define MSR_AMD64_PERF_CNTR_GLOBAL_CTL		0xc0000301
#endif
#ifndef IBS_OP_L3MISSONLY
#define IBS_OP_L3MISSONLY			BIT_ULL(16)
#endif
#ifndef IBS_FETCH_L3MISSONLY
#define IBS_FETCH_L3MISSONLY			BIT_ULL(59)
#endif

#endif
