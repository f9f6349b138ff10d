#!/bin/bash
# SPDX-License-Identifier: MIT
# Each soname against that version's own header and library. No Debian release that is still
# served has PAPI 5, so name directories that hold its papi.h in PAPI_HEADERS.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../../lib/ktap.sh"
# shellcheck source=selftests/slow/papi/versions/releases.sh
. "$(dirname "$0")/releases.sh"

# compare NAME DIRECTORY VERSION-PATTERN
compare()
{
	run "$top/selftests/lib/papi_layouts.py" "$2"
	check_match "$1: constants and layouts are the header's (${out##*$'\n'})" \
		"^0 $3 [5-9][0-9][0-9]$" "$status $out$err"
}

calls()
{
	nm -D --defined-only "$1" | awk '$3 ~ /^(PAPIF?|papif)_/ { print $3 }' | sort
}

for release in "${!root[@]}"; do
	soname=libpapi.so.${version[$release]}
	compare "$release" "${root[$release]}/usr/include" "${version[$release]}"
	calls "$(find "${root[$release]}/usr" -name "$soname")" >"$tmp/theirs"
	check_range "$release: PAPI's calls were found" 80 500 "$(wc -l <"$tmp/theirs")"
	check_eq "$release: ours has every one" "" \
		"$(comm -23 "$tmp/theirs" <(calls "$build/papi/$soname"))"
done

[ -n "${PAPI_HEADERS-}" ] || skip "PAPI 5's layouts" "PAPI_HEADERS names no directory"
for directory in ${PAPI_HEADERS-}; do
	compare "$directory" "$directory" '[5-7]\.[0-7]'
done

# The comparison must be able to fail.
cp -r "${root[forky]}"/usr/include/papi*.h "$tmp"
sed -i 's/int partially_disabled;/long partially_disabled;/' "$tmp/papi.h"
run "$top/selftests/lib/papi_layouts.py" "$tmp"
check_match "a field that has moved is named" "^1 .*PAPI_component_info_t.num_cntrs: " "$status $out"
finish
