#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread stat while the NMI watchdog holds the PMU.

# shellcheck source=selftests/lib/pmcread.sh
. "$(dirname "$0")/../lib/pmcread.sh"

setting=/proc/sys/kernel/nmi_watchdog
[ "$EUID" = 0 ] || skip_all "needs root"
contains "$setting" 1 || skip_all "needs the NMI watchdog on"

# The setting can read 1 without a watchdog. Only a running one keeps the module out.
check_running()
{
	await contains "$setting" 1
	check_refused "$1" 'busy.*nmi_watchdog=0.*--pause-watchdog' --backend module
}

# pause NAME: in the background and a process group of its own, until "resume NAME".
pause()
{
	mkfifo "$tmp/$1"
	setsid pmcread stat --pause-watchdog -o "$tmp/$1.report" -e instructions \
		sh -c "echo started; read -r line <$tmp/$1" >"$tmp/$1.out" &
	await contains "$tmp/$1.out" started
}

resume()
{
	echo >"$tmp/$1"
}

run pmcread stat -e instructions:u "$loop"
check_match "auto says which back end, why, and how to get the module" \
	'perf back end.*10,00.,....*watchdog is on.*nmi_watchdog=0' "$err"

count --pause-watchdog -e instructions:u "$loop"
check_eq "--pause-watchdog uses the module, and restores the setting" "module 1" \
	"$backend $(<"$setting")"
check_count "and counts" "$loop_instructions" instructions:u
check_running "the watchdog runs again"

run pmcread stat --pause-watchdog -e nonsense true
check_eq "a refused run restores it" "125 1" "$status $(<"$setting")"

pause alone
check_eq "it is off meanwhile" 0 "$(<"$setting")"
kill -KILL $!
wait $! 2>/dev/null
check_running "it runs again after SIGKILL"
resume alone

pause group
kill -KILL -- -$!
wait $! 2>/dev/null
check_running "and after SIGKILL of the process group"

pause first
first=$!
pause second
resume first
wait "$first"
check_eq "of two at once, the first leaves it off" 0 "$(<"$setting")"
resume second
wait $!
check_match "and the second restores it" '^1 .*module back end' \
	"$(<"$setting") $(<"$tmp/second.report")"

# A plain set, opened during the pause, keeps the lease after it.
pause owner
owner=$!
"$workloads/count_self" stay >"$tmp/holder" &
await contains "$tmp/holder" '[0-9]'
resume owner
wait "$owner"
check_eq "it stays off while another set holds the PMU" 0 "$(<"$setting")"
kill $!
wait $!
check_running "and runs once that set is gone"

run pmcread doctor
check_match "doctor names the watchdog and the fix" \
	'problem +watchdog.*nmi_watchdog=0.*through the perf back end' "$out"

finish
