/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Apart from hooks.h, because the debug-exit device is compiled without the types of x86. */
#ifndef RIG_DEBUG_EXIT_H
#define RIG_DEBUG_EXIT_H

/*
 * QEMU's own exit status keeps only 7 bits of @value, and for 0 is the same as for its own
 * failures. So the launcher learns the value from the model.
 */
void rig_debug_exit(uint64_t value);

#endif
