# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The rig's cache, which lies outside the checkout and is shared by every checkout of a user.

cache=${PMCSHIM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmcshim}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd -P)

die() {
	echo "rig: $*" >&2
	exit 125
}

# cached NAME FUNCTION: print the directory NAME of the cache, having FUNCTION fill it first if it
# is incomplete. FUNCTION runs in that directory under a lock, with its output in NAME.log.
cached() {
	local dir=$cache/$1 status

	if [ ! -e "$dir/.complete" ]; then
		set +e
		(
			set -e
			flock 9
			[ ! -e "$dir/.complete" ] || exit 0
			[ ! -t 2 ] || echo "rig: preparing $dir (once)" >&2
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir"
			"$2" >"$dir.log" 2>&1 </dev/null
			touch "$dir/.complete"
		) 9>"$dir.lock"
		status=$?
		set -e
		if [ "$status" -ne 0 ]; then
			tail -n 20 "$dir.log" >&2
			die "cannot prepare $1: see $dir.log; tools/setup installs missing tools"
		fi
	fi
	echo "$dir"
}

# Make ./vmlinux from ./bzImage.
# The boot protocol's header locates the compressed payload, which ends with four bytes of size.
extract_vmlinux() {
	local sectors offset length

	sectors=$(od -An -tu1 -j 497 -N 1 bzImage)
	read -r offset length < <(od -An -tu4 -j 584 -N 8 bzImage)
	dd if=bzImage of=payload iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	xz -dc <payload >vmlinux 2>/dev/null || zstd -dc <payload >vmlinux
	rm payload
}
