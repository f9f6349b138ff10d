#!/bin/bash
# SPDX-License-Identifier: MIT
# record --heap on the host. Page faults have data addresses, and their number is known: each block
# here is fresh from mmap(), and the program writes to a number of its pages that no other has.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

cd "$tmp" || exit
perf record -q -N -e page-faults:u -o probe.data true 2>/dev/null ||
	skip_all "perf_event does not sample on this host"
record=(pmcread record -q -f --heap -e page-faults:u)
source=$top/selftests/workloads/heap_blocks.c

# line_of WORD: the place that the workload marks so.
line_of()
{
	echo "heap_blocks.c:$(grep -n "/\* $1 \*/" "$source" | cut -d: -f1)"
}

# faults_of NAME
faults_of()
{
	awk -v name="$1" '$1 == name { n += $2 } END { print n + 0 }' rows.txt
}

run "${record[@]}" "$workloads/heap_blocks"
check_eq "the program runs as it does alone" "0 " "$status $err"
rows perf.data "variable samples" -s variable >rows.txt
for block in first:11 reused:12 calloc:13 realloc:14 aligned:15 thread:16 inherited:17 child:18; do
	check_eq "the block '${block%:*}' has its faults" "${block#*:}" \
		"$(faults_of "$(line_of "${block%:*}")")"
done
check_eq "a wrapper's blocks are one variable" $((19 + 20)) "$(faults_of "$(line_of wrapper)")"
rows perf.data "caller samples" -s allocation >rows.txt
check_eq "which --sort allocation tells apart" "19 20" \
	"$(faults_of "$(line_of one)") $(faults_of "$(line_of another)")"
check_range "blocks that no sample met are not kept" 1 200000 "$(stat -c %s perf.data)"
check_eq "perf reads the file" "$(ask perf.data .samples)" "$(perf script -F ip 2>&1 | wc -l)"

strip -g -o stripped "$workloads/heap_blocks"
"${record[@]}" sh -c 'exec ./stripped'
check_match "without lines, a block is named by its function" 'in_thread\+0x[0-9a-f]+ 16' \
	"$(rows perf.data "variable samples" -s variable)"

cat >vector.cpp <<'END'
#include <vector>
int main(int argc, char **)
{
	std::vector<char> bytes;
	bytes.reserve(1 << 20);
	for (int i = 1; i <= 21; i++)
		*(volatile char *)(bytes.data() + i * 4096) = argc;
}
END
for level in -O0 -O2; do
	c++ -g $level -o vector vector.cpp && "${record[@]}" ./vector
	rows perf.data "variable samples" -s variable >rows.txt
	check_eq "a vector is named by the program's line, at $level" 21 "$(faults_of vector.cpp:5)"
done

run "${record[@]}" "$workloads/loop"
check_match "a static program draws a warning" '^0 .*saw no block' "$status $err"
run "${record[@]}" sh -c "./vector; $workloads/loop; env -i ./vector"
check_match "also beside one that gives names, as does one without our environment" \
	'^0 [^(]*from loop .pid [0-9]+.: [^(]*static[^(]*from vector .pid [0-9]+.: [^(]*environment[^(]*$' \
	"$status $err"
check_match "and the report repeats that" 'did not reach every process' "$(pmcread report 2>&1)"
run pmcread record --heap -e task-clock:u true
check_match "an event without addresses is refused" '^125 .*data address' "$status $err"
run "${record[@]}" -p $$
check_match "and a running process" '^125 .*from its start' "$status $err"

cat >twice.c <<'END'
#include <stdlib.h>
int main(int argc, char **argv)
{
	char *bytes = malloc(1 << 22);
	for (int i = 2; i <= 23; i++)
		*(volatile char *)(bytes + i * 4096) = 1;
	while (argc--)
		free(bytes);
}
END
for sanitizer in leak address; do
	cc -g -fsanitize=$sanitizer -o twice twice.c && run "${record[@]}" ./twice
	rows perf.data "variable samples" -s variable >rows.txt
	check_eq "a program with the $sanitizer sanitizer runs, and has names" "0 22" \
		"$status $(faults_of twice.c:4)"
done
run "${record[@]}" ./twice again
check_match "which finds its faults as before" 'double-free.*previously allocated.*twice.c:4' "$err"

