#!/usr/bin/env python3
"""Runs clang-tidy for ./dev lint on the files named, unless they have passed as they are.

Sources are checked in the groups in which the build compiles them, so library headers are read
once for each group.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build"
STAMPS = BUILD / "tidy"
CONFIG = ROOT / ".clang-tidy"

ONLY_FOR_GCC = "-foffload="
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)
USING = re.compile(r"^using\s+(?!namespace\b)[\w:]*::(\w+);", re.M)


@functools.cache
def text_of(path: Path) -> str:
    """Read once, before any check: a file saved meanwhile is not stamped as having passed."""
    return path.read_text(errors="replace")


@functools.cache
def included_by(path: Path) -> list[Path]:
    folders = (path.parent, ROOT, ROOT / "capture/include")
    places = (folder / name for name in INCLUDE.findall(text_of(path)) for folder in folders)
    return [Path(os.path.normpath(place)) for place in places if place.is_file()]


class Unit:
    """A translation unit. With no flags, clang-tidy takes those of a neighbour."""

    def __init__(self, path: Path, flags: list[str]) -> None:
        self.path = path
        self.flags = flags
        seen, pending = set(), [path]
        while pending:
            file = pending.pop()
            if file not in seen:
                seen.add(file)
                pending += included_by(file)
        self.files = sorted(file for file in seen if not file.is_relative_to(BUILD))
        self.sources = [file for file in self.files if file.suffix in (".c", ".cpp")]

    def variants(self) -> set[tuple[Path, frozenset[str]]]:
        """Each source, with those of the command's macros that it mentions."""
        macros = [flag[2:].partition("=")[0] for flag in self.flags if flag.startswith("-D")]
        return {(s, frozenset(m for m in macros if m in text_of(s))) for s in self.sources}

    def stamp(self, version: str) -> Path:
        texts = [f"{file}\0{text_of(file)}" for file in [Path(__file__), CONFIG, *self.files]]
        digest = hashlib.sha256("\0".join([version, *self.flags, *texts]).encode())
        return STAMPS / digest.hexdigest()


def units_of_build() -> Iterator[Unit]:
    """Leaves out those that only compile some sources again, as under a sanitizer."""
    covered: set[tuple[Path, frozenset[str]]] = set()
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path = Path(entry["file"])
        words = shlex.split(entry["command"])
        if path.is_file():
            flags = words[1 : words.index("-o")]
            unit = Unit(path, [flag for flag in flags if not flag.startswith(ONLY_FOR_GCC)])
            if not unit.variants() <= covered:
                covered |= unit.variants()
                yield unit


def units_for(files: set[Path]) -> list[Unit]:
    units = [unit for unit in units_of_build() if not files.isdisjoint(unit.files)]
    # Sources come first, since they bring their headers in.
    for file in sorted(files, key=lambda file: (file.suffix.startswith(".h"), file)):
        if not any(file in unit.files for unit in units):
            units.append(Unit(file, []))
    return units


def newest_clang_tidy() -> str:
    """From version 22 on it passes over system headers, which took nearly all of its time."""
    found = [file for folder in os.get_exec_path() for file in Path(folder).glob("clang-tidy-*")]
    versions = [int(file.name[11:]) for file in found if file.name[11:].isdigit()]
    default = f"clang-tidy-{max(versions)}" if versions else "clang-tidy"
    return os.environ.get("CLANG_TIDY", default)


def unused_declarations(sources: Iterable[Path]) -> Iterator[str]:
    """misc-unused-using-decls sees only the main file, which for a group is a generated one."""
    for source in sources:
        text = text_of(source)
        for match in USING.finditer(text):
            if len(re.findall(rf"\b{match[1]}\b", text)) == 1:
                line = text.count("\n", 0, match.start()) + 1
                yield f"{source}:{line}:1: error: using declaration '{match[1]}' is unused\n"


def check(program: str, version: str, unit: Unit) -> bool:
    shown = json.dumps([{"name": str(file)} for file in unit.files])
    # Warnings are left to the real compiler.
    command = [program, "--quiet", "--extra-arg=-w", f"--config-file={CONFIG}"]
    # The filter knows headers by their real paths, and not by the links in build/parts.
    command += [f"--extra-arg-before=-I{ROOT}"]
    command += ["--header-filter=.*", f"--line-filter={shown}", str(unit.path)]
    command += ["--", *unit.flags] if unit.flags else ["-p", str(BUILD)]
    done = subprocess.run(
        command, cwd=BUILD, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    unused = "".join(unused_declarations(unit.sources))
    if done.returncode != 0 or unused:
        log = re.sub(r"(?m)^\d+ warnings? generated.*\n", "", done.stdout) + unused
        print(log or f"{program} failed on {unit.path}\n", end="", file=sys.stderr, flush=True)
        return False
    if all(file.read_text(errors="replace") == text_of(file) for file in unit.files):
        unit.stamp(version).touch()
    return True


def main(names: list[str]) -> int:
    program = newest_clang_tidy()
    version = subprocess.check_output([program, "--version"], text=True)
    units = units_for({Path(os.path.abspath(name)) for name in names})
    units = [unit for unit in units if not unit.stamp(version).exists()]
    units.sort(key=lambda unit: len(unit.files), reverse=True)
    print(f"{program}: {len(units)} translation units to check", flush=True)
    STAMPS.mkdir(exist_ok=True)
    pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        passed = list(pool.map(functools.partial(check, program, version), units))
    finally:
        pool.shutdown(cancel_futures=True)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
