#!/bin/bash
# SPDX-License-Identifier: MIT
# The bash completion, against the real pmcread.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

library=/usr/share/bash-completion/bash_completion
[ -e "$library" ] || skip_all "bash-completion is not installed"
# shellcheck source=/dev/null
. "$library"
# shellcheck source=tools/packaging/pmcread.bash
. "$top/tools/packaging/pmcread.bash"

# offers EXPECTED LINE: the words offered for a Tab at the end of LINE.
offers()
{
	COMP_LINE=$2 COMP_POINT=${#2} COMPREPLY=()
	read -ra COMP_WORDS <<<"${2//:/ : }"
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_pmcread pmcread 2>/dev/null
	check_eq "$2" "$1" "$(printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs)"
}

cd "$tmp" || exit
touch counts.json
offers "record regs report" "pmcread re"
offers "--json" "pmcread --js"
offers "--folded" "pmcread report --fol"
offers "module" "pmcread stat --backend m"
offers "counts.json" "pmcread stat -o cou"
offers "counts.json" "pmcread report cou"
offers "@counts.json" "pmcread stat -e @cou"
offers "line,cacheline line,command line,cpu" "pmcread report --sort line,c"
offers "inclusive" "pmcread report --order i"
offers "--full-names" "pmcread report --fu"
offers "latency" "pmcread report --order l"
offers "width writes" "pmcread quirks -x w"
offers "constraint counters" "pmcread quirks --experiment co"
offers "" "pmcread stat -x w"
offers "--per-cpu --per-thread" "pmcread stat --per"
offers "nehalem" "pmcread explain --cpu neha"
offers "cycles,instructions" "pmcread explain --cpu nehalem -e cycles,instructio"
offers "ipc,topdown" "pmcread explain --cpu skylake -M ipc,topd"
offers "sha256sum" "pmcread stat -e cycles:u sha256s"
offers "sha256sum" "pmcread stat -- sha256s"
offers "" "pmcread stat -e cycles:u true --js"
offers "compare" "pmcread compar"
offers "--margin --markdown" "pmcread compare true false --mar"
offers "counts.json" "pmcread compare --baseline cou"
offers "counts.json" "pmcread compare old.json cou"
offers "--init --intel" "pmcread snippet --in"
finish
