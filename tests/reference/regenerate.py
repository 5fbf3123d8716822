"""Computes each file of this folder anew, from the parameters and times that it lists."""

import argparse
import json
import math
import sys
from pathlib import Path

import ball_kane
import ball_moreau
import ball_newton_euler
import cup_impacts
import cup_moreau
import curvature


def motions(route):
    def compute(stored):
        return {label: {"parameters": entry["parameters"],
                        "samples": route(entry["parameters"], [s["t"] for s in entry["samples"]])}
                for label, entry in stored.items()}

    return compute


def stepped(route):
    def compute(stored):
        return {label: route(entry["parameters"], [s["t"] for s in entry["samples"]])
                for label, entry in stored.items()}

    return compute


def stepped_tolerance(entry, key):
    """`error` is an estimate that belongs to each route, and is not compared."""
    fixed = {"error": math.inf, "flight_fraction": 0.02, "slip_fraction": 0.02}
    return fixed.get(key, 1e-4 + 3 * entry["error"])


def impacts(stored):
    return {label: {"parameters": entry["parameters"],
                    "impacts": cup_impacts.first_impacts(entry["parameters"], 8)}
            for label, entry in stored.items()}


def radii(stored):
    return [{"parameters": entry["parameters"],
             "min_osculating_radius": curvature.min_osculating_radius(entry["parameters"])}
            for entry in stored]


# How each file is computed, and how far the value at a key of an entry may be from the stored one.
FILES = {
    "ball_arc_length": (motions(ball_kane.samples), lambda entry, key: 1e-6),
    "ball_exact": (motions(ball_newton_euler.samples), lambda entry, key: 1e-6),
    "ball_free": (stepped(ball_moreau.entry), stepped_tolerance),
    "cup": (impacts, lambda entry, key: 1e-9 if key == "t" else 1e-6),
    "cup_friction": (stepped(cup_moreau.entry), stepped_tolerance),
    "osculating_radius": (radii, lambda entry, key: 1e-9 * entry["min_osculating_radius"]),
}


def leaves(tree, path=()):
    if isinstance(tree, (dict, list)):
        for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(branch, (*path, key))
    else:
        yield path, tree


def differences(stored, computed, tolerance):
    """For each value: its difference over the tolerance, the difference, and where it is."""
    old, new = dict(leaves(stored)), dict(leaves(computed))
    for path in {**old, **new}:
        if "parameters" in path:
            continue
        where, pair = "/".join(map(str, path)), (old.get(path), new.get(path))
        if all(isinstance(value, (int, float)) and math.isfinite(value) for value in pair):
            difference = abs(pair[0] - pair[1])
            yield difference / tolerance(stored[path[0]], path[-1]), difference, where
        elif pair[0] != pair[1]:
            yield math.inf, math.inf, f"{where} (stored {pair[0]}, computed {pair[1]})"


def main():
    parser = argparse.ArgumentParser(prog="tests/reference/run.sh", description=__doc__)
    parser.add_argument("--write", action="store_true", help="store the new values")
    parser.add_argument("names", nargs="*", metavar="NAME")
    options = parser.parse_args()
    folder = Path(__file__).resolve().parent
    names = options.names or sorted(path.stem for path in folder.glob("*.json"))
    for name in names:
        if name not in FILES:
            parser.error(f"no script computes {name!r}; choose from: {', '.join(FILES)}")
    agree = True
    for name in names:
        path, (compute, tolerance) = folder / f"{name}.json", FILES[name]
        stored = json.loads(path.read_text())
        computed = compute(stored)
        found = list(differences(stored, computed, tolerance))
        share, difference, where = max(found)
        beyond = sum(entry[0] > 1 for entry in found)
        print(f"{name}: {beyond} of {len(found)} values differ by more than the tolerance. "
              f"The worst is {where}: by {difference:.2g}, which is {share:.2g} of it.")
        agree &= not beyond
        if options.write:
            path.write_text(json.dumps(computed, indent=1, allow_nan=False) + "\n")
            print(f"wrote {path}")
    return 0 if agree or options.write else 1


if __name__ == "__main__":
    sys.exit(main())