# The log's name ends in its id, and its first byte is its lock.
# shellcheck disable=SC2016 # Perl expands it.
run "${record[@]}" perl -e 'shmwrite($ENV{PMCREAD_HEAP_LOG} % 2**32, "\1", 0, 1); exec "./vector"'
check_match "a lock whose holder has died costs names, with a warning, and no hang" '^0 .*missed some' \
	"$status $err"
# shellcheck disable=SC2016 # The inner shell expands them.
run "${record[@]}" bash -c 'grep -c SYSV /proc/self/maps
	PMCREAD_HEAP_LOG=$(perl -e "print $PMCREAD_HEAP_LOG ^ 1 << 40") grep -c SYSV /proc/self/maps'
check_eq "a process takes no other segment with the log's id" "1 0" "${out//$'\n'/ }"

mkdir "a b" && cp "$build/pmcread" "a b"
run "a b/pmcread" "${record[@]:1}" true
check_match "a missing library is named" '^125 .*libpmcread-heap.so.*install' "$status $err"

if ! unshare -rmpf true 2>/dev/null; then
	skip "pid namespaces, and paths that LD_PRELOAD cannot hold" "this user cannot make namespaces"
	finish
fi
run "${record[@]}" unshare -rpf ./vector
check_match "blocks under another pid draw a warning" '^0 .*from vector .pid [0-9]+.: it is in another pid namespace' \
	"$status $err"
run "${record[@]}" unshare -ripf ./vector
check_match "in another IPC namespace too" 'from vector .pid [0-9]+.: it is in another pid' "$err"

run "${record[@]}" sh -c "./vector; unshare -ri $workloads/heap_blocks"
rows perf.data "variable samples" -s variable >rows.txt
check_eq "blocks have names on both sides of an IPC namespace, and after a fork there" "0  21 11 18" \
	"$status $err $(faults_of vector.cpp:5) $(faults_of "$(line_of first)") $(faults_of "$(line_of child)")"
run "${record[@]}" unshare -ri ls /proc/self/fd
check_eq "which leaves the program no descriptor" "$(unshare -ri ls /proc/self/fd)" "$out"
# shellcheck disable=SC2016 # The inner shell expands it.
run "${record[@]}" unshare -ri bash -c 'grep -c memfd:pmcread /proc/self/maps
	PMCREAD_HEAP_LOG=$(perl -e "print $PMCREAD_HEAP_LOG ^ 1 << 40") grep -c memfd:pmcread /proc/self/maps'
check_eq "nor does it take a log of another name there" "1 0" "${out//$'\n'/ }"
run "${record[@]}" sh -c './vector; unshare -rin ./vector'
check_match "a process that neither log can reach is named" \
	'^0 [^(]*from vector .pid [0-9]+.: [^(]*another network namespace[^(]*$' "$status $err"

# in_new_root MODE COMMAND: where /run has that mode, and / belongs to this user whoever that is.
in_new_root()
{
	# shellcheck disable=SC2016 # The inner shell expands them.
	run env -u XDG_RUNTIME_DIR HOME=/run unshare -rm bash -c 'mount -t tmpfs -o mode=755 none root &&
		mkdir -p root/{usr,proc,sys,dev,"$PWD"} && mkdir -m "$0" root/run &&
		cp -P /{bin,lib,lib64} root && for d in /usr /proc /sys /dev "$PWD"; do
			mount --rbind "$d" "root$d"; done && exec chroot root env -C "$PWD" sh -c "$1"' "$@"
}

mkdir root && cp "$build/libpmcread-heap.so" "a b"
in_new_root 755 "'a b/pmcread' ${record[*]:1} sh -c './vector; echo \$LD_PRELOAD' >name &&
	cat name && readlink \$(cat name)"
check_match "a library with a space in its path gets a link that outlasts the recorder" \
	"^0 /run/[^ ]*.$tmp/a b/libpmcread-heap.so\$" "$status $out"
rows perf.data "variable samples" -s variable >rows.txt
check_eq "and works" 21 "$(faults_of vector.cpp:5)"
in_new_root 1777 "'a b/pmcread' ${record[*]:1} true"
check_match "but none where another user could make one" '^125 .*no space.*XDG_RUNTIME_DIR' "$status $err"
finish
