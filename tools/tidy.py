#!/usr/bin/env python3
"""Runs clang-tidy for ./dev lint, on the files named that have changed since they last passed.

Nearly all of clang-tidy's time goes into the standard, Qt and GoogleTest headers. So sources with
like flags are checked in batches, as one file that includes them all. A batch can only clear its
sources: whatever it objects to is checked again on its own, and that run decides.
"""

import concurrent.futures
import copy
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build"
STAMPS = BUILD / "tidy"
CONFIG = ROOT / ".clang-tidy"

LARGEST_BATCH = 32
# This check sees only the main file, so the sources that it could concern get a run of their own.
MAIN_FILE_CHECK = "misc-unused-using-decls"
# It passes over those in classes and functions, which are the ones that are indented.
USING_DECLARATION = re.compile(r"^using\s+(?!namespace\b)[\w\s:]*::[^;=]*;", re.M)
# With no check at all, clang-tidy would not even parse.
PARSE_ONLY = f"--checks=-*,{MAIN_FILE_CHECK}"

CODE_GENERATION = re.compile(r"-O.?|-g.*|-fPI[CE]|-f(no-)?sanitize.*|-ffunction-sections")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.M)
CONDITION = re.compile(r"^\s*#\s*(?:el)?if(?:.*\\\n)*.*", re.M)
MAIN = re.compile(r"^int main\(", re.M)
DIAGNOSTIC = re.compile(r"^(/.+?):\d+:\d+: (error|warning|note): .*", re.M)
COMPILE_ERROR = "[clang-diagnostic-error]"


@functools.lru_cache(maxsize=None)
def text_of(path):
    """Read once, before any check: a file saved meanwhile is not stamped as having passed."""
    return path.read_text(errors="replace")


@functools.lru_cache(maxsize=None)
def included_by(path, folders):
    names = INCLUDE.findall(text_of(path))
    places = (folder / name for name in names for folder in (path.parent, *folders))
    return [Path(os.path.normpath(place)) for place in places if place.is_file()]


class Command:
    """What a compile command means to the parser."""

    def __init__(self, line):
        self.defines, self.folders, self.options = {}, [], []
        words = iter(shlex.split(line))
        for word in words:
            if word in ("-o", "-c"):
                next(words)
            elif word == "-isystem":
                self.folders.append(word + next(words))
            elif word.startswith("-I"):
                self.folders.append(word)
            elif word.startswith("-D"):
                self.defines[word[2:].partition("=")[0]] = word
            elif not CODE_GENERATION.fullmatch(word):
                self.options.append(word)


class Source:
    def __init__(self, path, lines, settings):
        self.path = path
        self.commands = [Command(line) for line in lines]
        self.uncleared = set(self.commands)
        folders = {Path(f[2:]) for c in self.commands for f in c.folders if f.startswith("-I")}
        folders = tuple(sorted(f for f in folders | {ROOT} if f.is_relative_to(ROOT)))
        self.inputs, pending = set(), [path]
        while pending:
            file = pending.pop()
            if file not in self.inputs:
                self.inputs.add(file)
                pending += included_by(file, folders)

        self.configs = [f / CONFIG.name for f in path.parents if (f / CONFIG.name).is_file()]
        files = [f"{file}\0{text_of(file)}" for file in self.configs + sorted(self.inputs)]
        self.digest = hashlib.sha256("\0".join([settings, *lines, *files]).encode()).hexdigest()
        self.stamp = STAMPS / f"{path.as_posix().removeprefix(f'{ROOT}/').lstrip('/')}.passed"

    def has_passed(self):
        return self.stamp.is_file() and self.stamp.read_text() == self.digest

    def note_pass(self):
        if all(file.read_text(errors="replace") == text_of(file) for file in self.inputs):
            self.stamp.parent.mkdir(parents=True, exist_ok=True)
            self.stamp.write_text(self.digest)

    def can_share(self, defined_anywhere):
        """A batch has the definitions of all its sources, so none may ask which are there."""
        asked = " ".join(line for file in self.inputs for line in CONDITION.findall(text_of(file)))
        return (
            self.path.suffix == ".cpp"  # C is quick as it is.
            and self.commands
            and not MAIN.search(text_of(self.path))
            and self.configs[0] == CONFIG
            and defined_anywhere.isdisjoint(re.findall(r"\w+", asked))
        )

    def variants(self):
        """One for each way in which it is compiled. They share `uncleared`."""
        for command in self.commands:
            variant = copy.copy(self)
            variant.commands = [command]
            yield variant


