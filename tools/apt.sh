# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Download and unpack Debian packages without installing them, and without root.

# private_apt DIR [OPTION...]: fetch package lists into DIR, leaving the system's alone, and set
# $apt to the options that select them.
private_apt()
{
	apt_dir=$1
	mkdir -p "$apt_dir"/{lists/partial,cache/archives/partial,debs}
	apt=(-qq -o "Dir::State::Lists=$apt_dir/lists" -o "Dir::Cache=$apt_dir/cache"
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1 "${@:2}")
	# A source that cannot be reached matters only if a download then fails.
	apt-get "${apt[@]}" update || true
}

# unpack DIR PACKAGE...: after private_apt.
unpack()
{
	local deb

	mkdir -p "$1"
	(cd "$apt_dir/debs" && apt-get "${apt[@]}" download "${@:2}")
	for deb in "$apt_dir"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
		rm "$deb"
	done
}
