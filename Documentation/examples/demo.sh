#!/bin/bash
# SPDX-License-Identifier: MIT
# What "make demo" runs in the guest. It works on real hardware too, with the module loaded.
set -eu
cd "$(dirname "$0")/../.."
PATH=$PWD/build:$PATH

show()
{
	printf '\n$ %s\n' "$1"
	eval "$1" 2>&1
}

if [ -n "${PMCSHIM_RIG-}" ]; then
	echo "This is Linux $(uname -r) on an emulated $PMCSHIM_RIG. The counts are the model's."
fi
show 'grep pmcshim /proc/modules'
show 'pmcread info'
show 'pmcread stat --backend module -- gzip -c COPYING >/dev/null'
show 'build/examples/count'
