#!/bin/bash
# SPDX-License-Identifier: MIT
# A Fortran program on our library: counts, strings in both directions, and regions.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

cd "$tmp" || exit 1
PAPI_EVENTS=PAPI_BR_INS run "$workloads/papif"
check_match "no call fails but the last, which PAPIF_perror explains" \
	"^0 prefix: Event does not exist: .*nonsense" "$status $err"

declare -A seen
while read -r name values; do
	seen[$name]=$values
done <<<"$out"

check_range "PAPIF_read has the first loop" 100000 100500 "${seen[branches]% *}"
check_range "PAPIF_stop has both" 300000 300500 "${seen[branches]#* }"
check_eq "a result is padded with blanks" "PAPI_TOT_INS   |" "${seen[padded]}"
check_eq "or cut, without touching what follows" "PAPI_TOT...." "${seen[cut]}"
check_eq "a name may have any number of blanks, but is never cut" "0 -1" "${seen[long]}"
check_eq "a set's domain, and the default" "2 1" "${seen[domains]}"
check_eq "the indexes of PAPIF_get_dmem_info" 4096 "${seen[page]}"
check_range "a rate takes its event by value or by reference" 100000 100500 "${seen[rate]}"
check_range "a region's name is the same with and without blanks" 100000 100500 \
	"$(jq '.regions[] | select(.path == ["solve"]) | .values[0].value' papi_hl_output/*.json)"
finish
