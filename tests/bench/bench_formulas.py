"""Default cases whose shaking comes from five formulas, beside the same cases from numbers.

A small difference between two noisy times says little, so the formulas' own cost is also taken
from cases so short that it shows, and set against the default case.
"""

import tempfile
from pathlib import Path

from timed import BUILD, config_seconds, heading, keep_to_one_core, row, write_config

ROUNDS = 7
STRENGTH = {"ball": "shake_acceleration", "cup": "shake_force"}


def pair(folder: Path, model: str, count: int, **fixed: float) -> tuple[float, float]:
    """The seconds of a case without and with formulas. Both sweeps have the same cases."""
    phases = {"from": 0, "to": 1, "count": count}
    numbers = {"shake_phase": phases, "shake_omega": 2, STRENGTH[model]: 1, "shake_elevation": 0.5,
               "tolerance": 1e-10}
    formulas = {"shake_phase": "mod(phase, 2 * pi)", "shake_omega": "2 * pi * hertz",
                STRENGTH[model]: "amplitude * shake_omega^2", "tolerance": "1e-10 * exp(0 * phase)",
                "shake_elevation": "atan2(sin(0.5), cos(0.5)) + 0 * phase"}
    variables = {"phase": phases, "hertz": "1 / pi", "amplitude": 0.25}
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
    heading(f"Five formulas a case (best of {ROUNDS})", "Model", "µs a default case",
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
