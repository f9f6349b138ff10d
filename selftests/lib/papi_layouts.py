#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Usage: papi_layouts.py DIRECTORY

Compare the papi.h in DIRECTORY, of any version, with what our library gives a program of that
version: each constant, each struct's size, and each field's place. Prints every difference, and
then the version and the number of facts compared. Exits with 1 if there is a difference.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

LIB = Path(__file__).resolve().parents[2] / "lib"
STRUCT = re.compile(r"(?:typedef (?:struct \w+|union)|struct (\w+)) {(.*?)} ?(\w*);", re.S)
FIELD = re.compile(r"(\w+)(?:\[\w+\])*(:\d+)?[,;]")
# These tell the versions apart. The last shows as the size of pmu_names.
VERSIONED = {"PAPI_VERSION", "PAPI_VER_CURRENT", "PAPI_NUM_ERRORS", "PAPI_PMU_MAX"}
PROLOGUE = r"""
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <papi.h>
#define FIRST_BIT(type, field) ({ type v; memset(&v, 0, sizeof(v)); v.field = 1; \
    unsigned char *p = (void *)(&v.reserved + 1); int bit = 0; \
    while (!(p[bit / 8] >> bit % 8 & 1)) bit++; bit; })
#define MODIFIER(ours) ({ int m = 0; while (papi_modifier_from_program(m) != ours) m++; m; })
"""

Facts = dict[str, tuple[str, str]]  # for each name, an expression in C: theirs, and ours
Version = tuple[int, int]


def text_of(*headers: Path) -> str:
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers), flags=re.S)


def constants(ours: str, theirs: str, version: Version) -> Facts:
    names = re.findall(r"#define (PAPI(?:72)?_\w+)\s", ours)
    for body in re.findall(r"enum {(.*?)}", ours, re.S):
        names += re.findall(r"\w+", body)
    facts = {}
    for name in names:
        their_name = name.replace("PAPI72_", "PAPI_") if version == (7, 2) else name
        # Only older headers may lack a name. PAPI 5.0 has the two signs of integer swapped.
        if (name in VERSIONED or their_name.startswith("PAPI72_") or
                version < (7, 0) and not re.search(rf"\b{name}\b", theirs) or
                version == (5, 0) and name.startswith("PAPI_DATATYPE_")):
            continue
        if re.match(r"PAPI_(PRESET|NTV)_ENUM_", name):
            facts[name] = their_name, f"MODIFIER({name})"
        elif name.startswith("PAPI_PRESET_BIT_"):
            facts[name] = their_name, f"papi_classes_for_program({name})"
        else:
            facts[name] = their_name, name
    return facts


def layouts(ours: str, version: Version) -> Facts:
    fields = {name or f"struct {tag}": FIELD.findall(body)
              for tag, body, name in STRUCT.findall(ours)}
    pairs = [(name, name) for name in fields if name.startswith("PAPI_")]
    component = "PAPI_component_info_t"
    if not (7, 0) <= version < (7, 2):
        tag = "50" if version < (5, 4) else "54" if version < (7, 0) else "72"
        pairs[pairs.index((component, component))] = component, f"struct papi{tag}_component_info"
    if version == (7, 2):
        pairs.append(("PAPI_event_info_t", "struct papi72_event_info"))

    facts = {}
    for pair in pairs:
        facts[f"size of {pair[0]}"] = f"sizeof({pair[0]})", f"sizeof({pair[1]})"
        for field, bits in fields[pair[1]]:
            if not bits and (field, pair[0]) != ("flags", component) and field != "common":
                their, our = (f"offsetof({kind}, {field}) << 32 | sizeof((({kind} *)0)->{field})"
                              for kind in pair)
                facts[f"{pair[0]}.{field}"] = their, our
    facts["size that is cleared"] = "sizeof(PAPI_event_info_t)", "papi_event_info_size()"
    for field, bits in fields[component]:
        if bits:
            facts[f"{component}.{field}"] = (f"FIRST_BIT({component}, {field})",) * 2
    return facts


def evaluate(expressions: list[str], *flags: str | Path) -> list[str]:
    lines = "".join(f'printf("%#llx\\n", (long long)({text}));\n' for text in expressions)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["cc", "-w", "-o", f"{scratch}/probe", *flags, "-x", "c", "-"], check=True,
                       input=f"{PROLOGUE}int main(void) {{\n{lines}}}\n", text=True)
        return subprocess.check_output(f"{scratch}/probe", text=True).split()


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    directory = Path(sys.argv[1])
    theirs = text_of(directory / "papi.h", directory / "papiStdEventDefs.h")
    ours = text_of(*sorted(LIB.glob("include/papi/*.h")), LIB / "papi/layouts.h")
    major, minor = map(int, re.findall(r"PAPI_VERSION_NUMBER\((\d+), ?(\d+)", theirs)[0])
    facts = constants(ours, theirs, (major, minor)) | layouts(ours, (major, minor))

    expected = evaluate([their for their, _ in facts.values()], "-I", directory)
    seen = evaluate([our for _, our in facts.values()], f"-DNEWEST={major << 24 | minor << 16}",
                    f"-I{LIB}", f"-I{LIB}/include", f"-I{LIB}/include/papi", "-include",
                    "papi/layouts.h", "-include", "papi/version.h", LIB / "papi/version.c")
    for name, their, our in zip(facts, expected, seen, strict=True):
        if their != our:
            print(f"{name}: PAPI has {their}, and we have {our}")
    print(f"{major}.{minor} {len(facts)}")
    return expected != seen


if __name__ == "__main__":
    sys.exit(main())
