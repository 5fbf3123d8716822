"""Prints the compile commands that clang-tidy checks: tidy_commands.py compile_commands.json

A model is built up to six times: for three instruction sets, wide and narrow. Its own code is the
same in all of them, so the widest and the narrowest are checked. The code that does differ is in
solve/wide.h and solve/elementary.[ch], and solve/elementary.c is checked in every build.
"""

import json
import re
import sys
from pathlib import Path

PER_INSTRUCTION_SET = re.compile(r"^\s*#\s*(el)?if.*(__AVX|__FMA|LANES)", re.M)
SEEN_BY_ELEMENTARY = {"wide.h", "elementary.h", "elementary.c"}


def is_wanted(entry, entries):
    own = re.search(r"-DWIDE_ISA=(\w+)", entry["command"])
    if not own or entry["file"].endswith("solve/elementary.c"):
        return True
    builds = [other["command"] for other in entries if other["file"] == entry["file"]]
    if "-DWIDE_NARROW" in entry["command"] or not any("=avx512" in each for each in builds):
        return own[1] == "baseline"
    return own[1] == "avx512"


def differs_elsewhere():
    root = Path(__file__).resolve().parent.parent
    return any(PER_INSTRUCTION_SET.search(path.read_text())
               for folder in ("src", "tests") for path in (root / folder).rglob("*.[ch]")
               if path.name not in SEEN_BY_ELEMENTARY)


if __name__ == "__main__":
    entries = json.loads(Path(sys.argv[1]).read_text())
    if not differs_elsewhere():
        entries = [entry for entry in entries if is_wanted(entry, entries)]
    print(json.dumps(entries))
