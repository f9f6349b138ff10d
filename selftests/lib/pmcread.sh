# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For tests of pmcread. A guest is slow to start a program, and jq most of all, so these
# use the shell's builtins.
# shellcheck disable=SC2034 # The variables set here are for the tests.

# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/ktap.sh"

# From the source of workloads/loop.S.
loop=$workloads/loop
loop_instructions=10000004
loop_branches=5000000

declare -A value state coverage modes spread metric

# load_counts [FILE]: read the totals of stat's CSV into the arrays above, by NAME or NAME@CPU.
# shellcheck disable=SC2120 # The tests pass FILE.
load_counts()
{
	local -a f

	value=() state=() coverage=() modes=() spread=() metric=() backend=
	while IFS=,$'\r' read -r -a f; do
		local key=${f[0]}${f[8]:+@${f[8]}}

		[[ ${f[0]} != name && -z ${f[7]} ]] || continue
		value[$key]=${f[1]} state[$key]=${f[2]} coverage[$key]=${f[3]}
		modes[$key]=${f[5]} spread[$key]=${f[6]} backend=${f[12]}
		[ -z "${f[10]}" ] || metric[${f[10]}]=${f[11]}
	done <"${1:-$tmp/csv}"
}

# count ARG...: run pmcread stat, and load its counts.
count()
{
	: >"$tmp/csv"
	run pmcread stat --csv -o "$tmp/csv" "$@"
	[ -z "$err" ] || note "$err"
	load_counts
}

# check_count NAME EXPECTED EVENT: exact on the rig, and within 0.1% on real hardware.
check_count()
{
	local slack=0

	[ -n "${PMCSHIM_RIG:-}" ] || slack=$(($2 / 1000))
	if [ "${state[$3]:-}" = ok ]; then
		check_range "$1" "$2" $(($2 + slack)) "${value[$3]}"
	else
		fail "$1" "$3 has status '${state[$3]:-}'"
	fi
}

# check_refused NAME REGEX ARG...: one line that matches, status 125, and no run of the command.
check_refused()
{
	run pmcread stat "${@:3}" -- echo ran
	if [[ $status == 125 && -z $out && $err != *$'\n'* && $err =~ $2 ]]; then
		pass "$1"
	else
		fail "$1" "status $status, output '$out', message '$err'"
	fi
}

# check_json NAME FILE FILTER: the filter must give true.
check_json()
{
	if jq -e "$3" "$2" >/dev/null; then
		pass "$1"
	else
		fail "$1" "$(<"$2")"
	fi
}

# contains FILE REGEX
contains()
{
	[[ -e $1 && $(<"$1") =~ $2 ]]
}

# The words that run a command as a user without privileges; they need root.
as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# After a foreign write in the rig. perf does not notice a wipe, so its watchdog starts afresh.
wipe_pmu()
{
	local setting=/proc/sys/kernel/nmi_watchdog was

	was=$(<$setting)
	echo 0 >$setting
	rigctl set wipe
	echo "$was" >$setting
}
