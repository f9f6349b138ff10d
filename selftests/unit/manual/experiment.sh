#!/bin/bash
# SPDX-License-Identifier: MIT
# quirks.md's guide: its one file and its one row give pmcread a new experiment.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

# code_block N: of the guide.
code_block()
{
	awk -v wanted="$1" '/^## / { guide = /Adding an experiment/ } /^```$/ { inside = 0 }
		inside && n == wanted; guide && /^```c$/ { inside = 1; n++ }' "$top/Documentation/quirks.md"
}

quirks=$top/tools/pmcread/cmd/quirks
mkdir -p "$tmp/cmd/quirks"
code_block 1 >"$tmp/steady.c"
code_block 2 >"$tmp/row"
sed "/ROW(ibs,/r $tmp/row" "$quirks/experiments.h" >"$tmp/cmd/quirks/experiments.h"

# Only the file that expands the table has to be compiled again.
check "the guide's experiment builds" cc -Wall -Werror -D_GNU_SOURCE -DPACKAGE_VERSION='""' \
	-I"$tmp" -I"$top"/{lib/include,lib,kmod,tools/pmcread} -o "$tmp/pmcread" "$tmp/steady.c" \
	"$quirks/quirks.c" "$build"/obj/{tools/pmcread/main.o,libpmcread.a} \
	"$build"/libpmcshim{-control,}.a -lmnl -lm
run "$tmp/pmcread" quirks --help
check_match "--help lists it" 'steady +the same work, counted three times' "$out"
run "$tmp/pmcread" quirks -x unsteady
check_match "and so does the message for an unknown one" '^125 .*ibs or steady' "$status $err"
finish
