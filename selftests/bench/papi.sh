#!/bin/bash
# SPDX-License-Identifier: MIT
# One binary, first on real PAPI and then on ours.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PAPI_EVENTS=PAPI_TOT_INS,PAPI_TOT_CYC PAPI_OUTPUT_DIRECTORY=$scratch
export PMCSHIM_EVENTS=instructions:u,cycles:u PMCSHIM_FORMAT=none

costs=$(build/selftests/bench/papi)
read -ra peer <<<"$costs"
LD_LIBRARY_PATH=$PWD/build/papi build/selftests/bench/papi "${peer[@]}"
