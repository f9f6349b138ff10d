#!/bin/bash
# SPDX-License-Identifier: MIT
# make install and make uninstall, in scratch directories. "make check-install" tests in a guest.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

prefix="$tmp/a b&c"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig

# compile OUTPUT PKG-CONFIG-ARGUMENT...: builds $tmp/OUTPUT.c, and runs it.
compile()
{
	eval "cc -o ${tmp@Q}/$1 ${tmp@Q}/$1.c $(pkg-config --cflags --libs "${@:2}")" && "$tmp/$1"
}

check "make install, to a prefix with a space" make -C "$top" install PREFIX="$prefix"
check_eq "pmcread runs without ldconfig" "pmcread $(pkg-config --modversion pmcshim)" \
	"$("$prefix/bin/pmcread" --version)"

# From a path with a space, --heap would leave a link outside the scratch directory.
cp -a "$prefix" "$tmp/copy"
if perf record -q -N -e page-faults:u -o "$tmp/heap.data" true 2>/dev/null; then
	"$tmp/copy/bin/pmcread" record -q -f -N --heap -e page-faults:u -o "$tmp/heap.data" \
		"$workloads/three_arrays" 1
	check_match "record --heap works as installed" 'three_arrays.c:[0-9]+ +\[heap\]' \
		"$("$tmp/copy/bin/pmcread" report -s variable "$tmp/heap.data")"
else
	skip "record --heap" "perf_event does not sample on this host"
fi

cp -r "$prefix/bin" "$tmp/moved"
ln -s moved/pmcread "$tmp/link"
recording=$top/selftests/data/version-1.data
check "report runs from a moved prefix, through a link" "$tmp/link" report -i "$recording"
rm "$tmp/moved/pmcread-report"
run "$tmp/link" report -i "$recording"
check_match "without its program, it says what is missing" \
	"^125 .*/moved/pmcread-report: No such file.*install pmcread again" "$status $err"

{
	printf '#include <%s>\n' linux/pmcshim.h
	(cd "$top/lib/include" && printf '#include <%s>\n' ./*.h)
	echo 'int main(void) { return !pmcshim_version(); }'
} >"$tmp/ours.c"
check "a program built with pkg-config runs" compile ours pmcshim
check_match "it uses the installed library" "$prefix/lib/libpmcshim.so" "$(ldd "$tmp/ours")"
check_eq "the library needs only libc" "" "$(objdump -p "$prefix/lib/libpmcshim.so" |
	awk '$1 == "NEEDED" && $2 !~ /^(libc|ld-linux-x86-64)\./')"

printf '#include <pmcshim-control.h>\nint main(void) { pmcshim_control_close(0); }' >"$tmp/control.c"
check "a program built with pmcshim-control runs" compile control pmcshim-control

printf '#include <papi.h>\nint main(void) { return !PAPI_strerror(PAPI_EINVAL); }' >"$tmp/papi.c"
check "a PAPI program built with pkg-config runs" compile papi pmcshim-papi
check_match "it uses our layer" "$prefix/lib/pmcshim/libpapi" "$(ldd "$tmp/papi")"
papi_prefix=$prefix/lib/pmcshim/papi
cc -o "$tmp/plain" "$tmp/papi.c" -I"$papi_prefix/include" -L"$papi_prefix/lib" -lpapi
check_match "so does one built against the PAPI prefix, with no run path" \
	"$prefix/lib/pmcshim/libpapi" "$(ldd "$tmp/plain")"
check_eq "the layer shadows no PAPI" "" \
	"$(find "$prefix/lib" "$prefix/include" -maxdepth 1 -name '*papi*')"

mkdir "$tmp/project"
cat >"$tmp/project/CMakeLists.txt" <<EOF
cmake_minimum_required(VERSION 3.19)
project(user C)
foreach(version 99 0.0.1...0.0.9)
  find_package(pmcshim \${version} QUIET)
  if(pmcshim_FOUND)
    message(FATAL_ERROR "version \${version} was accepted")
  endif()
endforeach()
find_package(pmcshim 0.0.1 REQUIRED)
find_package(pmcshim $(pkg-config --modversion pmcshim) EXACT REQUIRED)
function(program name source library)
  add_executable(\${name} "\${source}")
  target_link_libraries(\${name} pmcshim::\${library})
endfunction()
program(count "$top/Documentation/examples/count.c" pmcshim)
program(control "$top/Documentation/examples/control.c" control)
program(static "$tmp/ours.c" static)
program(papi "$tmp/papi.c" papi)
EOF
check "CMake finds the package, by its version" \
	cmake -S "$tmp/project" -B "$tmp/cmake" -DCMAKE_PREFIX_PATH="$prefix"
check "and builds with each target" cmake --build "$tmp/cmake"
check_match "the example uses the installed library" "$prefix/lib/libpmcshim.so" \
	"$(ldd "$tmp/cmake/count")"
check "the static library serves" "$tmp/cmake/static"
check_match "the PAPI target is our layer" "$prefix/lib/pmcshim/libpapi" "$(ldd "$tmp/cmake/papi")"

touch "$prefix/lib/other"
check "make uninstall" make -C "$top" uninstall PREFIX="$prefix"
check_eq "it removes our files, and only ours" "$prefix/lib/other" "$(find "$prefix" ! -type d)"

staged=(DESTDIR="$tmp/stage" PREFIX="$tmp/final")
check "staging in DESTDIR" make -C "$top" install install-dkms install-udev "${staged[@]}"
check "the prefix itself is untouched" test ! -e "$tmp/final"
check_eq "no file names the staging directory" "" "$(grep -rlF "$tmp/stage" "$tmp/stage")"
check "removal from DESTDIR" make -C "$top" uninstall uninstall-dkms uninstall-udev "${staged[@]}"
check_eq "nothing is left" "" "$(find "$tmp/stage" ! -type d)"

run make -C "$top" install DESTDIR="$tmp/" PREFIX=relative
check_match "a relative prefix is refused" "^2 .*absolute" "$status $err"
finish
