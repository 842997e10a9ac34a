"""usage: tables.py ARCHITECTURE_MD LINKS: compares the tables' "uses" with what the build links."""

import re
import sys
from collections import defaultdict
from pathlib import Path

# The agent's row stands for its parts, and the other folder is no target of its own.
NOT_COMPARED = {"capture/agent", "views/shared"}


def names_in(cell: str) -> list[str]:
    return re.findall(r"`(.+?)`", cell)


def main(document: str, links: str) -> int:
    linked: defaultdict[str, set[str]] = defaultdict(set)
    for line in Path(links).read_text().splitlines():
        user, used = line.split()
        if user != used:
            linked[user].add(Path(used).name)

    problems = []
    unlisted = {user for user in linked if user != "capture" and "/agent" not in user}
    for table in re.findall(r"(?m)(?:^\|.*\n)+", Path(document).read_text()):
        heading, _, *rows = [line.strip("|").split("|") for line in table.splitlines()]
        if "uses" not in heading[-1] or "`capture/agent`" in heading[0]:
            continue
        everyones = set(names_in(heading[-1]))
        for row in rows:
            folder = "/".join(names_in(heading[0]) + names_in(row[0]))
            unlisted.discard(folder)
            said, built = set(names_in(row[-1])), linked[folder] - everyones
            if said != built and folder not in NOT_COMPARED:
                problems.append(f"{folder} links {sorted(built)}, but its row has {sorted(said)}")
    problems += [f"{folder} has no row" for folder in sorted(unlisted)]
    print(*problems, sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
