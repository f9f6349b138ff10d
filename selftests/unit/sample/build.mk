# SPDX-License-Identifier: MIT
$(B)/selftests/unit/sample/old_perf: private LDLIBS += -Wl,--wrap=syscall
