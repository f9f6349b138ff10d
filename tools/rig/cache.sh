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
			set -eE
			trap 'echo "status $? from: $BASH_COMMAND" >&2' ERR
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
