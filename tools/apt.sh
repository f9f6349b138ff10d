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

# release_apt DIR SUITE...: private_apt for another Debian release, as if nothing were installed.
# The lists come from the machine's own mirrors, or from PMCSHIM_MIRROR, and apt checks their
# signatures. Security updates are then looked for in PMCSHIM_MIRROR-security.
release_apt()
{
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg suite label mirror

	mkdir -p "$1"
	for suite in "${@:2}"; do
		label=Debian mirror=${PMCSHIM_MIRROR-}
		[[ $suite != *-security ]] || label+=-Security mirror=${mirror:+${mirror%/}-security}
		# shellcheck disable=SC2016 # apt expands it
		: "${mirror:=$(apt-get indextargets --format '$(REPO_URI)' "Label: $label" | sed -n 1p)}"
		[ -z "$mirror" ] || echo "deb [signed-by=$keyring] $mirror $suite main"
	done >"$1/sources.list"
	[ -s "$1/sources.list" ] || die "apt knows no Debian mirror: run apt-get update"
	: >"$1/status"
	private_apt "$1" -o "Dir::Etc::SourceList=$1/sources.list" -o Dir::Etc::SourceParts=- \
		-o "Dir::State::status=$1/status"
}

# depends PACKAGE PATTERN: after private_apt, the dependencies whose names match.
depends()
{
	LC_ALL=C apt-cache "${apt[@]}" -q=0 depends "$1" | sed -n 's/^ *Depends: //p' | grep -E "$2"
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
