# SPDX-License-Identifier: MIT
"""A script for gdb, which attaches to a guest of "tools/rig/run --gdb".

The rig copies it to a private directory, beside QEMU's socket and links to the guest's kernel and
modules. It needs only symbols, whereas the kernel's own lx-symbols needs debug information.
"""

import shlex
import struct
from pathlib import Path

import gdb  # type: ignore

HERE = Path(__file__).parent
SHF_ALLOC = 2
ELF_HEADER = struct.Struct("<60xHH")  # e_shnum, e_shstrndx
SECTION_HEADER = struct.Struct("<I4xQQQQ24x")  # sh_name, sh_flags, sh_addr, sh_offset, sh_size

Sections = dict[str, range]  # the addresses of each section


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def register(name: str) -> int:
    return int(gdb.selected_frame().read_register(name)) % 2**64


def read_module(image: int, table: int) -> tuple[str, Sections]:
    """The name of the module whose ELF file is at image, and where each section was placed."""
    count, names_index = ELF_HEADER.unpack(read(image, ELF_HEADER.size))
    headers = list(SECTION_HEADER.iter_unpack(read(table, count * SECTION_HEADER.size)))
    *_, offset, size = headers[names_index]
    names = read(image + offset, size)
    module, placed = "", {}
    for name, flags, address, offset, size in headers:
        section = names[name:names.index(0, name)].decode()
        if section == ".modinfo":
            fields = read(image + offset, size).split(b"\0")
            module = next(field[5:] for field in fields if field.startswith(b"name=")).decode()
        # The kernel marks the symbol tables as placed too, but keeps them only for the start-up.
        elif flags & SHF_ALLOC and size and section not in (".symtab", ".strtab"):
            placed[section] = range(address, address + size)
    return module, placed


class ModuleLoad(gdb.Breakpoint):  # type: ignore
    """Gives gdb a module's symbols once the kernel has placed it, and before its code runs."""

    def __init__(self) -> None:
        super().__init__("*module_finalize", internal=True)
        files = [*HERE.glob("kernel-modules/**/*.ko"), *HERE.glob("our-modules/*.ko"),
                 *HERE.glob("our-modules/rig/*.ko")]
        self.files = {file.stem.replace("-", "_"): shlex.quote(str(file.resolve()))
                      for file in files}
        self.known: dict[str, Sections] = {}

    def add(self, name: str, placed: Sections) -> None:
        places = "".join(f" -s {section} {span.start:#x}" for section, span in placed.items())
        gdb.execute(f"add-symbol-file {self.files[name]}{places}", to_string=True)
        self.known[name] = placed

    def make_room(self, name: str, placed: Sections) -> None:
        """gdb names no address that two files claim, so take back memory that has been reused."""
        for other, old in list(self.known.items()):
            reused = [section for section, span in old.items()
                      if any(span.start < new.stop and new.start < span.stop
                             for new in placed.values())]
            if other != name and not reused:
                continue
            gdb.execute(f"remove-symbol-file {self.files[other]}", to_string=True)
            del self.known[other]
            # A module that is still loaded has given up only what its start-up needed.
            if other != name and all(section.startswith(".init") for section in reused):
                self.add(other, {section: span for section, span in old.items()
                                 if not section.startswith(".init")})

    def stop(self) -> bool:
        name, placed = read_module(register("rdi"), register("rsi"))
        self.make_room(name, placed)
        if name in self.files:
            self.add(name, placed)
        return False


def attach() -> None:
    vmlinux = HERE / "vmlinux"
    # QEMU's registers are those of 64-bit mode, whatever the guest is.
    gdb.execute("set architecture i386:x86-64", to_string=True)
    if vmlinux.exists():
        gdb.execute(f"file {shlex.quote(str(vmlinux.resolve()))}")
    gdb.execute(f"target remote {HERE / 'socket'}")
    # A module's functions are unknown until it loads.
    gdb.execute("set breakpoint pending on")
    try:
        gdb.parse_and_eval("&module_finalize")
    except gdb.error:
        print("rig: this guest has no symbols or no modules; symbol-file FILE loads symbols")
    else:
        ModuleLoad()


attach()
