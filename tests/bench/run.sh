#!/bin/bash
# Builds and runs the benchmarks, and prints their results as Markdown. Use a quiet machine.
#
#   tests/bench/run.sh [ball | cup | scaling | writer | plots]...
#
# They need a Python with heyoka.py, h5py and matplotlib. Name one in ROLLSWEEP_BENCH_PYTHON, or
# micromamba installs one from conda-forge into the build folder.
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/../../jobs/lib/build.sh"

bench=$root/tests/bench
case ${1:-} in -h | --help) usage && exit ;; esac
scripts=()
for part; do
    [[ -f $bench/bench_$part.py ]] || fail 2 "no benchmark '$part'; see $0 --help"
    scripts+=("$bench/bench_$part.py")
done
((${#scripts[@]} > 0)) || scripts=("$bench"/bench_*.py)

has_peer() { "$1" -c 'import heyoka, h5py, matplotlib' 2>/dev/null; }

peer_python=${ROLLSWEEP_BENCH_PYTHON:-$build/heyoka/bin/python}
if ! has_peer "$peer_python"; then
    [[ -z ${ROLLSWEEP_BENCH_PYTHON:-} ]] ||
        fail 2 "$peer_python cannot import heyoka, h5py and matplotlib"
    have micromamba ||
        fail 1 "install micromamba, or set ROLLSWEEP_BENCH_PYTHON to a Python with heyoka.py"
    say "installing heyoka.py from conda-forge into $build/heyoka"
    micromamba create --yes --quiet --prefix "$build/heyoka" --override-channels \
        --channel conda-forge heyoka.py h5py matplotlib-base >&2
fi

build_program -DROLLSWEEP_TESTS=ON -DROLLSWEEP_SANITIZE=OFF -DCMAKE_BUILD_TYPE=Release
for script in "${scripts[@]}"; do
    [[ ! -f ${script%.py}.c ]] || compile "$build" --target "$(basename "$script" .py)"
done
for script in "${scripts[@]}"; do
    ROLLSWEEP_BUILD=$build PYTHONPATH=$root/tests:$bench "$peer_python" -B -u "$script"
    echo
done
