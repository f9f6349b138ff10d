#!/bin/bash
# SPDX-License-Identifier: MIT
# Projects that look for PAPI in the usual ways, built against an installed pmcshim while the
# system has a real PAPI too. Each is installed, and then says which library it runs on.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../../lib/ktap.sh"

unset LD_LIBRARY_PATH
check "make install" make -C "$top" install PREFIX="$tmp/opt"
export PKG_CONFIG_PATH=$tmp/opt/lib/pkgconfig
papi=$(pkg-config --variable=papi_prefix pmcshim-papi)
mkdir -p "$tmp/project" && cd "$tmp/project" || exit

cat >which.c <<'END'
#include <papi.h>
#include <stdio.h>
int main(void)
{
	if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
		return 1;
#ifdef PMCSHIM_PAPI_H
	printf("pmcshim's header, ");
#endif
	return puts(PAPI_get_component_info(0)->name) < 0;
}
END
ours="pmcshim's header, pmcshim"

cat >FindPAPI.cmake <<'END'
find_path(PAPI_PREFIX NAMES include/papi.h)
find_library(PAPI_LIBRARIES NAMES ${STATIC} papi HINTS ${PAPI_PREFIX}/lib)
find_path(PAPI_INCLUDE_DIRS NAMES papi.h HINTS ${PAPI_PREFIX}/include)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(PAPI DEFAULT_MSG PAPI_LIBRARIES PAPI_INCLUDE_DIRS)
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.19)
project(which C)
add_executable(which which.c)
install(TARGETS which)
if(BY STREQUAL pkg-config)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PAPI REQUIRED IMPORTED_TARGET papi>=5.0)
  target_link_libraries(which PkgConfig::PAPI)
elseif(BY STREQUAL package)
  find_package(pmcshim REQUIRED)
  target_link_libraries(which pmcshim::papi)
else()
  set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})
  find_package(PAPI REQUIRED)
  target_include_directories(which PRIVATE ${PAPI_INCLUDE_DIRS})
  target_link_libraries(which ${PAPI_LIBRARIES})
endif()
END

# built COMMAND...: configure in a fresh directory, install, and run the installed program.
built()
{
	rm -rf "$tmp/objects" "$tmp/installed"
	mkdir "$tmp/objects"
	(cd "$tmp/objects" && "$@" && make install) >"$tmp/log" 2>&1 || tail "$tmp/log"
	"$tmp/installed/bin/which"
}

cmake=(cmake "$PWD" -DCMAKE_INSTALL_PREFIX="$tmp/installed")
check_eq "CMake without a hint gets the system's PAPI" perf_event "$(built "${cmake[@]}")"
check_eq "with PAPI_PREFIX, ours" "$ours" "$(built "${cmake[@]}" -DPAPI_PREFIX="$papi")"
check_eq "with CMAKE_PREFIX_PATH" "$ours" "$(built "${cmake[@]}" -DCMAKE_PREFIX_PATH="$papi")"
check_eq "with a finder that prefers libpapi.a" "$ours" \
	"$(built "${cmake[@]}" -DPAPI_PREFIX="$papi" -DSTATIC=libpapi.a)"
check_eq "which needs no libpapi.so" "" "$(ldd "$tmp/installed/bin/which" | grep papi)"
check_eq "through papi.pc" "$ours" "$(built "${cmake[@]}" -DBY=pkg-config -DCMAKE_PREFIX_PATH="$papi")"
check_eq "through pmcshim::papi" "$ours" \
	"$(built "${cmake[@]}" -DBY=package -DCMAKE_PREFIX_PATH="$tmp/opt")"

cat >configure.ac <<'END'
AC_INIT([which], [1])
AC_PROG_CC
AC_ARG_WITH([papi], [], [CPPFLAGS="-I$withval/include" LDFLAGS="-L$withval/lib"])
AC_CHECK_HEADER([papi.h], [], [AC_MSG_ERROR([no papi.h])])
AC_CHECK_LIB([papi], [PAPI_library_init], [], [AC_MSG_ERROR([no libpapi])])
AC_RUN_IFELSE([AC_LANG_PROGRAM([#include <papi.h>],
  [return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;])],
  [], [AC_MSG_ERROR([PAPI does not start])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
cat >Makefile.in <<'END'
install: ; @CC@ @CPPFLAGS@ @LDFLAGS@ -o which @srcdir@/which.c @LIBS@ && install -D -t @prefix@/bin which
END
check "autoconf" autoconf
configure=("$PWD/configure" --prefix="$tmp/installed")
check_eq "configure without a hint gets the system's PAPI" perf_event "$(built "${configure[@]}")"
check_eq "with --with-papi, ours" "$ours" "$(built "${configure[@]}" --with-papi="$papi")"

for package in pmcshim-papi "$papi/lib/pkgconfig/papi.pc"; do
	read -ra flags < <(pkg-config --static --cflags --libs "$package")
	run cc -static -o static which.c "${flags[@]}"
	check_eq "pkg-config --static ${package##*/} links ours, with no warning" "$ours" "$err$(./static)"
done
check "libpapi.a links beside libpmcshim.a" cc -o both which.c -I"$papi/include" "$papi/lib/libpapi.a" \
	-Wl,--whole-archive "$tmp/opt/lib/libpmcshim.a" -Wl,--no-whole-archive

cc -o theirs which.c -lpapi
check_eq "the prefix's lib serves as LD_LIBRARY_PATH" pmcshim "$(LD_LIBRARY_PATH=$papi/lib ./theirs)"
check_eq "every soname is installed, and no link dangles" "$(cd "$build/papi" && echo libpapi*)" \
	"$(find -L "$papi/lib" -maxdepth 1 -type f -printf '%f\n' | sort | xargs)"

cat >init.f90 <<'END'
include 'f90papi.h'
integer :: version = PAPI_VER_CURRENT
character(20) :: text
call PAPIF_library_init(version)
call PAPIF_get_preload(text, version)
print '(a)', trim(text)
end
END
for option in -funderscoring -fno-underscoring -fsecond-underscore -static; do
	rm -f init
	gfortran "$option" -o init init.f90 -I"$papi/include" -L"$papi/lib" -lpapi
	run ./init
	check_eq "gfortran $option" "0 LD_PRELOAD" "$status $out"
done
finish
