# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Downloads and slow builds, kept outside the checkout and shared between checkouts.

cache=${PMCSHIM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pmcshim}

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# cached NAME FUNCTION: print the cache's directory NAME. The first time, FUNCTION fills it; it
# runs in that directory, with a scratch directory in $work, and its output goes to stderr.
cached()
{
	local dir=$cache/$1 work=$cache/$1.work

	if [ ! -e "$dir/.complete" ]; then
		mkdir -p "$cache"
		(
			set -e
			flock 9
			[ ! -e "$dir/.complete" ] || exit 0
			rm -rf "$dir" "$work"
			mkdir -p "$dir" "$work"
			trap 'rm -rf "$work"' EXIT
			cd "$dir"
			"$2"
			touch "$dir/.complete"
		) 9>"$dir.lock" >&2
	fi
	echo "$dir"
}

# private_apt [OPTION...]: set $apt to options for fresh package lists of our own, in $work.
# This needs no root and leaves the system's lists alone.
private_apt()
{
	mkdir -p "$work/apt/lists/partial" "$work/apt/cache/archives/partial"
	apt=(-qq -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt/cache"
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 "$@")
	# A source that cannot be reached matters only if the download then fails.
	apt-get "${apt[@]}" update >"$work/apt/log" 2>&1 || true
}

# unpack DIR PACKAGE...: download packages and unpack them in DIR, without installing them.
unpack()
{
	local into=$1 deb

	shift
	mkdir -p "$into" "$work/debs"
	(cd "$work/debs" && apt-get "${apt[@]}" download "$@") ||
		die "cannot download $*. apt-get update said: $(cat "$work/apt/log")"
	for deb in "$work"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$into"
		rm "$deb"
	done
}
