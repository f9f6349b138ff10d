#!/bin/bash
# SPDX-License-Identifier: MIT
# pmcread explain and list, event files, and vendor JSON. None of this needs a PMU.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

unset PMCSHIM_EVENTS_PATH

# explains NAME STATUS EXPECTED CPU EVENTS FILTER [OPTION...]: FILTER is jq's.
explains()
{
	run pmcread explain --cpu "$4" --json -e "$5" "${@:7}"
	check_eq "$1" "$2 $3" "$status $(jq -r "$6" <<<"$out" | paste -sd' ')"
}

configs='.events[].counters[].config'
places='.events[].counters[] | .config + "@" + .counter'

# refuses NAME REGEX CPU EVENTS
refuses()
{
	run pmcread explain --cpu "$3" -e "$4"
	check_match "$1" "^(1|125) .*$2" "$status $out$err"
}

explains "a split event shows its parts" 0 "0x110@pmc0 0x410@pmc1" nhm FP_COMP_OPS_EXE:X87:SSE_FP "$places"
explains "--no-split refuses it" 1 refused nhm FP_COMP_OPS_EXE:X87:SSE_FP '.events[].verdict' --no-split
explains "each event has its own verdict" 1 "listed refused unlisted refused" nehalem \
	cycles,r0510,r7777,nonsense '.events[].verdict'
explains "a refused code is decoded" 1 "FP_COMP_OPS_EXE:X87:SSE_FP null" nhm r0510 \
	'.events[].counters[] | .decoded, .counter'
explains "a fixed counter shows the general encoding" 0 "0xc0@fixed0 0x3c@fixed1 0x300@fixed2" \
	icx INST_RETIRED.ANY,r0200,ref-cycles "$places"
explains "two offcore values take both MSRs" 0 "0x1b7 0x1a6 0x10001 0x1bb 0x1a7 0x10002" skylake \
	OFFCORE_RESPONSE_0:DMND_DATA_RD,OFFCORE_RESPONSE_0:DMND_RFO \
	'.events[].counters[] | .config, .extra_msr, .extra'
explains "Zen's FLOP event takes a pair" 0 "pmc0 pmc1" zen3 PAPI_FP_OPS \
	'.events[].counters[] | .counter, .merge_counter'
explains "each core type has its encoding" 0 "cpu_core 0x11c4 cpu_atom 0x7ec4" alderlake \
	BR_INST_RETIRED.COND '.events[].counters[] | .core_type, .config'
explains "Nehalem's branch misses depend on CPUID, and say so" 0 "0xc5 true" nehalem branch-misses \
	'.events[] | .counters[].config, (.reason | test("AAJ80.*0x7f89"))'
explains "a preset has a formula and a caveat" 0 "true true" snb PAPI_FP_OPS \
	'.events[] | (.formula | test("X87")), (.leaves_out | test("vector"))'

pending=L1D_PEND_MISS.PENDING
for list in $pending,r1c4,r2c4,r8c4 r1c4,$pending,r2c4,r8c4 r1c4,r2c4,r8c4,$pending; do
	explains "on Haswell $list keeps counter 2" 0 pmc2 hsw "$list" \
		'.events[].counters[] | select(.config == "0x148") | .counter'
done
explains "two such events take turns" 0 "1 2 2" hsw $pending,${pending}_CYCLES '.events[].turn, .turns'
explains "or, with --no-multiplex, are named in a refusal" 1 true hsw $pending,${pending}_CYCLES \
	'.events[1].reason | test("PENDING.*PENDING_CYCLES.*pmc2")' --no-multiplex
explains "a group that cannot fit is refused" 1 "refused refused listed" hsw \
	"{$pending,${pending}_CYCLES},cycles" '.events[].verdict'
explains "a broken list is still JSON" 1 refused skl '{cycles' '.events[].verdict'
explains "and so is any name" 1 '"a\"\u001b"' skl $'a"\e' '.events[].name | tojson'
run pmcread explain --cpu skl $'\e[2J'
check_eq "no control character reaches the terminal" "1 " "$status $(tr -cd '\033' <<<"$out$err")"
refuses "a wrong CPU gets a hint" "did you mean skylake" skylak cycles

