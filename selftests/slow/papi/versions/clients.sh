#!/bin/bash
# SPDX-License-Identifier: MIT
# Binaries that others built for PAPI 6.0, 7.1 and 7.2, in a Nehalem guest: PAPI's own tools, and
# EZTrace, StarPU and fiat. Those three count a loop of known length, on ours and on their own PAPI.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../../lib/ktap.sh"
# shellcheck source=selftests/slow/papi/versions/releases.sh
. "$(dirname "$0")/releases.sh"

# Debian's default of 3 turns real PAPI off, and libpfm4 would read every tracepoint's files.
[ -n "${PMCSHIM_RIG-}" ] || skip_all "changes the kernel's settings, so it runs only in the rig"
echo 1 >/proc/sys/kernel/perf_event_paranoid
umount --lazy --quiet /sys/kernel/debug

# describe DIRECTORY [RUNNER...]: what its tools show of all that differs between versions.
describe()
{
	"${@:2}" "$1/papi_component_avail" | grep -oE 'pmcshim|Native: .*' | sort -u
	"${@:2}" "$1/papi_avail" -a | awk '/^PAPI_/ { print $1, $2 }'
	"${@:2}" "$1/papi_avail" --br | awk '/^PAPI_/ { print "branch", $1 }'
	"${@:2}" "$1/papi_avail" -e INST_RETIRED | grep -oE ':(ANY_P|X87)\b' | sort -u
}

expected=$(LD_LIBRARY_PATH=$build/papi describe /usr/bin)
check_match "PAPI 7.0's tools describe our library" \
	"Counters: [1-9].*pmcshim.*PAPI_TOT_INS.*branch PAPI_BR_INS.*:ANY_P.*:X87" "$expected"
for release in "${!root[@]}"; do
	check_eq "those of PAPI ${version[$release]} from $release say the same" "$expected" \
		"$(describe "${root[$release]}/usr/bin" on ours "$release")"
done

# Each of these prints the branches that the client reports for its loop.
eztrace()
{
	local preload=libeztrace-autostart

	USER=test EZTRACE_TRACE_DIR=. EZTRACE_PAPI_COUNTERS=PAPI_BR_INS \
		EZTRACE_PAPI_SAMPLE_INTERVAL=1 on "$1" bullseye \
		env LD_PRELOAD="$preload.so.0 $preload-papi.so.0 $preload-pthread.so.0" \
		"$build/papi-versions/locks" >&2
	EZTRACE_LIBRARY_PATH=${root[bullseye]}/$libs EZTRACE_TRACE="pthread papi" on "$1" bullseye \
		"${root[bullseye]}/usr/bin/eztrace_convert" -o out test_eztrace_log_rank_1 >&2
	awk '$3 == "\"PAPI_BR_INS\"" && $5 > most { most = $5 } END { printf "%d", most }' out.trace
}

starpu()
{
	STARPU_HOME=$PWD STARPU_NCPU=1 STARPU_NOPENCL=0 STARPU_PROFILING=1 STARPU_FXT_TRACE=1 \
		STARPU_FXT_PREFIX=$PWD STARPU_PROF_PAPI_EVENTS=PAPI_BR_INS \
		on "$1" trixie "${root[trixie]}/$libs/starpu/examples/vector_scal" >&2
	on "$1" trixie "${root[trixie]}/usr/bin/starpu_fxt_tool" -i prof_file_* >&2
	sed -n 's/^Value: //p' papi.rec
}

fiat()
{
	DR_HOOK=1 DR_HOOK_OPT=COUNTERS DR_HOOK_PAPI_COUNTERS=PAPI_BR_INS \
		DR_HOOK_ASSERT_MPI_INITIALIZED=0 on "$1" forky "$build/papi-versions/hooked" >&2
	awk -F, '$1 == "loop" { print $NF }' drhook.prof.1.csv
}

# counts CLIENT BRANCHES RELEASE
counts()
{
	local library place

	for library in ours real; do
		mkdir "$tmp/$1-$library" && cd "$tmp/$1-$library" || exit
		LD_DEBUG=libs LD_DEBUG_OUTPUT=loader run "$1" "$library"
		note "$1 on $library: $out"
		[ -n "$out" ] || note "$err"
		check_range "$1 counts its loop on $library" "$2" $(($2 + 2000)) "$out"
		place=$build/papi
		[ "$library" = ours ] || place=${root[$3]}/$libs
		check_eq "and has loaded that library" "$place/libpapi.so.${version[$3]}" \
			"$(sed -n 's/.*calling init: \(.*libpapi.*\)/\1/p' loader.* | sort -u)"
	done
}

counts eztrace 1000000 bullseye
counts starpu 204800 trixie	# the length of its vector
counts fiat 1000000 forky
finish
