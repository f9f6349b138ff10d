#!/bin/bash
# SPDX-License-Identifier: MIT
# One binary, first on real PAPI and then on ours.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC PAPI_OUTPUT_DIRECTORY=$scratch
export PMCSHIM_EVENTS=instructions:u,cycles:u PMCSHIM_FORMAT=none

# PAPI does not know every CPU. No budget depends on it, so its column may be left empty.
sleep 0.2	# as bench_settle() does
costs=$(build/selftests/bench/papi) || costs=
read -ra peer <<<"$costs"
LD_LIBRARY_PATH=$PWD/build/papi build/selftests/bench/papi --rows "${peer[@]}"

# The rows are those of libpapi.so.7.0, and must hold for the other sonames.
costs_on()
{
	LD_LIBRARY_PATH=$PWD/build/papi LD_PRELOAD=libpapi.so.$1 build/selftests/bench/papi
}

# Only the rig counts exactly.
[ -n "${PMCSHIM_RIG-}" ] || exit 0
expected=$(costs_on 7.0)
for version in 5 6.0 7.1 7.2; do
	costs=$(costs_on "$version")
	if [ "$costs" != "$expected" ]; then
		echo "libpapi.so.$version costs $costs, but libpapi.so.7.0 costs $expected" >&2
		exit 1
	fi
done
