# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # tools/rig/run sets the options and paths.
# The guest's initramfs: its init, the drivers that it needs, and the command to run.

# Copy the modules that reach the host's files, if they are not built in, each after its needs.
add_drivers() {
	local path name

	awk '$1 ~ /\/(virtio_pci|9pnet_virtio|9p)\.ko/ {
		sub(":", "")
		for (i = NF; i > 0; i--)
			if (!seen[$i]++)
				print $i
	}' "$linux/modules/modules.dep" | while read -r path; do
		name=${path##*/}
		case $name in
		*.xz) xz -dc ;;
		*.zst) zstd -dc ;;
		*) cat ;;
		esac <"$linux/modules/$path" >"$work/initramfs/${name%%.*}.ko"
		printf '/%s.ko\0' "${name%%.*}"
	done
}

# The job travels in the initramfs, as files of NUL-terminated strings that guest/init.c reads.
make_initramfs() {
	local root=$work/initramfs gid release options=("$load")

	mkdir "$root"
	cp "$top/build/rig/init" "$root"
	cp /etc/group "$root"
	if ! gid=$(grep '^pmcshim:' /etc/group | cut -d: -f3); then
		for ((gid = 900; ; gid++)); do
			grep -q ":$gid:" /etc/group || break
		done
		echo "pmcshim:x:$gid:" >>"$root/group"
	fi
	# shellcheck disable=SC2016 # for the guest's shell
	printf '#!/bin/sh\nexec /sbin/modprobe -d /run/rig "$@"\n' >"$root/modprobe"
	release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		"$linux/build/include/generated/utsrelease.h")

	[[ $cpu != none && -z $faults ]] || options+=(may-refuse)
	[ ! /dev/fd/4 -ef /dev/fd/5 ] || options+=(one-output)
	: >"$root/drivers"
	[ ! -e "$linux/modules/modules.dep" ] || add_drivers >"$root/drivers"
	printf '%s\0' "${command[@]}" >"$root/argv"
	printf '%s\0' "${options[@]}" >"$root/options"
	printf '%s\0' "$directory" "$module" >"$root/paths"
	printf '%s\0' "$gid" "$linux/modules" "/run/rig/lib/modules/$release" \
		"$top/build/rig/rigctl" >"$root/settings"
	env -0 -u MAKEFLAGS -u MAKELEVEL -u MFLAGS -u XDG_RUNTIME_DIR \
		PATH="/run/rig/bin:$top/build:$PATH:/usr/local/sbin:/usr/sbin:/sbin" \
		PWD="$directory" TMPDIR=/run/tmp PMCSHIM_KO="$module" PMCSHIM_RIG="$cpu" \
		PERF_BUILDID_DIR=/run/tmp/build-ids \
		PMCSHIM_RIG_MODULES="${module%/*}/rig" >"$root/envp"
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs.cpio"
}
