# SPDX-License-Identifier: MIT
"""Readers for Intel's perfmon JSON, Linux's pmu-events JSON and libpfm4's event tables."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Code = tuple[int, int]  # event, unit mask
ALL_COUNTERS = 0xFFFF
OFFCORE_MSRS = [0x1A6, 0x1A7]


@dataclass(frozen=True)
class Entry:
    """One encoding that a source lists."""

    code: Code
    counters: int = ALL_COUNTERS
    threshold: int = 0
    edge: bool = False
    invert: bool = False


@dataclass(frozen=True)
class ExtraUse:
    """One listed value of a second MSR."""

    code: Code
    msr: int
    value: int


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    extras: list[ExtraUse] = field(default_factory=list)
    combining: set[Code] = field(default_factory=set)


def numbers(text: str) -> list[int]:
    return [int(word, 0) for word in text.split(",")]


def read_intel(path: Path, listing: Listing) -> str:
    """Add a core's JSON file to the listing, and return the file's version."""
    document = json.loads(path.read_text(encoding="utf-8"))
    for event in document["Events"]:
        # With SMT off a core may have more counters; CPUID says whether they exist.
        counters = event.get("CounterHTOff", event["Counter"])
        # Fixed counters are architectural, and the any-thread bit is never allowed.
        if counters.startswith("Fixed") or int(event.get("AnyThread", "0")):
            continue
        high = int(event.get("UMaskExt", "0"), 0) << 8
        codes = [(code, high | mask) for code in numbers(event["EventCode"])
                 for mask in numbers(event["UMask"])]
        listing.entries += [
            Entry(code, sum(1 << i for i in numbers(counters)),
                  threshold=int(event["CounterMask"], 0),
                  edge=int(event["EdgeDetect"]) != 0, invert=int(event["Invert"]) != 0)
            for code in codes]

        msrs = [msr for msr in numbers(event["MSRIndex"]) if msr]
        if len(codes) == 2 and not msrs:
            # The bare offcore event, which leaves the value to the user.
            msrs = OFFCORE_MSRS
        elif len(codes) == 2 and len(msrs) == 1:
            codes = [codes[OFFCORE_MSRS.index(msrs[0])]]
        if msrs:
            listing.extras += [ExtraUse(code, msr, int(event["MSRValue"], 0))
                               for code, msr in zip(codes, msrs, strict=True)]
    return str(document["Header"]["Version"])


def read_pmu_events(directory: Path, listing: Listing) -> None:
    files = sorted(directory.glob("*.json"))
    if not files:
        raise FileNotFoundError(f"no JSON files in {directory}; use a newer Linux tree")
    for path in files:
        for event in json.loads(path.read_text(encoding="utf-8")):
            if "EventCode" in event and "Unit" not in event:
                code = int(event["EventCode"], 0), int(event.get("UMask", "0"), 0)
                listing.entries.append(Entry(code))


@dataclass(frozen=True)
class PfmMask:
    name: str
    value: int
    group: int
    flags: str


@dataclass(frozen=True)
class PfmEvent:
    code: int
    flags: str
    masks: list[PfmMask]


def pfm_events(path: Path) -> Iterator[PfmEvent]:
    """The events of a libpfm4 header, less those whose codes are not plain numbers."""
    text = path.read_text(encoding="utf-8", errors="replace")
    text = re.sub(r'"(?:\\.|[^"\\])*"|/\*.*?\*/|//[^\n]*',
                  lambda m: m[0][1:-1] if re.fullmatch(r'"\w+"', m[0]) else " ", text, flags=re.S)
    arrays = {
        name: [{key: value.strip() for key, value in re.findall(r"\.(\w+)\s*=([^,]*)", item)}
               for item in re.findall(r"\{([^{}]*)\}", body)]
        for name, body in re.findall(r"(\w+)\s*\[\]\s*=\s*\{(.*?)\}\s*;", text, flags=re.S)}

    def plain(value: str) -> bool:
        return re.fullmatch(r"0[xX][0-9a-fA-F]+|0|[1-9]\d*", value) is not None

    events = [item for items in arrays.values() for item in items if plain(item.get("code", ""))]
    if not events:
        raise ValueError(f"no events in {path}")
    for event in events:
        masks = [PfmMask(mask["uname"], int(mask["ucode"], 0), int(mask.get("grpid", "0"), 0),
                         mask.get("uflags", ""))
                 for mask in (arrays[event["umasks"]] if "umasks" in event else [])
                 if plain(mask.get("ucode", ""))]
        yield PfmEvent(int(event["code"], 0), event.get("flags", ""), masks)


def flag_bits(masks: list[PfmMask]) -> list[int]:
    """The single bits that libpfm4 lets combine.

    A wider value that it also lets combine, and that is no "all" alias, means that the unit
    mask may be a number rather than a set of flags. Then nothing is known to combine.
    """
    free = [mask for mask in masks if "NCOMBO" not in mask.flags]
    if any(mask.value.bit_count() > 1 and not re.search("ALL|ANY", mask.name) for mask in free):
        return []
    return [mask.value for mask in free if mask.value.bit_count() == 1]


def read_libpfm_intel(path: Path, listing: Listing) -> None:
    """Add which masks combine. Intel's own files say which encodings exist."""
    for event in pfm_events(path):
        if event.code <= 0xFF and not any(mask.group for mask in event.masks):
            listing.combining |= {(event.code, bit >> 8) for bit in flag_bits(event.masks)
                                  if 0x100 <= bit <= 0x8000}


def in_revision(flags: str, revision: str) -> bool:
    """Whether libpfm4's flags admit a revision of family 10h, "B" to "D"."""
    return all(revision <= letter if till else revision >= letter
               for till, letter in re.findall(r"FL_(TILL_)?FAM10H_REV_(\w)", flags))


def read_libpfm_amd(path: Path, revision: str, listing: Listing) -> None:
    for event in pfm_events(path):
        if not in_revision(event.flags, revision):
            continue
        # A few masks of family 16h are wider than the selector's field.
        masks = [mask for mask in event.masks
                 if in_revision(mask.flags, revision) and mask.value <= 0xFF]
        groups = [[mask.value for mask in masks if mask.group == group]
                  for group in sorted({mask.group for mask in masks})]
        # An encoding has a mask from each group; an event without groups has mask 0.
        for choice in itertools.product(*groups):
            value = 0
            for part in choice:
                value |= part
            listing.entries.append(Entry((event.code, value)))
        if len(groups) == 1:
            listing.combining |= {(event.code, bit) for bit in flag_bits(masks)}
