#!/bin/bash
# SPDX-License-Identifier: MIT
# What record keeps, so that names outlast a rebuild, a container and a JIT's map file.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"
# shellcheck source=selftests/lib/sampling.sh
. "$top/selftests/lib/sampling.sh"

cd "$tmp" || exit
perf record -q -N -e cpu-clock:u -o probe.data true 2>/dev/null ||
	skip_all "perf_event does not sample on this host"
record=(pmcread record -q -f --backend perf -e task-clock:u -c 250000)
cache=$PERF_BUILDID_DIR
all='JS:*countdown demo.js:1|__vdso_clock_gettime|compiled_ahead'

# The three places where the workload spends its time, as far as they have names.
found()
{
	ask perf.data '[.rows[].symbol | strings | select(test("countdown|ahead|vdso"))] | unique | join("|")'
}

# record_jit PROGRAM [ARGUMENT...]: and removes its map.
record_jit()
{
	run "${record[@]}" "$@"
	rm -f "/tmp/perf-$out.map"
}

build_id()
{
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

cp "$workloads/jit" .
run "${record[@]}" -g ./jit 40
perf report --stdio -q --children -g none -F overhead_children,sample,sym >perf.txt 2>/dev/null
rm "/tmp/perf-$out.map"
check_eq "a program, its generated code and the vDSO have names" "$all" "$(found)"
for symbol in countdown __vdso_clock_gettime compiled_ahead; do
	check_eq "perf has the same inclusive share and samples for $symbol" \
		"$(awk -v symbol=$symbol '$0 ~ symbol { print $1, $2 }' perf.txt)" \
		"$(rows perf.data "inclusive samples symbol" | awk -v symbol=$symbol '
			$0 ~ symbol { share += $1; n += $2 } END { printf "%.2f%% %d\n", 100 * share, n }')"
done
check_eq "the cache is private" "" "$(find "$cache" ! -type l -perm /077)"
check_match "perf lists the copy" "$(build_id jit) $tmp/jit" "$(perf --buildid-dir "$cache" buildid-cache -l)"
cat "$workloads/chase" >jit
check_eq "the names outlast a rebuild in place" "$all" "$(found)"
check_match "for perf too" compiled_ahead "$(perf --buildid-dir "$cache" report --stdio -g none 2>&1)"
cp "$workloads/jit" . && strip jit
check_eq "and stripping" "$all" "$(found)"
rm jit
cat "$workloads/chase" >"$cache/$tmp/jit/$(build_id "$workloads/jit")/elf"
check_eq "a copy with other contents is not used" "${all%|*}" "$(found)"
cp "$workloads/jit" .
record_jit ./jit 10 fork
rm jit
check_eq "the next recording replaces it; a child has its parent's generated code" "$all" "$(found)"

size=$(stat -c %s perf.data)
printf '\377' | dd of=perf.data bs=1 seek=$((size - 10)) conv=notrunc status=none
run pmcread report
check_match "damage in the recorded maps is an error" '^125 .*damaged in the JIT maps' "$status $err"
truncate -s -1 perf.data
check_eq "whose advice works" "${all#*|}" "$(found)"

# A debugger or a sanitizer maps debug files, which have their programs' build IDs and are larger.
strip -o jit "$workloads/jit" && objcopy --only-keep-debug "$workloads/jit" jit.debug
cat jit >>jit.debug
rm -rf "$cache" && record_jit ./jit 10 && copy=$(echo "$cache/$tmp"/jit/*/elf)
before=$(rows perf.data "instruction symbol" -s instruction)
pmcread record -q -o mapper.data -e page-faults:u /usr/bin/python3 -Sc \
	'import mmap; mmap.mmap(0, 0, prot=mmap.PROT_READ)[0]' <jit.debug
check "a debug file that is mapped does not replace its program's copy" cmp jit "$copy"
cp jit.debug "$copy"
check_eq "nor is one believed in that place" "$before" "$(rows perf.data "instruction symbol" -s instruction)"

objcopy -R .note.gnu.build-id "$workloads/jit" bare
record_jit ./bare 10
rm bare
check_eq "a program without a build ID is kept too" "$all" "$(found)"

cp "$workloads/jit" .
mkdir home
HOME=$tmp/home PERF_BUILDID_DIR='' record_jit -N ./jit 10
check_eq "-N keeps nothing" "" "$(ls -A home)"
echo 'int unused(void) { return 0; }' | cc -shared -nostdlib -xc -o unused.so -
HOME=$tmp/home PERF_BUILDID_DIR='' record_jit env LD_PRELOAD="$tmp/unused.so" ./jit 10
check_eq "by default the cache is perf's, and gets only files with samples" "$tmp/jit" \
	"$(HOME=$tmp/home perf buildid-cache -l | grep -o "$tmp/.*")"
PERF_BUILDID_DIR=/dev/null/cache record_jit ./jit 10
check_match "a cache that cannot be written is only a warning" '^0 .*cannot keep a copy.*Not a directory' \
	"$status $err"
check_eq "and the recording is whole" "$all" "$(found)"

# Programs of 4 MB each. With the C library, two of them fit in 12 MB.
head -c 4000000 /dev/zero >padding
for name in a b c; do
	objcopy -R .note.gnu.build-id --add-section .padding=padding "$workloads/jit" $name
done
mkdir -m 700 small && mkdir -p small/of/perf && cp padding small/of/perf/elf
for name in a b a c; do
	PERF_BUILDID_DIR=$tmp/small PMCSHIM_BUILDID_MB=12 record_jit ./$name 10
done
check_eq "at the limit the longest unused copy goes, and none of perf's" "a c elf" \
	"$(cd "small/$tmp" && echo *) $(ls small/of/perf)"
# The limit stays, since under a lower one a chance sample in a library would have to make room.
cat padding padding padding >>b
PERF_BUILDID_DIR=$tmp/small PMCSHIM_BUILDID_MB=12 record_jit ./b 10
check_match "a file above the limit is not kept, and removes nothing" '/b in .*PMCSHIM_BUILDID_MB.* a c$' \
	"$err $(cd "small/$tmp" && echo *)"
PMCSHIM_BUILDID_MB=lots run "${record[@]}" touch ran
check_match "the limit must be a number" '^125 no .*PMCSHIM_BUILDID_MB' "$status $([ -e ran ] || echo no) $err"

if ! unshare -rmpf true 2>/dev/null; then
	skip containers "this user cannot make namespaces"
	finish
fi

# A container whose files exist nowhere else, with a stripped program and its debug package.
# It prepares its root with the commands in $1, enters it by $2, and runs the rest.
id=$(build_id jit)
objcopy --only-keep-debug jit jit.debug && strip -o stripped jit
mkdir box
cat >container <<-EOF
	set -e
	mount -t tmpfs none box && cd box
	mkdir -p app tmp old usr/lib/debug/.build-id/${id:0:2}
	cp ../stripped app/jit && cp ../jit.debug usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug
	cp -L --parents $(ldd jit | grep -o '/[^ ]*' | xargs) .
	eval "\$1"
	[ "\$2" = chroot ] || pivot_root . old
	[ "\$2" = chroot ] && exec chroot . "\${@:3}" || exec "\${@:3}"
EOF
contain=(unshare -rmpf --kill-child bash container)

for entry in pivot_root chroot; do
	rm -rf "$cache" started
	"${contain[@]}" : $entry /app/jit 100000 >started &
	await test -s started
	"${record[@]}" -p "$(pgrep -P $!)" sleep 0.2
	{ kill -9 $! && wait $!; } 2>/dev/null
	check_eq "$entry: a running container has names after it has ended" "$all" "$(found)"
done
rm -rf "$cache"
"${record[@]}" "${contain[@]}" 'mv tmp real && ln -s /real tmp' pivot_root /app/jit 200 >/dev/null
check_eq "so has one that the command starts; its links stay inside it" "$all" "$(found)"
check_eq "without a warning" "" "$(ask perf.data '.warnings[] | select(test("jit|map"))')"

check_eq "none of its files goes by its build ID alone" "" "$(find "$cache" -name "${id:2}")"
perf --buildid-dir "$cache" buildid-cache -a "$cache/.foreign/$id"-*/elf
check_match "until the user hands it to perf" "$id" "$(perf --buildid-dir "$cache" buildid-cache -l)"

# As Docker lays it out: the program is in an image's layer, and the root is an overlay.
cat >overlay <<-'EOF'
	set -e
	mkdir -p ../layers && mount -t tmpfs none ../layers
	mkdir ../layers/{image,upper,work} && cp -a . ../layers/image
	cd ../layers && mount -t overlay -o lowerdir=image,upperdir=upper,workdir=work overlay ../box
	cd ../box
EOF
rm -rf "$cache" started
"${contain[@]}" '. ../overlay' pivot_root /app/jit 100000 >started &
await test -s started
"${record[@]}" -p "$(pgrep -P $!)" sleep 0.2
{ kill -9 $! && wait $!; } 2>/dev/null
check_eq "a container on overlayfs has names after it has ended" "$all" "$(found)"

# A larger file with the build ID of our program, but with another name for its function.
objcopy --redefine-sym compiled_ahead=posing_ahead --add-section .padding=padding jit posing
rm -rf "$cache"
cp jit ours && record_jit ./ours 10 && strip ours && mv perf.data ours.data

# keeps_to_itself WHAT: perf.data has just been recorded from such a file.
keeps_to_itself()
{
	check_match "$1 has its own names" posing_ahead "$(found)"
	check_eq "and lends them to no other program, in perf either" "compiled_ahead compiled_ahead" \
		"$(rows ours.data symbol | grep ahead) $(perf --buildid-dir "$cache" script -i ours.data \
			-F ip,sym | grep -om1 '[a-z]*_ahead')"
}

"${record[@]}" "${contain[@]}" 'cp ../posing app/jit' pivot_root /app/jit 200 >/dev/null
keeps_to_itself "a container's file with a borrowed build ID"
cp posing writable && chmod 777 writable && record_jit ./writable 10 && rm writable
keeps_to_itself "a file that anyone may write to"

# refused WHAT PREPARATION MESSAGE
refused()
{
	JIT_KEEPS_MAP=1 "${record[@]}" "${contain[@]}" "$2" pivot_root /app/jit 150 >/dev/null
	check_match "$1 is refused" "^no symbols for /tmp/perf-[0-9]+.map: $3" "$(ask perf.data '.warnings[]' | grep map)"
	check_eq "and not copied" 0 "$(grep -c planted perf.data)"
}

echo '0 7fffffffffff planted' >secret
refused "a map that is a link" "ln -s $tmp/secret tmp/perf-1.map" "it is a link"
refused "an earlier process's map" 'cp ../secret tmp/perf-1.map && touch -d "1 hour ago" tmp/perf-1.map' \
	"it is older than the process"

# shellcheck disable=SC2016 # The inner shell expands them.
run unshare -rm sh -c 'mount -t tmpfs -o size=4M none box && PERF_BUILDID_DIR=box "$@" && find box -size +3000k' \
	- env JIT_KEEPS_MAP=1 "${record[@]}" ./a 10
check_match "the copies do not fill a disk" '^0 [0-9]+ .*the disk is nearly full' "$status $out $err"

if [ "$(id -u)" != 0 ]; then
	skip "other users' files" "needs root"
	finish
fi
cp posing users && chown 12345 users && record_jit ./users 10 && rm users
keeps_to_itself "another user's file"
objcopy -R .note.gnu.build-id jit users && chown 12345 users && SUDO_UID=12345 record_jit ./users 10
check "but that of sudo's caller is trusted" test -d "$cache/$tmp/users"
contain=(unshare -mpf bash container)
refused "another user's map" 'cp ../secret tmp/perf-1.map && chown 12345 tmp/perf-1.map' \
	"it belongs to another user"
chmod 755 .
"${record[@]}" setpriv --reuid 12345 ./jit 200 >pid
rm "/tmp/perf-$(<pid).map"
check_eq "but root reads the map of the process's own user" "$all" "$(found)"
chmod 600 secret && touch secret
# shellcheck disable=SC2016 # The inner shell expands it.
JIT_KEEPS_MAP=1 "${record[@]}" unshare -m sh -c 'cd /tmp && touch perf-$$.map &&
	mount --bind "$OLDPWD/secret" perf-$$.map && exec setpriv --reuid 12345 "$OLDPWD/jit" 200' >pid
rm "/tmp/perf-$(<pid).map"
check_match "and no file of root's that is mounted in its place" '^0 .*belongs to another user' \
	"$(grep -c planted perf.data) $(ask perf.data '.warnings[]' | grep map)"
mkdir theirs && chown 12345 theirs
PERF_BUILDID_DIR=$tmp/theirs record_jit ./jit 10
check_match "root writes to no other user's cache" 'belongs to another user.*:$' "$err:$(ls -A theirs)"
finish
