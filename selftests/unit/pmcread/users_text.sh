#!/bin/bash
# SPDX-License-Identifier: MIT
# Users' text comes back from Python's parsers as it went in, and never acts on a terminal.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

cd "$tmp" || exit
export PMCSHIM_BACKEND=perf PMCSHIM_EVENTS=page-faults:u
pmcread stat -o /dev/null true || skip_all "perf_event does not count on this host"

# A formula, CSV's and JSON's own characters, C0 and C1 controls, a direction override, a bad byte.
odd=$'=one,"two"\\\r\n\t\e[2J\x7f\xc2\x9b\xe2\x80\xae caf\xc3\xa9 \xff'
# The kernel keeps 15 bytes of a command's name.
short=$'@one,"\e[m\n\xff'

# stays NAME FORMAT TEXT COMMAND...
stays()
{
	check "$1, as $2" python3 "$top/selftests/lib/users_text.py" "${@:2}"
}

# in_all_formats NAME TEXT SUBCOMMAND ARGUMENT...
in_all_formats()
{
	stays "$1" table "$2" pmcread "${@:3}"
	stays "$1" json "$2" pmcread "$3" --json "${@:4}"
	stays "$1" csv "$2" pmcread "$3" --csv "${@:4}"
}

stays "stat's command" table "$odd" pmcread stat true "$odd"
stays "stat's command" json "$odd" pmcread stat --json -o - true "$odd"
stays "a command that is not there" table "$odd" pmcread stat "./$odd"
stays "an event that is refused" table $'one\e[2J' pmcread explain --cpu skylake -e $'one\e[2J'

# Without a PMU, these print users' text only in messages. guest/pmcread/quirks.sh has the rest.
stays "info's operand" table "$odd" pmcread info "$odd"
stays "monitor's count" table "$odd" pmcread monitor -n "$odd"
stays "regs' CPUs" table "$short" pmcread regs -C "$short"
stays "doctor's file" table "$odd" pmcread doctor --report "$odd/file"
stays "quirks' experiment" table "$odd" pmcread quirks -x "$odd"

event=$'-one,"two"\\'
in_all_formats "stat's event" "$event" stat -o - -e "page-faults/name='$event'/" true
# shellcheck disable=SC2016 # For the inner shell.
stays "stat -x's event" csv "$event" \
	sh -c 'pmcread stat -x, -e "$0" true 2>&1' "page-faults/name='$event'/"
stays "explain's event" json "$event" pmcread explain --json --cpu skylake -e "cycles/name='$event'/"

mkdir events
python3 -c 'import json; print(json.dumps([{"EventName": "MINE", "EventCode": "0xc4", "UMask": "0",
	"BriefDescription": "=one,\"two\"\u001b[2J\u009b"}]))' >events/mine.json
PMCSHIM_EVENTS_PATH=$tmp/events/mine.json in_all_formats "list's description" \
	$'=one,"two"\e[2J\xc2\x9b' list --cpu skylake MINE

objcopy --redefine-sym chase="$odd" "$workloads/chase" "$short"
stays "record's file" table "$odd" pmcread record -f -e task-clock:u -g -o "$odd" "./$short" 300000
in_all_formats "report's symbol" "$odd" report -i "$odd"
in_all_formats "report's command" "$short" report -i "$odd" -s command
stays "report's object" json "$PWD/$short" pmcread report --json -i "$odd"
stays "report's object" csv "$PWD/$short" pmcread report --csv -i "$odd"
stays "folded stacks" table "$odd" pmcread report --folded -i "$odd"
stays "a file that is missing" table "$short" pmcread report -i "$odd" --symfs nowhere

for format in table csv json; do
	export PMCSHIM_FORMAT=$format
	PMCSHIM_REPORT=/dev/stdout stays "a region" $format "$odd" "$workloads/reporter" "$odd"
	stays "a region on stderr" table "$odd" "$workloads/reporter" "$odd"
	PMCSHIM_REPORT=$tmp/$short/file stays "a report that cannot be written" table "$odd" \
		"$workloads/reporter" "$odd"
done
PMCSHIM_REPORT=regions.json "$workloads/reporter" "$odd"
in_all_formats "a merged region" "$odd" report regions.json
finish
