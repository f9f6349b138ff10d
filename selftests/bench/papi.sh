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
