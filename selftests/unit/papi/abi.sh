#!/bin/bash
# SPDX-License-Identifier: MIT
# Our headers and libraries against Debian's PAPI 7.0: constants, layouts, prototypes and symbols.
# shellcheck source=selftests/lib/ktap.sh
. "$(dirname "$0")/../../lib/ktap.sh"

theirs=$(cc -print-file-name=libpapi.so.7.0)
ours=$build/papi/libpapi.so.7.0
headers=$top/lib/include/papi
if [ ! -e "$theirs" ] || [ ! -e /usr/include/papi.h ]; then
	skip_all "needs Debian's libpapi-dev 7.0"
fi

run "$top/selftests/lib/papi_layouts.py" /usr/include
check_match "constants and layouts are PAPI's, some 600 of them" '^0 7\.0 [6-9][0-9][0-9]$' \
	"$status $out$err"

# A redeclaration with another type does not compile.
{
	echo '#include <papi.h>'
	tr '\n' ' ' <"$headers/papi.h" |
		grep -oE '(int|void|long long|unsigned long|char|const \w+) \*?PAPI_\w+\([^;]*;' |
		sed 's/__asm__([^)]*)//'
} >"$tmp/prototypes.c"
check_range "the prototypes were found" 90 200 "$(wc -l <"$tmp/prototypes.c")"
check "prototypes are PAPI's" cc -fsyntax-only "$tmp/prototypes.c"

exports()
{
	nm -D --defined-only "$1" | awk '{ print $3 }' | sort
}

check_eq "every C and Fortran call of PAPI's is there" "" \
	"$(comm -23 <(exports "$theirs" | grep -E '^(PAPIF?|papif)_') <(exports "$ours"))"
check_eq "no other library's names are exported" "" "$(exports "$ours" | grep -iv '^PAPI')"
for version in 5 6.0 7.0 7.1 7.2; do
	check_match "a library has the soname libpapi.so.$version" "soname: \[libpapi.so.$version\]" \
		"$(readelf -d "$build/papi/libpapi.so.$version")"
done
check_eq "libpapi.a exports the same, and no more" "$(exports "$ours")" \
	"$(nm -g --defined-only "$build/papi/libpapi.a" | awk 'NF == 3 { print $3 }' | sort)"
# Their structs and numbers depend on the program's version, which only these callers allow for.
check_eq "the layer itself keeps away from the calls that differ between versions" \
	"fortran.o fortran_strings.o options.o" \
	"$(cd "$build/obj/lib/papi" && nm -Au ./*.o |
		sed -En 's/^..(.*):.* PAPI_(get_event_info|get_component_info|enum_.*event)$/\1/p' |
		sort -u | xargs)"
for tool in /usr/bin/papi_*; do
	LD_LIBRARY_PATH=$build/papi ldd -r "$tool" 2>&1 | grep 'undefined symbol'
done >"$tmp/undefined"
check_eq "PAPI's tools find all their imports" "" "$(<"$tmp/undefined")"

codes()
{
	papi_avail "$@" | awk '/^PAPI_/ { print $1, $2 }'
}

check_eq "presets have PAPI's names and codes" "$(codes)" "$(LD_LIBRARY_PATH=$build/papi codes)"
# In the other classes PAPI has slips, such as PAPI_L3_DCH under level 2.
for class in br cnd fp idl l1 tlb; do
	codes "--$class" | sed "s/^/$class /" >&3
	LD_LIBRARY_PATH=$build/papi codes "--$class" | sed "s/^/$class /"
done >"$tmp/our-classes" 3>"$tmp/their-classes"
check "presets are in PAPI's classes" diff "$tmp/their-classes" "$tmp/our-classes"

read -ra flags < <(PKG_CONFIG_PATH=$build pkg-config --cflags --libs pmcshim-papi)
old=$top/selftests/workloads/papi5.c
check "a PAPI 5 program builds as C89" \
	cc -std=gnu89 -Wall -Wextra -Werror -o "$tmp/c" "$old" "${flags[@]}"
check "and as C++" c++ -Wall -Wextra -Werror -o "$tmp/cxx" -x c++ "$old" -x none "${flags[@]}"
check_match "pkg-config leads to our library" "$build/papi/libpapi.so.7.0" "$(ldd "$tmp/cxx")"

# fortran_constants SUFFIX FIRST-LINE FLAG...: prints each constant that PAPI's fpapi.h has.
fortran_constants()
{
	{
		echo "$2"
		awk '$1 == "#define" { printf "      print *,\n     & %s\n", $2 }' /usr/include/fpapi.h |
			if [ "$1" = F90 ]; then paste - - | tr -d '&\t'; else cat; fi
		echo '      end'
	} >"$tmp/constants.$1"
	gfortran -fimplicit-none -Werror=line-truncation -o "$tmp/f" "$tmp/constants.$1" "${@:3}" &&
		"$tmp/f"
}

expected=$(fortran_constants F '#include "fpapi.h"')
check_range "PAPI's Fortran constants were found" 300 400 "$(wc -l <<<"$expected")"
check_eq "fpapi.h has them, also in the free form" "$expected" \
	"$(fortran_constants F90 '#include "fpapi.h"' "${flags[@]}")"
for file in f77papi.h f90papi.h; do
	check_eq "$file has them, within 72 columns" "$expected" \
		"$(fortran_constants f "      include '$file'" "${flags[@]}")"
done
finish
