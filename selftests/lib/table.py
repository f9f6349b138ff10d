# SPDX-License-Identifier: MIT
"""Find the tests, and read the tables that say where they run and what they may skip."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path


class TableError(Exception):
    """The table, or a name looked up in it, is wrong."""


@dataclass(frozen=True)
class Test:
    name: str  # its source, relative to selftests/
    args: tuple[str, ...] = ()

    @property
    def compiled(self) -> bool:
        return self.name.endswith(".c")

    @property
    def native(self) -> bool:
        """Runs on this machine. The installation tests start guests of their own."""
        return self.name.startswith(("unit/", "slow/install/"))

    @property
    def program(self) -> str:
        return f"build/selftests/{self.name[:-2]}" if self.compiled else f"selftests/{self.name}"

    @property
    def command(self) -> str:
        shell = ["bash"] if self.name.endswith(".sh") else []
        return shlex.join([*shell, self.program, *self.args])

    def __str__(self) -> str:
        return " ".join([self.name, *self.args])


def find_tests(*directories: str) -> list[Test]:
    return [Test(str(path.relative_to("selftests"))) for directory in directories
            for path in sorted(Path("selftests", directory).rglob("*"))
            if path.suffix in (".c", ".sh")]


def tests_named(word: str) -> list[Test]:
    """WORD is the end of a directory's path, or else of a test's, with or without its suffix."""
    end = "/" + word.removeprefix("selftests/").rstrip("/")
    every = find_tests("unit", "guest", "rig", "slow/stress", "slow/leaks", "slow/install")
    found = ([test for test in every if f"{end}/" in f"/{test.name}"] or
             [test for test in every for path in [Path("/", test.name)]
              if str(path).endswith(end) or str(path.with_suffix("")).endswith(end)])
    if not found:
        raise TableError(f"no test '{word}' in selftests/")
    return found


@dataclass
class Table:
    boots: dict[str, list[str]] = field(default_factory=dict)
    groups: dict[str, list[str]] = field(default_factory=dict)
    tests: list[tuple[Test, list[str]]] = field(default_factory=list)
    emulated: set[str] = field(default_factory=set)  # guest tests that real hardware cannot run
    on_request: set[str] = field(default_factory=set)  # boots that start only when they are named

    def expand(self, names: list[str]) -> list[str]:
        boots = []
        for name in names:
            if name not in self.boots and name not in self.groups:
                raise TableError(f"no boot or group '{name}' in selftests/boots; it has "
                                 + " ".join([*self.boots, *self.groups]))
            boots += [name] if name in self.boots else self.expand(self.groups[name])
        return list(dict.fromkeys(boots))

    def repeat(self, boot: str, words: list[str]) -> None:
        """Give BOOT the tests of some boots, except those that contain a word after "but"."""
        end = words.index("but") if "but" in words else len(words)
        others, exceptions = set(self.expand(words[:end])), words[end + 1:]
        for test, boots in self.tests:
            if others & set(self.expand(boots)) and not any(w in str(test) for w in exceptions):
                boots.append(boot)
        self.on_request.add(boot)


def read_table(path: Path) -> Table:
    table = Table()
    repeats = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match shlex.split(line, comments=True):
            case []:
                pass
            case ["boot", name, *options] if table.boots.get(name, options) == options:
                table.boots[name] = options
            case ["group", name, *members]:
                table.groups.setdefault(name, []).extend(members)
            case ["test", command, *boots] if boots:
                name, *args = shlex.split(command)
                if not Path("selftests", name).is_file():
                    raise TableError(f"{path}:{number}: there is no selftests/{name}")
                table.tests.append((Test(name, tuple(args)), boots))
            case ["repeat", name, *words] if words:
                repeats.append((name, words))
            case ["emulated", *names]:
                table.emulated.update(test.name for name in names for test in tests_named(name))
            case _:
                raise TableError(f"{path}:{number}: expected a new 'boot NAME OPTION...', 'group "
                                 "NAME BOOT...', 'test FILE BOOT...', 'repeat NAME BOOT...' or "
                                 "'emulated FILE...'")
    for name, words in repeats:
        table.repeat(name, words)
    return table


@dataclass
class Skips:
    """For each test, patterns for the cases that may skip. The empty case is the whole test."""

    # By the test's name and the guest's kernel, which is "" for any.
    patterns: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def expects(self, test: Test, case: str, kernel: str) -> bool:
        return any(re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), case)
                   for where in ("", kernel)
                   for pattern in self.patterns.get((test.name, where), []))


def read_skips(path: Path) -> Skips:
    skips = Skips()
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        kernel = ""
        if match := re.match(r"\[(\S+)\]\s+(.+)", line):
            kernel, line = match.groups()
        name, *case = line.strip().split(maxsplit=1)
        if not Path("selftests", name).is_file():
            raise TableError(f"{path}:{number}: there is no selftests/{name}; remove this line")
        skips.patterns.setdefault((name, kernel), []).append("".join(case))
    return skips
