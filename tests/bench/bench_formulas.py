"""Default cases whose shaking comes from formulas, beside the same cases from numbers.

A small difference between two noisy times says little, so the formulas' own cost is also taken
from cases so short that it shows, and set against the default case.
"""

import tempfile
from pathlib import Path

from timed import BUILD, config_seconds, heading, keep_to_one_core, row, write_config

ROUNDS = 7
STRENGTH = {"ball": "shake_acceleration", "cup": "shake_force"}


def pair(folder: Path, model: str, count: int, **fixed: float) -> tuple[float, float]:
    """The seconds of a case without and with formulas, over a grid of the same cases."""
    sizes = {"from": 0.9, "to": 1.1, "count": count // 100}
    numbers = {"shake_omega": {"from": 1.9, "to": 2.1, "count": 100}, STRENGTH[model]: sizes,
               "shake_elevation": 0.5, "shake_phase": 1}
    variables = {"hertz": {"from": "0.95 / pi", "to": "1.05 / pi", "count": 100},
                 "gamma": {"from": "0.9 / gravity", "to": "1.1 / gravity", "count": count // 100},
                 "slope": "tan(0.5)"}
    formulas = {"shake_omega": "2 * pi * hertz", STRENGTH[model]: "gamma * gravity",
                "shake_elevation": "atan(slope)",
                "shake_phase": f"sqrt({STRENGTH[model]} / (gamma * gravity)) + 0 * hertz"}
    configs = [write_config(folder / "numbers.yaml",
                            {"model": model, "parameters": {**numbers, **fixed}}),
               write_config(folder / "formulas.yaml", {"model": model, "variables": variables,
                                                       "parameters": {**formulas, **fixed}})]
    rounds = [[config_seconds(config) / count for config in configs] for _ in range(ROUNDS)]
    plain, derived = (min(times) for times in zip(*rounds))
    return plain, derived


def main() -> None:
    keep_to_one_core()
    print("## Formulas")
    heading(f"Four formulas on a grid of two axes (best of {ROUNDS})", "Model", "µs a default case",
            "With formulas", "Ratio", "µs more on a short case", "Share of a default case")
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        for model, count in [("ball", 10000), ("cup", 50000)]:
            plain, derived = pair(Path(name), model, count)
            short, short_derived = pair(Path(name), model, 200000, duration=1e-6)
            cost = short_derived - short
            row(model, f"{1e6 * plain:.1f}", f"{1e6 * derived:.1f}", f"{derived / plain:.3f}×",
                f"{1e6 * cost:.2f}", f"{100 * cost / plain:.1f}%")


if __name__ == "__main__":
    main()
