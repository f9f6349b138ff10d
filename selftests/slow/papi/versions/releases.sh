# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the tests of other PAPI versions share. Source ktap.sh first.
# shellcheck disable=SC2154 # ktap.sh sets $top.

libs=usr/lib/x86_64-linux-gnu
declare -A version=([bullseye]=6.0 [trixie]=7.1 [forky]=7.2 [conda-forge]=7.2) root

for release in "${!version[@]}"; do
	# Debian 12 has no micromamba, so it is the caller's to install.
	if [ "$release" = conda-forge ] && ! command -v micromamba >/dev/null; then
		skip "conda-forge's PAPI" "needs micromamba"
		continue
	fi
	root[$release]=$("$top/selftests/slow/papi/versions/get-release" "$release") || exit
done

# on ours|real RELEASE PROGRAM ARGUMENT...: run a program of that release on one of the libraries.
on()
{
	local ours=$build/papi theirs=${root[$2]}/$libs

	[ "$1" = ours ] || ours=
	case $2 in
	conda-forge)
		# Its programs have a DT_RPATH, which LD_LIBRARY_PATH cannot override.
		LD_PRELOAD=${ours:+$ours/libpapi.so.7.2} "${@:3}"
		;;
	bullseye)
		# Our library needs a C library as new as the one that it was built with.
		LD_LIBRARY_PATH=${ours:+$ours:}/$libs:$theirs "${@:3}"
		;;
	*)
		"$theirs/ld-linux-x86-64.so.2" --library-path "${ours:+$ours:}$theirs:$theirs/ceph" \
			"${@:3}"
		;;
	esac
}
