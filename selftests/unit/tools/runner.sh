#!/bin/bash
# SPDX-License-Identifier: MIT
# The test runner must count every way in which a test can go wrong as a failure.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

mkdir -p "$tmp"/selftests/{unit,guest} "$tmp/tools/rig"
cp -r "$top/selftests/run" "$top/selftests/lib" "$tmp/selftests"
echo 'test-support:' >"$tmp/Makefile"
echo 'boot one --cpu nehalem' >"$tmp/selftests/boots"
printf '%s\n' '# A comment' 'unit/case.sh b' 'unit/case.sh  c [*] d' >"$tmp/selftests/skips"

# tally NAME "PASSED FAILED SKIPPED STATUS" ARGUMENT...
tally()
{
	run "$tmp/selftests/run" "${@:3}"
	check_eq "$1" "$2" "$(tail -n 1 <<<"$out" | tr -d 'a-z,' | xargs) $status"
}

# unit NAME "PASSED FAILED SKIPPED STATUS" SCRIPT [OPTION...]
unit()
{
	echo "$3" >"$tmp/selftests/unit/case.sh"
	tally "$1" "$2" case "${@:4}"
}

unit "passes" "2 0 0 0" 'printf "1..2\nok 1 a\nok 2 b\n"'
unit "a failure" "1 1 0 1" 'printf "1..2\nok 1 a\nnot ok 2 b\n"'
unit "a skip is no pass" "1 0 1 0" 'printf "1..2\nok 1 a\nok 2 b # SKIP no PMU\n"'
check_match "a skip shows its reason" "skipped b: no PMU" "$out"
unit "a skip that matches a pattern" "1 0 1 0" 'printf "1..2\nok 1 a\nok 2 c [x y] d # SKIP no\n"'
unit "an unexpected skip" "1 1 0 1" 'printf "1..2\nok 1 a\nok 2 bb # SKIP no PMU\n"'
check_match "it names the line to add" $'no PMU.*selftests/skips: unit/case.sh bb\n' "$out"
unit "an unexpected skip of everything" "0 1 0 1" 'echo "1..0 # SKIP no PMU"; exit 4'
echo unit/case.sh >>"$tmp/selftests/skips"
unit "which, once listed, excuses no case" "1 1 0 1" 'printf "1..2\nok 1 a\nok 2 e # SKIP no\n"'
unit "nothing but skips" "0 0 1 1" 'echo "1..0 # SKIP no PMU"; exit 4'
unit "no plan" "1 1 0 1" 'echo ok 1 a'
unit "an empty plan" "0 1 0 1" 'echo 1..0'
unit "fewer tests than planned" "1 1 0 1" 'printf "1..2\nok 1 a\n"'
unit "a bad exit status" "1 1 0 1" 'printf "1..1\nok 1 a\n"; exit 3'
unit "a crash" "1 1 0 1" 'printf "1..1\nok 1 a\n"; kill -KILL $$'
unit "a timeout" "0 1 0 1" 'sleep 60' --timeout 1
unit "the helper's checks can fail" "0 5 0 1" '. selftests/lib/ktap.sh
	check a false; check_eq b 1 2; check_match c ^x y; check_range d 1 2 3
	check_range e 0 2 ""; finish'

# This stands in for the rig: it runs the batch, and then reports a kernel warning.
cat >"$tmp/tools/rig/run" <<'RIG'
#!/bin/sh
shift 3
"$@"
echo "WARNING: CPU: 0" >&2
exit 125
RIG
chmod +x "$tmp/tools/rig/run"
rm "$tmp/selftests/unit/case.sh"
run "$tmp/selftests/run"
check_match "a skip of a test that is gone" '^2 .*skips:2: there is no' "$status $err"
: >"$tmp/selftests/skips"
echo 'echo 1..1; echo ok 1 a' >"$tmp/selftests/guest/good.sh"
tally "a test missing from the table" "0 1 0 1"
tally "a kernel warning" "1 1 0 1" --boot one good
check_match "the warning is shown" "WARNING: CPU: 0" "$out"

# placed NAME "BOOT:TEST..." OPTION...
placed()
{
	run "$tmp/selftests/run" "${@:3}"
	check_eq "$1" "$2" \
		"$(sed -n 's|^ok  *\(.*\): guest/\(.\).*|\1:\2|p' <<<"$out" | sort | xargs)"
}

printf '#!/bin/sh\nshift\nexec "$@"\n' >"$tmp/tools/rig/run"
for name in a b c; do
	cp "$tmp/selftests/guest/good.sh" "$tmp/selftests/guest/$name.sh"
done
printf '%s\n' 'boot '{one,two,three,four} 'test guest/a.sh one two' \
	'test guest/b.sh three four' 'test guest/c.sh four' >"$tmp/selftests/boots"
placed "--cover starts no needless boot" "four:b four:c one:a" -b one --cover
placed "--omit" "one:a three:b" -b one --cover --omit c
placed "--once takes the emptier boot" "four:c one:a three:b two:a" -b one -b two -b three -b four \
	--once '*/b.sh'

printf '#!/bin/sh\nshift 3\nexec "$@"\n' >"$tmp/tools/rig/run"
echo 'echo 1..2; echo ok 1 a; echo "ok 2 b # SKIP too old"' >"$tmp/selftests/guest/a.sh"
echo '[5.10] guest/a.sh b' >"$tmp/selftests/skips"
tally "a skip for one kernel" "1 0 1 0" -b one --kernel 5.10
tally "is a failure on another" "1 1 0 1" -b one --kernel 6.1
finish
