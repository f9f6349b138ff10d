#!/bin/bash
# SPDX-License-Identifier: MIT
# The packages of "make deb" are installed by dpkg in a guest. The guest writes to an overlay in
# its own memory, so the host does not change.
# shellcheck source=selftests/lib/install.sh
. "$(dirname "$0")/../lib/install.sh"

# Compiling would take the guest an hour. So DKMS builds the package's source here, in a private
# tree, and the guest's DKMS is told to copy that module in place of running make.
build_with_dkms()
{
	local private=$stage/dkms source release

	dpkg-deb -x dkms_*.deb "$private"
	dpkg-deb -x pmcshim-dkms_*.deb "$private"
	sed -i "s|/etc/dkms|$private&|g" "$private/usr/sbin/dkms"
	printf '%s\n' "mok_signing_key=$private/key" "mok_certificate=$private/certificate" \
		>"$private/etc/dkms/framework.conf"
	source=$(basename "$private"/usr/src/pmcshim-*)
	release=$(sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' headers/include/generated/utsrelease.h)
	"$private/usr/sbin/dkms" build "${source/-//}" -k "$release" \
		--dkmstree "$private/var/lib/dkms" --sourcetree "$private/usr/src" \
		--kernelsourcedir "$(readlink -f headers)" | sed 's/^/# /'
	cp "$private"/var/lib/dkms/pmcshim/*/"$release"/*/module/pmcshim.ko built.ko
	rm -rf "$private"
	printf '%s\n' "MAKE[0]=\"cp $stage/built.ko pmcshim.ko\"" CLEAN=true >override.conf
}

prepare()
{
	# shellcheck source=tools/apt.sh
	. "$top/tools/apt.sh"
	cp "$top"/build/deb/*.deb .
	private_apt "$stage/apt"
	apt-get "${apt[@]}" download dkms lsb-release
	unpack udev udev
	rm -rf apt
	# dpkg learns what the host has installed, but not its file lists and triggers, which
	# take minutes to go through in a guest.
	mkdir -p dpkg/{info,updates,triggers}
	cp /var/lib/dpkg/status dpkg
	echo 1 >dpkg/info/format
	dpkg-query -W -f 'dpkg/info/${binary:Package}.list\n' | xargs touch
	tar -cf dpkg.tar -C dpkg .
	ln -s "$("$top/tools/rig/kernel" 6.1)/build" headers
	build_with_dkms
}

# Makes $root a writable copy of the host's tree, with the running kernel's headers.
make_root()
{
	local dir modules

	root=/run/overlay/root modules=$root/lib/modules/$(uname -r)
	/run/rig/bin/modprobe overlay && mkdir -p /run/overlay && mount -t tmpfs tmpfs /run/overlay &&
		mkdir /run/overlay/{upper,work,root} &&
		mount -t overlay -o lowerdir=/,upperdir=/run/overlay/upper,workdir=/run/overlay/work \
			overlay "$root" || return
	for dir in /proc /sys /dev "$INSTALL_CHECKOUT"; do
		mount --bind "$dir" "$root$dir" || return
	done
	# Only the guest's kernel is installed, whatever the host has.
	for dir in /boot /lib/modules /run /var/lib/dpkg; do
		mkdir -p "$root$dir" && mount -t tmpfs tmpfs "$root$dir" || return
	done
	tar -xf dpkg.tar -C "$root/var/lib/dpkg" || return
	install -D -m 644 override.conf "$root/etc/dkms/pmcshim.conf" || return
	mkdir -p "$modules" "$root$TMPDIR" && ln -s "$(readlink headers)" "$modules/build" &&
		touch "$root/boot/vmlinuz-$(uname -r)" "$modules"/modules.{order,builtin}
}

inside()
{
	chroot "$root" env -C "$PWD" "$@"
}

pmcread()
{
	inside pmcread "$@"
}

example()
{
	inside /run/count
}

as_user()
{
	inside setpriv --reuid nobody --regid nogroup "$1" pmcread --backend module -e instructions true
}

verify()
{
	local packages=(pmcshim-dkms pmcshim-tools libpmcshim0 libpmcshim-papi libpmcshim-dev)

	check "an overlay of the host" make_root
	[ -e "$root/boot/vmlinuz-$(uname -r)" ] || finish
	check "dpkg installs the packages" inside dpkg -i ./*.deb
	check_match "DKMS has installed the module" "$(uname -r).*: installed" "$(inside dkms status)"
	check "modprobe" inside modprobe pmcshim
	# shellcheck disable=SC2016 # for the inner shell
	check "the example builds" inside sh -c \
		'cc -O2 -o /run/count count.c $(pkg-config --cflags --libs pmcshim)'
	works example

	chown root:root /dev/pmcshim
	check "udev reads the rule" inside udev/bin/udevadm test /sys/class/misc/pmcshim
	check_eq "it gives the device to the group" "660 pmcshim" \
		"$(inside stat -c '%a %G' /dev/pmcshim)"
	check "a member of the group counts" as_user --groups=pmcshim
	run as_user --clear-groups
	check_match "another user is told about the group" "^125 .*group" "$status $err"

	check "rmmod" rmmod pmcshim
	check "dpkg removes the packages" inside dpkg --purge "${packages[@]}"
	check_eq "no module or source is left" "" \
		"$(inside find /lib/modules /usr/src /var/lib/dkms -name 'pmcshim*')"
}

main --kernel 6.1 --cpu skylake --memory 3072