failed=
for cpu in $(pmcread list --cpus --json | jq -r '.processors[].name'); do
	pmcread explain --cpu "$cpu" instructions,cycles >/dev/null || failed+=" $cpu"
done
check_eq "every CPU of --cpus can be explained" "amd64_fam1ah_zen5:" "$cpu:$failed"

run pmcread list --cpu nhm --json fp_comp_ops_exe.sse_fp
check_eq "list filters in any dialect" "0x410 0x1010 0x2010" "$(jq -r '.events[].config' <<<"$out" | xargs)"
run pmcread list --cpu skl slots --portable
check_eq "list leaves out what cannot be counted" "1 " "$status $out"
run pmcread list --cpu skl slots --portable --all --csv
check_match "--all gives the reason" "slots,portable,absent,.*Ice Lake" "$out"
run pmcread list --cpu alderlake --presets --json PAPI_DP_OPS
check_eq "an event of one core type is partial" partial "$(jq -r '.events[].status' <<<"$out")"
pmcread list --cpu spr --csv | cut -d, -f1 | sed -n '2~16p' >"$tmp/listed"
check "what list prints, explain accepts" pmcread explain --cpu spr -e "@$tmp/listed"

printf '\xef\xbb\xbf# FLOPs\r\n\r\n r0110 # x87\r\n{r0410,\r\n r1010\r\n}:u\r\ncpu/event=0xc4,name=a#1/,\r\n' >"$tmp/dos"
explains "a file with a BOM, CRLF, comments and a group" 0 "0x110 0x410 0x1010 0xc4" nhm "@$tmp/dos" "$configs"
tail -c +4 "$tmp/dos" | iconv -t UTF-16 >"$tmp/utf16"
explains "the same in UTF-16" 0 "0x110 0x410 0x1010 0xc4" nhm "@$tmp/utf16" "$configs"
echo '# nothing' >"$tmp/empty"
refuses "a file without events" "names no event" nhm "@$tmp/empty"
refuses "a missing file" "No such file" nhm "@$tmp/missing"
refuses "a directory" "Is a directory" nhm "@$tmp"
refuses "an endless file" "limit of 1048576" nhm @/dev/zero
printf 'cycles\0' >"$tmp/binary"
refuses "a binary file" "NUL byte" nhm "@$tmp/binary"

# Intel's form: a mapfile, and a file for each core type.
intel=$tmp/perfmon
mkdir -p "$intel/ADL" "$intel/SKX"
cat >"$intel/mapfile.csv" <<'EOF'
Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name
GenuineIntel-6-55-[01234],V1,/SKX/skylakex_core.json,core,,,
GenuineIntel-6-55-[56789ABCDEF],V1,/CLX/cascadelakex_core.json,core,,,
GenuineIntel-6-97,V1,/ADL/alderlake_gracemont_core.json,hybridcore,0x20,0x000001,Atom
GenuineIntel-6-97,V1,/ADL/alderlake_goldencove_core.json,hybridcore,0x40,0x000001,Core
EOF
cat >"$intel/SKX/skylakex_core.json" <<'EOF'
{"Header": {}, "Events": [
 {"EventName": "L1D.REPLACEMENT", "EventCode": "0x51", "UMask": "0x02"},
 {"EventName": "NEW.STALLS", "EventCode": "0x0E", "UMask": "0x01", "CounterMask": "16", "Invert": "1",
  "Counter": "2,3", "BriefDescription": "Made up"},
 {"EventName": "NEW.DEMAND.ANY", "EventCode": "0xB7, 0xBB", "UMask": "0x01",
  "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10001"}]}
EOF
echo '{"Events": [{"EventName": "NEW.BOTH", "EventCode": "0xc4", "UMask": "0x7e"}]}' \
	>"$intel/ADL/alderlake_gracemont_core.json"
echo '{"Events": [{"EventName": "NEW.BOTH", "EventCode": "0xc4", "UMask": "0x11"}]}' \
	>"$intel/ADL/alderlake_goldencove_core.json"

