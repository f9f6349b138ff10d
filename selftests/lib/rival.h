/* SPDX-License-Identifier: MIT */
/* Another user of perf_event, which checks its own counts. */
#ifndef SELFTESTS_RIVAL_H
#define SELFTESTS_RIVAL_H

#include <stdbool.h>
#include <stdint.h>

#define WATCHDOG_SETTING	"/proc/sys/kernel/nmi_watchdog"
#define RIVAL_THIS_THREAD	(-1)
#define RIVAL_NOT_COUNTED	UINT64_MAX

#define RIVAL_PINNED		(1U << 0)
#define RIVAL_DISABLED		(1U << 1)
#define RIVAL_SAMPLES		(1U << 2)

bool is_amd_cpu(void);
/* Retired branches, which only general counters take. */
uint64_t rival_branches(void);

/* A raw user-mode event on @cpu, of whichever core type. Returns its descriptor, or -1. */
int rival_open(int cpu, uint64_t config, uint64_t config1, unsigned int flags);
int rival_enable(int event);
/* RIVAL_NOT_COUNTED if the event is pinned and has found no counter. */
uint64_t rival_read(int event);
/* Does @event gain @per_round for each round of a loop that the caller runs? Says why not. */
bool rival_is_right(int event, uint64_t per_round);

/* Pins events to @cpu until one finds no counter. Returns how many did, in @events. */
int rival_fill(int cpu, int events[16]);
void rival_close(const int *events, int n);

/* Opens, checks and closes one event on the caller's CPU, of a kind that depends on @turn. */
bool rival_take_turn(unsigned int turn);

#endif
