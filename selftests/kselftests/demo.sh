#!/bin/bash
# SPDX-License-Identifier: MIT
# What "make demo" shows.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../lib/ktap.sh"

[ -w /dev/pmcshim ] || skip_all "the module is not loaded, or its device is not ours to open"
run "$top/Documentation/examples/demo.sh"
check_eq "the demonstration runs" "0 " "$status $err"
check_match "pmcread counts gzip" "[1-9][0-9,]{5,} +instructions" "$out"
check_match "the example reads by RDPMC" "module back end, reading by RDPMC" "$out"
finish