refuses "without the path a new name is unknown" "no event called NEW" skx NEW.STALLS
export PMCSHIM_EVENTS_PATH=$intel
explains "a vendor's tree adds names, and changes none" 0 "0x1080010e 0x151 0x10e" skx \
	new.stalls,L1D:REPLACEMENT,UOPS_ISSUED:ANY "$configs"
explains "with a second MSR" 0 "0x1b7 0x10001" skx NEW.DEMAND.ANY '.events[].counters[] | .config, .extra'
explains "each core type has its file" 0 "0x11c4 0x7ec4" alderlake NEW.BOTH "$configs"
refuses "another CPU's names are not used" "no event called NEW" skl NEW.STALLS
refuses "the stepping counts, and a missing file is an error" "cascadelakex_core.json': No such" clx L1D:REPLACEMENT
explains "portable names never read it" 0 0xc0 clx instructions "$configs"
PMCSHIM_EVENTS_PATH=$intel/ADL
explains "without a mapfile, file names tell the core types" 0 "0x11c4 0x7ec4" alderlake NEW.BOTH "$configs"
PMCSHIM_EVENTS_PATH=$intel/SKX/skylakex_core.json
explains "a CPU newer than the tables keeps to the file's counters" 0 0x1080010e@pmc2 ix86arch NEW.STALLS "$places"
refuses "also if a counter is named" "cannot go on pmc0, only on pmc2" ix86arch NEW.STALLS:PMC0
explains "which may be one of them" 0 0x1080010e@pmc3 ix86arch NEW.STALLS:PMC3 "$places"
refuses "a hybrid CPU needs to know the core type" "which core type" alderlake NEW.STALLS

# perf's form: a regular expression, a directory, and a Unit for other PMUs and for core types.
perf=$tmp/pmu-events/arch/x86
mkdir -p "$perf/amdzen5" "$perf/alderlake"
printf '%s\n' 'AuthenticAMD-26-[[:xdigit:]]+,v1,amdzen5,core' 'GenuineIntel-6-(97|9A),v1,alderlake,core' \
	>"$perf/mapfile.csv"
cat >"$perf/amdzen5/cache.json" <<'EOF'
[{"EventName": "op_cache.hit", "EventCode": "0x28f", "UMask": "0x03"},
 {"EventName": "l3_lookup.all", "EventCode": "0x04", "UMask": "0xff", "Unit": "L3PMC"},
 {"MetricName": "ratio", "MetricExpr": "1"}]
EOF
cat >"$perf/alderlake/pipeline.json" <<'EOF'
[{"EventName": "NEW.BOTH", "EventCode": "0xc5", "UMask": "0x7e", "Unit": "cpu_atom"},
 {"EventName": "NEW.BOTH", "EventCode": "0xc5", "UMask": "0x11", "Unit": "cpu_core"}]
EOF
PMCSHIM_EVENTS_PATH=$tmp/pmu-events:$intel
explains "perf's tree, with AMD's 12-bit codes" 0 0x20000038f zen5 op_cache.hit "$configs"
refuses "events of other PMUs are left out" "no event called l3_lookup" zen5 l3_lookup.all
explains "the first entry of the path wins" 0 "0x11c5 0x7ec5" alderlake NEW.BOTH "$configs"

# entry MEMBERS: make the path a file with that one entry.
entry()
{
	PMCSHIM_EVENTS_PATH=$tmp/entry.json
	echo "[{$1}]" >"$PMCSHIM_EVENTS_PATH"
}

judged='.events[] | .counters[].config, .verdict'
mine='"EventName": "MY.MISS"'

