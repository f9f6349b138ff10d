#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Counters and regions from Python, with ctypes. In the build tree, set LD_LIBRARY_PATH=build."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager


class Error(ctypes.Structure):
    """struct pmcshim_error"""

    _fields_ = [("numbers", ctypes.c_int * 4), ("message", ctypes.c_char * 1008)]


lib = ctypes.CDLL("libpmcshim.so.0")
lib.pmcshim_last_error.restype = ctypes.POINTER(Error)
lib.pmcshim_status_name.restype = ctypes.c_char_p


def check(result: int) -> str:
    """Raise an error; otherwise return "ok", or why the values are not exact."""
    if result < 0:
        raise OSError(-result, lib.pmcshim_last_error().contents.message.decode(errors="replace"))
    return str(lib.pmcshim_status_name(result).decode())


@contextmanager
def region(name: str) -> Iterator[None]:
    check(lib.pmcshim_region_begin(name.encode()))
    try:
        yield
    finally:
        check(lib.pmcshim_region_end(name.encode()))


def main() -> None:
    values = (ctypes.c_uint64 * 2)()

    check(lib.pmcshim_counters_start(b"instructions:u,branches:u"))
    sum(range(10_000))
    status = check(lib.pmcshim_counters_stop(values, ctypes.c_size_t(len(values))))
    print(f"{values[0]} instructions, {values[1]} branches: {status}")

    for _ in range(3):
        with region("squares"):
            sorted(n * n % 1009 for n in range(1000))


if __name__ == "__main__":
    main()
