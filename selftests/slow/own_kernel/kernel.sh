# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # The test sets $top and $tmp.
# A small kernel from Debian's source, made as Documentation/own-kernel.md says. It stays in the
# rig's cache, so only the first run builds all of it.

# shellcheck source=tools/rig/cache.sh
. "$top/tools/rig/cache.sh"

unset CC CFLAGS CPPFLAGS LDFLAGS MAKEFLAGS KBUILD_OUTPUT
export KBUILD_BUILD_USER=pmcshim KBUILD_BUILD_HOST=rig

# git on perf's x86 code alone, which is all that the test changes.
events_git()
{
	GIT_CONFIG_GLOBAL=/dev/null git -C "$source/arch/x86/events" -c user.name=test \
		-c user.email=test@example.org "$@"
}

unpack_source()
{
	source=$PWD/source
	"$top/tools/linux-source" tree "$source"
	events_git init -q
	events_git add .
	events_git commit -qm "Debian's source"
	events_git tag pristine
}

kernel_make()
{
	make -s -j"${JOBS:-1}" -C "$source" O="$tree" "$@"
}

# configure [FRAGMENT...]: tinyconfig, the rig's fragment, ours, and then these.
configure()
{
	kernel_make tinyconfig &&
		(cd "$source" && scripts/kconfig/merge_config.sh -O "$tree" "$tree/.config" \
			"$top/tools/rig/kernels/rig.config" "$top/selftests/slow/own_kernel/small.config" "$@")
}

# Set $source and $tree, keep other runs out of them, and end a bisection that was interrupted.
open_kernel()
{
	local directory

	directory=$(cached linux-small-6.12 unpack_source) || exit
	source=$directory/source tree=$directory/build
	exec 8>"$directory/in-use"
	flock 8
	events_git bisect reset >/dev/null
}
