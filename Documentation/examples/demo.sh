#!/bin/bash
# SPDX-License-Identifier: MIT
# What "make demo" runs in the guest. It works on real hardware too, with the module loaded.
set -eu
cd "$(dirname "$0")/../.."
PATH=$PWD/build:$PATH

show()
{
	printf '\n$ %s\n' "$1"
	eval "$1" 2>&1
}

# gzip waits for its input until both tools are attached, so that they see the very same run.
count_with_both()
{
	local dir ours theirs

	dir=$(mktemp -d)
	mkfifo "$dir/input"
	gzip -c <"$dir/input" >/dev/null &
	until [[ $(<"/proc/$!/stat") == *') S '* ]]; do sleep 0.1; done
	printf '\n$ perf stat -e instructions:u -p GZIP -- pmcread stat -e instructions:u -p GZIP\n'
	perf stat -x, -o "$dir/perf" -e instructions:u -p $! -- \
		pmcread stat --backend module --csv -o "$dir/pmcread" -e instructions:u -p $! -- \
		sh -c "cat COPYING >'$dir/input'; tail -s 0.1 -f --pid=$! /dev/null"
	ours=$(awk -F, 'NR == 2 { print $2 }' "$dir/pmcread")
	theirs=$(awk -F, '/instructions/ { sum += $1 } END { print sum }' "$dir/perf")
	rm -r "$dir"
	echo "In one run of gzip, the module counted $ours instructions, and perf $theirs."
}

if [ -n "${PMCSHIM_RIG-}" ]; then
	echo "This is Linux $(uname -r) on an emulated $PMCSHIM_RIG. The counts are the model's."
fi
show 'grep pmcshim /proc/modules'
show 'pmcread info'
show 'cat /proc/sys/kernel/nmi_watchdog'
show 'pmcread stat -- gzip -c COPYING >/dev/null'
if command -v perf >/dev/null; then
	count_with_both
fi
show 'build/examples/count'
