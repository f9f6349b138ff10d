/* SPDX-License-Identifier: MIT */
#ifndef PMCSHIM_PAPI_CLASSIC_H
#define PMCSHIM_PAPI_CLASSIC_H

/* The names that programs built with PAPI's own header call. Ours leads to the classic ones. */
int papi7_ipc(float *real_time, float *cpu_time, long long *count, float *ipc) __asm__("PAPI_ipc");
int papi7_epc(int code, float *real_time, float *cpu_time, long long *ref_cycles,
	      long long *cycles, long long *count, float *epc) __asm__("PAPI_epc");

#endif
