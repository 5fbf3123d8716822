"""configs/bench_throw.yaml with its cosine as a record, beside the built-in one."""

import tempfile
from pathlib import Path

import numpy as np

from timed import ROOT, Timed, fastest, heading, keep_to_one_core, row

ROUNDS = 3
# Knots a second and seconds, of a record of which a throw plays 2 s
RECORDS = [(100, 2), (1000, 2), (1000, 1000), (10_000, 2)]
FEWER = "initial_die_angle={from: 0, to: 1.5, count: 64}"


def tabulated(folder: Path, rate: int, length: int) -> str:
    """The config with its cosine as a record, by its path without the suffix."""
    name, time = f"cosine_{rate}_{length}", np.arange(rate * length + 1) / rate
    np.savetxt(folder / f"{name}.csv", np.column_stack([time, np.cos(30 * time)]), delimiter=",",
               header="time,cosine", comments="")
    text = (ROOT / "configs" / "bench_throw.yaml").read_text()
    (folder / f"{name}.yaml").write_text(text.replace("shake_omega: 30", "shake_curve: cosine")
                                         + f"curves: {{cosine: {{table: {name}.csv}}}}\n")
    return str(folder / name)


def case_seconds(config: str) -> float:
    """Without the start, which reads the record."""
    runs = [(Timed(config, FEWER), Timed(config, FEWER, "duration=1e-6")) for _ in range(ROUNDS)]
    whole, start = (fastest(turns) for turns in zip(*runs))
    return (whole.seconds - start.seconds) / whole.count


def main() -> None:
    print("## Recorded throw")
    keep_to_one_core()
    heading("CPU time of a throw under a record", "Shaking", "Knots", "Knots crossed", "µs a case",
            "Ratio")
    built_in = case_seconds("bench_throw")
    row("Built-in cosine", "", "", f"{1e6 * built_in:,.0f}", "1")
    with tempfile.TemporaryDirectory() as folder:
        for rate, length in RECORDS:
            seconds = case_seconds(tabulated(Path(folder), rate, length))
            row(f"Cosine at {rate:,} Hz", f"{rate * length:,}", f"{2 * rate:,}",
                f"{1e6 * seconds:,.0f}", f"{seconds / built_in:.2f}")


if __name__ == "__main__":
    main()
