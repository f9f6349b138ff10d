# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # tools/rig/run sets the options and paths.
# What a finished guest left behind, turned into the rig's messages and exit status.

# The first lines of the kernel's reports. Complaints about time are the host's doing.
reports='WARNING|BUG[: ]|Oops|Kernel panic|general protection fault,|cut here|KASAN:|UBSAN:'
reports+='|NMI received for unknown|unchecked MSR access|hard LOCKUP|suspected memory leak'
reports+='|INFO: (trying to register|task .* blocked)|irq [0-9]+: nobody cared'
reports+='|^(<[0-4]>)(\[[ 0-9.]*\] )?[Ww]arning'
harmless='Speculative Return Stack Overflow: WARNING|(RETBleed|Spectre V2 ?|SRBDS|GDS): WARNING'

# For "git bisect run", to which the rig's usual 125 means that a commit cannot be tested.
BISECT_BAD=1 BISECT_STOP=255

# exit_failed STATUS: exit with 125, or with --bisect with STATUS.
exit_failed() {
	[ -z "$bisect" ] || exit "$1"
	exit 125
}

# die_as STATUS MESSAGE
die_as() {
	echo "rig: $2" >&2
	exit_failed "$1"
}

# The console has what a dying kernel said; the log has the quieter messages as well.
check_kernel_log() {
	local file first once

	{ echo "$harmless"; sed -n 's/^expect //p' "$work/report"; } >"$work/expected"
	for file in "$work/dmesg" "$work/console"; do
		grep -avEf "$work/expected" "$file" >"$work/unexpected" || [ $? = 1 ] ||
			die "rigctl expect was given a bad regular expression"
		while IFS= read -r once; do
			first=$(grep -anEm1 -e "$once" "$work/unexpected") || continue
			sed -i "${first%%:*}d" "$work/unexpected"
		done < <(sed -n 's/^expect-once //p' "$work/report")
		first=$(grep -anEm1 "$reports" "$work/unexpected") || continue
		tail -n "+${first%%:*}" "$work/unexpected" | sed -n '1,80s/^<[0-9]*>//;1,80p' >&2
		die_as "$BISECT_BAD" "the guest kernel logged a warning"
	done
}

conclude() {
	local why="the guest stopped before the command ended"

	touch "$work/console"
	if [ -n "$log" ]; then
		[ -s "$work/dmesg" ] || cp "$work/console" "$work/dmesg"
		cat "$work/dmesg" >"$log"
	fi
	! grep -q '^error ' "$work/report" ||
		die_as "$BISECT_STOP" "$(sed -n 's/^error //p' "$work/report")"
	check_kernel_log
	if [ "$status" = 124 ]; then
		echo "rig: stopped the guest after $timeout seconds" >&2
	elif ! status=$(grep '^status ' "$work/report"); then
		grep -hv "TCG doesn't support" "$work/qemu" "$work/console" | tail -n 30 >&2 || :
		[ -z "$multiboot" ] || why="the image stopped without writing its status to port 0xf4"
		# QEMU ends with 0 when the guest resets or powers off, so that is the kernel's doing.
		die_as $((qemu_status ? 125 : BISECT_BAD)) "$why"
	fi
	status=${status#status }
	[[ -z $bisect || $status -lt 128 ]] || status=$BISECT_BAD
	exit "$status"
}
