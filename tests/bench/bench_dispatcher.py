"""What a request costs rank 0's main thread, with real ranks and with pretended ones.

Arguments replace the numbers of real ranks.
"""

import subprocess
import sys

from bench_writer import MEMORY, feed, sweep
from support import BUILD

CORES, RATE, SECONDS = 10_000, 80_000, 10
REAL, PRETENDED = (2, 8, 32), (100, 1_000, 10_000)


def main() -> None:
    print("## Many ranks\n\n| Real ranks | Requests a second | CPU a request | Share of a core |\n"
          "|---|---|---|---|")
    cases = CORES * RATE * SECONDS
    for ranks in [int(word) for word in sys.argv[1:]] or REAL:
        run = feed(sweep("cup", cases, cases), CORES, RATE, ranks=ranks)
        requests = run["steady_cases"] / run["grant"]
        print(f"| {ranks} | {requests / run['steady']:,.0f} "
              f"| {run['steady_cpu'] / requests * 1e6:.1f} µs "
              f"| {run['steady_cpu'] / run['steady']:.0%} |", flush=True)
    print("\n| Pretended ranks | CPU a request, without MPI |\n|---|---|")
    costs = subprocess.check_output([BUILD / "bench_dispatcher", *map(str, PRETENDED)], cwd=MEMORY)
    for ranks, cost in zip(PRETENDED, costs.split()):
        print(f"| {ranks:,} | {float(cost):.1f} µs |")


if __name__ == "__main__":
    main()
