#!/bin/bash
# SPDX-License-Identifier: MIT
# record and report with IBS. Stock perf judges the files.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"
# shellcheck source=selftests/lib/kallsyms.sh
. "$top/selftests/lib/kallsyms.sh"

cd "$tmp" || exit
if [ "$(id -u)" = 0 ] && [ -e /sys/bus/event_source/devices/ibs_op ]; then
	pmcread record -q -g -c 32768 -e ibs_op// -o kernel.data "$workloads/many_faults" 500 2>/dev/null
	check_match "the kernel's frames follow the user's" ';main;asm_exc_page_fault;exc_page_fault;' \
		"$(pmcread report -i kernel.data --folded 2>&1)"
fi
hide_kallsyms

# spread FILE: the least and the most samples of the eight loads, in percent of an even share,
# and the two loads with the most.
spread()
{
	rows "$1" "samples symbol" | awk '
		$2 ~ /^load_/ { count[++n] = $1; name[n] = $2; all += $1 }
		END { print int(count[8] * 800 / all), int(count[1] * 800 / all + 0.999), name[1], name[2] }'
}

# About 7,000 loads, so 15% of an even share is over four and a half standard deviations. A shorter
# period would be used up by the return from the NMI, whose ops count too.
evenness()
{
	run pmcread record -c 4096 --loads -e ibs_op//u -o ops.data \
		"$workloads/even_loads" 3200000
	[[ -n ${PMCSHIM_RIG-} || $err == *'IBS by dispatched ops'* ]] || skip_all "needs IBS by ops"
	check_match "the default mode is named" 'IBS by dispatched ops, period 4,096' "$err"
	read -r least most _ < <(spread ops.data)
	note "by dispatched ops, the loads get $least% to $most% of an even share"
	check_range "by ops, no load is short of its share by 15%" 85 100 "$least"
	check_range "or over it" 100 115 "$most"

	pmcread record -q -c 4096 --loads -e ibs_op/cnt_ctl=0/u -o cycles.data \
		"$workloads/even_loads" 30000
	read -r least most first < <(spread cycles.data)
	note "by cycles, $least% to $most%"
	check_range "by cycles, samples pile up" 200 800 "$most"
	check_match "behind the divisions" '^load_[04] load_[04]$' "$first"
}

if [ -e /proc/lockdep ]; then
	skip "evenness" "with lockdep, the return from the NMI uses up even this period"
else
	evenness
fi

pmcread record -q -g -c 8192 -e ibs_op//u -o chase.data "$workloads/chase" 1200000
report=$(pmcread report -i chase.data -n 1)
check_match "the chasing function and its array are first" \
	'dram +chase +chase.*dram +nodes +chase' "$report"
check_eq "perf agrees on the symbol and the samples" "$(perf_top chase.data)" \
	"$(our_top chase.data)"
perf script -i chase.data -F data_src,weight >script.txt
check_eq "perf script agrees on the misses and their latency" \
	"$(awk '$NF { n++; sum += $NF } END { printf "%d %.1f\n", n, sum / n }' script.txt)" \
	"$(sed -n 's/,//g; s/.*which \([0-9]*\) missed L1.*/\1/p; s/.*: mean \([0-9.]*\).*/\1/p' \
		<<<"$report" | paste -sd ' ')"
dram=$(rows chase.data "source samples" -s source | sed -n 's/^dram //p')
# From mem_lvl, perf prints "Local RAM". Plain "RAM" comes from mem_lvl_num.
check_eq "and finds the number of the memory's level" "$dram" "$(grep -cE '(or|LVL) RAM hit' script.txt)"
check_eq "perf mem report agrees on the loads from memory" \
	"$(perf mem -i chase.data report --stdio -q -g none --sort mem |
		awk '/RAM hit/ { n += $2 } END { print n + 0 }')" "$dram"
check_match "the stacks fold" 'main;walk;chase [0-9]{3}' "$(pmcread report -i chase.data --folded)"
finish
