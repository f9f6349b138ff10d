/* SPDX-License-Identifier: MIT */
/* The kernel's kselftest harness, with a longer timeout and a leak check after each test. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* The harness ends each test with _exit(), which skips LeakSanitizer's own check. */
#define _exit(status) _exit(__lsan_do_recoverable_leak_check() ? 1 : (status))
#endif

#include <kselftest_harness.h>

/* The harness allows 30 s, which an emulated CPU on a busy host can exceed. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#endif
