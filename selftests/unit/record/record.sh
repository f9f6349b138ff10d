#!/bin/bash
# SPDX-License-Identifier: MIT
# record and report on the host, with the one event that needs no PMU. Stock perf is the judge.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

cd "$tmp" || exit
perf record -q -N -e cpu-clock:u -o probe.data true 2>/dev/null ||
	skip_all "perf_event does not sample on this host"
record=(pmcread record --backend perf -e task-clock:u)
loads=$workloads/even_loads

cp "$workloads/chase" .
run "${record[@]}" -g -- ./chase 1000000
check_eq "a recording ends well" 0 "$status"
check_match "it names the back end and the counts" 'perf back end.*0 filtered, 0 lost' "$err"
check_match "and a small file's size" 'samples, [1-9][0-9.]* kB, to perf.data' "$err"
check_eq "only its owner may read it" 600 "$(stat -c %a perf.data)"
check_match "the chasing function is first" '^chase ' "$(our_top perf.data)"
check_eq "perf agrees on the symbol and the samples" "$(perf_top perf.data)" "$(our_top perf.data)"
check_eq "perf has no complaint" "" "$(perf report --stdio 2>&1 >/dev/null)"
stack=';main;walk;chase'
check_eq "folded stacks agree with perf script" \
	"$(perf script -F ip,sym | awk -v RS= '$2 == "chase" && $4 == "walk" && $6 == "main"' | grep -c ' walk$')" \
	"$(pmcread report --folded | awk -v stack="$stack" '$1 ~ "^chase;.*" stack "$" { n += $2 } END { print n }')"
read -r address file line < <(ask perf.data '.rows[0] | "\(.instruction) \(.file) \(.line)"' -s instruction)
expected=$(addr2line -e chase "$address")
expected=${expected%% *}
check_eq "addr2line agrees on the source line" "${expected##*/}" "${file##*/}:$line"
for key in symbol line instruction object command pid tid cpu comm,dso,sym; do
	check_eq "the rows by $key hold every sample" true \
		"$(ask perf.data '([.rows[].samples] | add) == .samples' -s "$key")"
done
run pmcread report -s variable
check_match "a data key needs IBS" '^125 .*ibs_op' "$status $err"
run pmcread report -s symbol,nonsense
check_match "a bad key lists the good ones" '^125 .*nonsense.*cacheline' "$status $err"

perf record -q -N -e cpu-clock:u -e task-clock:u -g -o stock.data ./chase 1000000
check_eq "a file of perf's own, with two events" \
	"$(perf script -i stock.data -G -F event,ip,sym | grep -c 'cpu-clock.* chase$')" \
	"$(ask stock.data "$(samples_of chase)")"

# Overwritten in place, so the path and the inode are the same.
cat "$loads" >chase
for data in perf.data stock.data; do
	check_eq "$data: the cache has the old program" chase "$(ask "$data" .rows[0].symbol)"
done
rm -r "$PERF_BUILDID_DIR"
for data in perf.data stock.data; do
	run pmcread report -i "$data"
	check_match "$data: a changed program is named" 'chase: it has changed' "$err"
	check_eq "$data: and gives no symbols" null "$(ask "$data" .rows[0].symbol)"
done
mkdir -p "root$tmp" && cp "$workloads/chase" "root$tmp"
check_eq "--symfs finds the old one" chase "$(ask perf.data .rows[0].symbol --symfs root)"
objcopy -R .note.gnu.build-id "$workloads/chase" bare
echo 'task-clock:u # the timer' >event
pmcread record --backend perf -e @event -N -q -o bare.data ./bare 1000000
check_eq "a program without a build ID has symbols" chase "$(ask bare.data .rows[0].symbol)"
check_eq "in perf too" "$(perf_top bare.data)" "$(our_top bare.data)"
cat "$loads" >bare
check_eq "until it changes" null "$(ask bare.data .rows[0].symbol)"

"${record[@]}" -q -o lives.data "$workloads/short_lives" 30000000 "$workloads"
for place in child thread first second; do
	check_range "samples in the $place" 5 100000 "$(ask lives.data "$(samples_of "spin_in_$place")")"
done
"${record[@]}" -q -i -f -o lives.data "$workloads/short_lives" 30000000 "$workloads"
check_eq "--no-inherit keeps threads only" "false true" \
	"$(ask lives.data "\"\($(samples_of spin_in_child) > 0) \($(samples_of spin_in_thread) > 0)\"")"

"$loads" 100000000000 &
spinner=$!
at_exit kill "$spinner"
await grep -q even_loads "/proc/$spinner/comm"
"${record[@]}" -q -o killed.data -p "$spinner" &
recorder=$!
await has_samples killed.data
{ kill -9 "$recorder" && wait "$recorder"; } 2>/dev/null
check_eq "after kill -9 the file says so" "cut-short task-clock:u even_loads" \
	"$(ask killed.data '"\(.status) \(.event) \(.rows[0].command)"' -s command)"
check_eq "and perf reads the same samples" "$(ask killed.data .samples)" \
	"$(perf script -i killed.data -F event,ip | grep -c task-clock:u)"
