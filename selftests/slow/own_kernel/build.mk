# SPDX-License-Identifier: MIT

.PHONY: check-own-kernel
check-own-kernel:
	@tools/setup build check kernel gdb
	@$(MAKE) -s -j$(JOBS) programs $(B)/selftests/workloads/loop
	@JOBS=$(JOBS) selftests/slow/own_kernel/check.sh