def clang_tidy(*arguments):
    # Warnings are left to the real compiler.
    done = subprocess.run(
        ["clang-tidy", "--quiet", "--extra-arg=-Wno-error", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    return done.returncode == 0, re.sub(r"(?m)^\d+ warnings? generated.*\n", "", done.stdout)


def tidy_together(batch, *options):
    commands = [source.commands[0] for source in batch]
    flags = commands[0].options[1:] + ["-ferror-limit=0"]
    flags += dict.fromkeys(w for c in commands for w in [*c.defines.values(), *c.folders])
    headers = re.search(r"(?m)^HeaderFilterRegex: '(.*)'", text_of(CONFIG))[1]
    with tempfile.NamedTemporaryFile("w", dir=STAMPS, prefix="batch-", suffix=".cpp") as file:
        for source in batch:
            file.write(f'#include "{source.path}"  // NOLINT(bugprone-suspicious-include)\n')
        file.flush()
        shown = rf"--header-filter={headers}|\.cpp$"
        return clang_tidy(f"--config-file={CONFIG}", shown, *options, file.name, "--", *flags)


def blamed(batch, log, compile_errors):
    """The sources to which the log's compile errors, or else its findings, point."""
    paths = []  # For each diagnostic, its own file and then those of its notes.
    for match in DIAGNOSTIC.finditer(log):
        if match[2] != "note":
            paths.append([])
            wanted = (COMPILE_ERROR in match[0]) == compile_errors
        if paths and wanted:
            paths[-1].append(Path(os.path.normpath(match[1])))
    culprits = set()
    for files in filter(None, paths):
        includers = ([source for source in batch if file in source.inputs] for file in files)
        found = next(filter(None, includers), batch)
        # A header clashes where it first comes in, but its finding may be any includer's.
        culprits.update(found[:1] if compile_errors else found)
    return [source for source in batch if source in culprits]


# Each job gives the jobs that follow from it, or a text if there is something to fix.


def check_alone(source, *options):
    if source.has_passed():  # By way of another variant.
        return []
    if not options:
        print(f"clang-tidy {os.path.relpath(source.path)}\n", end="", flush=True)
    passed, log = clang_tidy("-p", BUILD, *options, source.path)
    if not passed:
        return log or f"clang-tidy failed on {source.path}\n"
    source.note_pass()
    return []


def halves(batch):
    return [(sort_out, batch[: len(batch) // 2]), (sort_out, batch[len(batch) // 2 :])]


def split_clashes(batch, log):
    """Sources may use the same private name. The later ones go into a batch of their own."""
    clashing = blamed(batch, log, compile_errors=True)
    rest = [source for source in batch if source not in clashing]
    return [(check_together, rest), (sort_out, clashing)] if rest and clashing else halves(batch)


def sort_out(batch):
    """Parsing is a fraction of the cost of checking, and finds the clashes."""
    if len(batch) == 1:
        return check_alone(batch[0])
    _, log = tidy_together(batch, PARSE_ONLY)
    return split_clashes(batch, log) if COMPILE_ERROR in log else check_together(batch)


def check_together(batch):
    if len(batch) == 1:
        return check_alone(batch[0])
    folders = dict.fromkeys(os.path.relpath(source.path.parent) for source in batch)
    print(f"clang-tidy {len(batch)} files in {' '.join(folders)}\n", end="", flush=True)
    passed, log = tidy_together(batch)
    if COMPILE_ERROR in log:
        return split_clashes(batch, log)
    suspects = blamed(batch, log, compile_errors=False)
    # After a crash, nothing is cleared.
    if not passed and (not suspects or "Stack dump" in log):
        return halves(batch)
    jobs = []
    for source in batch:
        if source in suspects:
            jobs.append((check_alone, source))
            continue
        source.uncleared.difference_update(source.commands)
        if source.uncleared:
            continue
        if USING_DECLARATION.search(text_of(source.path)):
            jobs.append((check_alone, source, PARSE_ONLY))
        else:
            source.note_pass()
    return jobs


def group(sources):
    """Neighbours with the same options, and no definition on which they disagree."""
    groups = []
    for source in sorted(sources, key=lambda source: source.path):
        command = source.commands[0]
        for options, defines, members in groups:
            agrees = all(defines.get(name, word) == word for name, word in command.defines.items())
            if options == command.options and agrees and members[-1].path != source.path:
                defines.update(command.defines)
                members.append(source)
                break
        else:
            groups.append((command.options, dict(command.defines), [source]))
    for _, _, members in groups:
        count = -(-len(members) // LARGEST_BATCH)
        for i in range(count):
            yield members[i * len(members) // count : (i + 1) * len(members) // count]


def main(names):
    lines = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        lines.setdefault(Path(entry["file"]), []).append(entry["command"])
    defined = {name for each in lines.values() for line in each for name in Command(line).defines}
    version = subprocess.run(["clang-tidy", "--version"], capture_output=True, text=True).stdout
    settings = re.search(r".*version.*", version, re.I)[0] + text_of(Path(__file__))

    paths = dict.fromkeys(Path(os.path.abspath(name)) for name in names)
    sources = [Source(path, lines.get(path, []), settings) for path in paths]
    sources = [source for source in sources if not source.has_passed()]
    sharing = [source for source in sources if source.can_share(defined)]
    batches = group(variant for source in sharing for variant in source.variants())
    jobs = [(sort_out, batch) for batch in sorted(batches, key=len, reverse=True)]
    jobs += [(check_alone, source) for source in sources if source not in sharing]

    STAMPS.mkdir(exist_ok=True)
    failures = set()
    pool = concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        running = {pool.submit(*job) for job in jobs}
        while running:
            done, running = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
            for outcome in (future.result() for future in done):
                if not isinstance(outcome, str):
                    running |= {pool.submit(*job) for job in outcome}
                elif outcome not in failures:
                    failures.add(outcome)
                    print(outcome, end="", file=sys.stderr, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