"${record[@]}" -q -o stopped.data -p "$spinner" &
recorder=$!
await has_samples stopped.data
kill -TERM "$recorder" && wait "$recorder"
check_eq "SIGTERM ends a recording properly" "0 true" "$? $(ask stopped.data '.samples == .delivered')"
# 100 kB of samples take half a second, by when progress is due.
export tmp
export -f await larger_than
check_match "a terminal shows progress" 'recording: [0-9,]+ samples' \
	"$(TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' \
		"${record[@]}" -o shown.data -p "$spinner" \
		bash -c 'await larger_than 100000 shown.data' </dev/null)"
kill -STOP "$spinner"
at_exit kill -CONT "$spinner"

# shellcheck disable=SC2016 # The inner shell expands them.
run bash -c 'ulimit -f 4 && exec "$@"' - "${record[@]}" -c 50000 -o full.data \
	sh -c '"$0" 20000000; echo finished' "$loads"
check_match "a full disk is an error, and the command runs on" '^125 finished .*cannot write' \
	"$status $out $err"
check_range "the file holds what fitted" 20 100 "$(ask full.data .samples)"
check_eq "for perf too" "$(ask full.data .samples)" "$(perf script -i full.data -F ip | wc -l)"
run "${record[@]}" -o /dev/full touch ran
check_eq "no room at all stops the command from running" "125 no" "$status $([ -e ran ] || echo no)"

mkdir keep && cd keep || exit
echo one >a
"${record[@]}" -q -o a true 2>/dev/null
echo two >a
run "${record[@]}" -q -o a sh -c 'exit 7'
check_eq "the status is the command's" 7 "$status"
check_eq "earlier files are moved aside" "one two" "$(cat a.old) $(cat a.old.1)"
echo three >a
run "${record[@]}" -f -o a ./missing
check_eq "a command that is not found changes nothing" "127 three" "$status $(cat a)"
for options in "-e nonsense" "-c 1023" "-m 3" "-F 0" "-F99 -c100000" "-b" "--loads" "--jitter 5" "-o nowhere/a" "-o ."; do
	# shellcheck disable=SC2086 # Two words.
	run "${record[@]}" -f -o a $options true
	check_eq "nor does $options" "125 three a a.old a.old.1" "$status $(cat a) $(echo *)"
done
run "${record[@]}" -f -o a true
check_eq "--force replaces" "PERFILE2 a a.old a.old.1" "$(head -c 8 a) $(echo *)"
# As on NFS, and on a file system that has no hard links either.
for refused in renameat2 renameat2,link; do
	echo "$refused" >"$tmp/$refused"
	run strace -o /dev/null -e "inject=$refused:error=EINVAL" "${record[@]}" -o "$tmp/$refused" true
	check_eq "an earlier file is moved aside without $refused" "$refused PERFILE2" \
		"$(<"$tmp/$refused.old") $(head -c 8 "$tmp/$refused")"
done
run strace -o /dev/null -e inject=renameat2:error=EINVAL -e inject=link:error=EDQUOT \
	"${record[@]}" -o "$tmp/full" true
check_match "a link that fails for another cause names it" "cannot replace .*quota" "$err"
run pmcread report -i a -o a
check_eq "report does not write over its input" "125 PERFILE2" "$status $(head -c 8 a)"
"${record[@]}" -q -o b true 2>/dev/null
run pmcread report -i a -o b
check_match "nor over another recording" "^125 PERFILE2 .*is a recording" "$status $(head -c 8 b) $err"
echo task-clock:u >list
run pmcread record -f -e @list -o list true
check_eq "record does not replace its list of events" "125 task-clock:u" "$status $(<list)"
strace -y -e fsync -o trace "${record[@]}" -q -o synced true 2>/dev/null
check_match "a recording is synced, and its name" 'fsync.*/synced>\) += 0.*fsync.*/keep>\) += 0' "$(<trace)"
for input in a.old missing /dev/null; do
	run pmcread report -i "$input"
	check_match "$input is no recording" "^125 pmcread: .*$input" "$status $err"
done

# Recorded on the emulated Shanghai. The expected figures are those of `perf script`.
check_eq "format version 1 still opens" "ok dispatched-ops 65536 109 21 chase" \
	"$(ask "$top/selftests/data/version-1.data" \
		'"\(.status) \(.mode) \(.period) \(.samples) \(.memory.misses) \(.rows[0].command)"' \
		-s command --symfs /dev/null)"

name=$'a;"\e[2J,\xff b'
cp "$loads" "$name"
"${record[@]}" -q -o odd.data "./$name" 10000000
check_eq "odd names are text in JSON" $'a;"\e[2J,\\xff b' "$(ask odd.data .rows[0].command -s command)"
check_eq "and in CSV" "${name%%,*}" "$(pmcread report -i odd.data -s command --csv | python3 -c '
import csv, sys
sys.stdin.reconfigure(errors="replace")
print(next(csv.DictReader(sys.stdin))["command"].split(",")[0])')"
for form in "-s command,object" --folded; do
	# shellcheck disable=SC2086 # Several words.
	check_eq "and no escape comes out of $form" 0 "$(pmcread report -i odd.data $form | grep -c $'\e')"
done
finish