entry "$mine"', "eventcode": "0xd1", "Umask": 1, "Cmask": "12", "inv": true, "Note": "mine"'
explains "keys in any case, under their other names" 0 "0xc8001d1 listed" skl MY.MISS "$judged"
entry '"EventName": "MY.OCR", "EventCode": "0xb7", "UMask": "0x01,0x02", "MSRIndex": "0x1A7", "MSRValue": "0x10001"'
explains "an offcore event has a mask for each MSR" 0 "0x2b7 listed" glm MY.OCR "$judged"
entry "$mine"', "EventCode": "0xd1", "UMask": "0x01", "Filter": "0x4"'
explains "a number under an unknown key flags the event" 0 "0x1d1 unlisted" skl MY.MISS "$judged"
entry "$mine"', "EventCode": "0xd1", "UMask": "0x01"}, {'"$mine"', "EventCode": "0xd1", "UMask": "0x02"'
explains "and so does a second entry for it" 0 "0x1d1 unlisted" skl MY.MISS "$judged"
entry "$mine"', "EventCode": "0x00", "UMask": "0x01"'
explains "on AMD, event 0 is an event" 0 "0x100 listed" zen1 MY.MISS "$judged"

while IFS='|' read -r members message; do
	entry "$members"
	refuses "a bad entry: $message" "entry.json.*$message" skl MY.MISS
done <<EOF
$mine, "UMask": "0x01"|MY.MISS has no EventCode
$mine, "EventCode": "", "UMask": "0x02"|has no EventCode; correct
$mine, "EventCode": "0xd1", "UMask": "0x01,0x02"|UMask of MY.MISS has 2 values
$mine, "EventCode": "0xd1", "UMaks": "0x01"|'UMaks' is no key, but is close to UMask
$mine, "EventCode": "0xd1", "UMask": "0x01", "umask": "0x02"|UMask is given twice
$mine, "EventCode": "0xd1", "UMask": "0x01", "UMask": "0x02"|duplicate
$mine, "EventCode": "24"|ambiguous: write "0x24", or 24 without
$mine, "EventCode": "0xd1", "UMask": [1]|UMask of MY.MISS is not a number
"EventName": "MY MISS", "EventCode": "0xd1"|cannot be typed
"EventCode": "0xd1"|no EventName
EOF

entry '"EventName": "L1D.REPLACEMENT", "EventCode": "0x51", "UMask": "0x01"'
explains "a file may repeat a built-in name" 0 "0x151 listed" skl L1D.REPLACEMENT "$judged"
entry '"EventName": "L1D.REPLACEMENT", "EventCode": "0xd1", "UMask": "0x08"'
explains "if it redefines one, that is flagged" 0 "0x8d1 unlisted true" skl L1D.REPLACEMENT \
	"$judged"', (.reason | test("redefines"))'
entry '"EventName": "FP_ARITH_INST_RETIRED.8_FLOPS", "EventCode": "0xc7", "UMask": "0x18"'
explains "a known slip in Intel's list stays corrected" 0 "0x60c7 listed" skx \
	FP_ARITH_INST_RETIRED.8_FLOPS "$judged"
entry '"EventName": "BR_INST_RETIRED.FAR_BRANCH", "EventCode": "0xc4"'
explains "a name keeps the second mask that perf's list lost" 0 "0x100000000c4 listed" ptl_cgc \
	BR_INST_RETIRED.FAR_BRANCH "$judged"
entry '"EventName": "BR_INST_RETIRED.NEW", "EventCode": "0xc4"'
explains "a new name that may have lost it is flagged" 0 "0xc4 unlisted" ptl_cgc \
	BR_INST_RETIRED.NEW "$judged"

PMCSHIM_EVENTS_PATH=$tmp/bad.json
echo '[{"EventName": "A.B", "EventCode": "0x100"}]' >"$tmp/bad.json"
refuses "a field out of range" "EventCode of A.B is not a number" skl A.B
echo '[{"EventName": ' >"$tmp/bad.json"
refuses "broken JSON" "not valid JSON at line 2" skl L1D:REPLACEMENT
PMCSHIM_EVENTS_PATH=$tmp/nowhere
refuses "a path that is not there" "nowhere': No such file" skl L1D:REPLACEMENT

# The kernel marks a program as secure when its real and effective IDs differ.
if [ "$(id -u)" = 0 ] && command -v setpriv >/dev/null; then
	run setpriv --ruid 65534 pmcread explain --cpu skl L1D:REPLACEMENT
	check_eq "a setuid program ignores the path" 0 "$status"
else
	skip "a setuid program ignores the path" "needs root"
fi
finish
