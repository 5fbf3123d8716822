#!/bin/bash
# Builds and runs the benchmarks, and prints their results as Markdown. Use a quiet machine.
#
#   tests/bench/run.sh [PART]...
#
# The parts are ball, ball_costs, cup, throw, own, release, formulas, measure, threshold, reuse,
# curves, scaling, writer, dispatcher, curve_load, record and plots.
#
# throw needs Siconos, which apt installs. release builds the first release from the Git history,
# unless ROLLSWEEP_BENCH_RELEASE names that program. It, formulas, measure, threshold, reuse,
# curves, writer, dispatcher, curve_load and record need h5py. The others need a Python with
# heyoka.py, h5py and matplotlib, and for own SciPy and SymPy too. Name one in
# ROLLSWEEP_BENCH_PYTHON, or micromamba installs one from conda-forge into the build folder.
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/../../jobs/lib/build.sh"

bench=$root/tests/bench
first_release=43e605e
least_heyoka=7.9.2
case ${1:-} in -h | --help) usage && exit ;; esac
scripts=()
for part; do
    [[ -f $bench/bench_$part.py ]] || fail 2 "no benchmark '$part'; see $0 --help"
    scripts+=("$bench/bench_$part.py")
done
((${#scripts[@]} > 0)) || scripts=("$bench"/bench_*.py)

can_import() { "$python" -c "import $1" 2>/dev/null; }

has_new_heyoka() {
    local version
    version=$("$python" -c 'import heyoka; print(heyoka.__version__)' 2>/dev/null) &&
        printf '%s\n' "$least_heyoka" "$version" | sort --check=quiet --version-sort
}

provide_heyoka() {
    local modules="heyoka, h5py, matplotlib${1:+, $1}"
    python=${ROLLSWEEP_BENCH_PYTHON:-$build/heyoka/bin/python}
    if [[ -n ${ROLLSWEEP_BENCH_PYTHON:-} ]]; then
        can_import "$modules" || fail 2 "$python cannot import $modules"
        has_new_heyoka || say "the heyoka.py of $python is older than $least_heyoka"
        return
    fi
    can_import "$modules" && has_new_heyoka && return
    have micromamba ||
        fail 1 "install micromamba, or set ROLLSWEEP_BENCH_PYTHON to a Python with heyoka.py"
    say "installing heyoka.py from conda-forge into $build/heyoka"
    rm -rf "$build/heyoka"
    micromamba create --yes --quiet --prefix "$build/heyoka" --override-channels \
        --channel conda-forge "heyoka.py>=$least_heyoka" h5py matplotlib-base scipy sympy >&2
}

provide_release() {
    local source=$build/release
    if [[ -n ${ROLLSWEEP_BENCH_RELEASE:-} ]]; then
        [[ -f $ROLLSWEEP_BENCH_RELEASE && -x $ROLLSWEEP_BENCH_RELEASE ]] ||
            fail 2 "ROLLSWEEP_BENCH_RELEASE is not a program: $ROLLSWEEP_BENCH_RELEASE"
        return
    fi
    git -C "$root" cat-file -e "$first_release^{commit}" 2>/dev/null ||
        fail 1 "no commit $first_release here; fetch the history, or set ROLLSWEEP_BENCH_RELEASE"
    mkdir -p "$source"
    git -C "$root" archive "$first_release" | tar -x -C "$source"
    root=$source configure "$source/build" -DCMAKE_BUILD_TYPE=Release
    compile "$source/build" --target rollsweep
    export ROLLSWEEP_BENCH_RELEASE=$source/build/rollsweep
}

throw_needs() { need_python numpy h5py siconos; }
plain_needs() { need_python numpy h5py; }

declare -A python_of
for script in "${scripts[@]}"; do
    case ${script##*/} in
    bench_throw.py)
        provide "for the comparison with Siconos" throw_needs || exit 1
        export OPENBLAS_NUM_THREADS=1 # an idle thread would spin, and count as Siconos's time
        ;;
    bench_release.py)
        provide "for the comparison with the first release" plain_needs || exit 1
        provide_release
        ;;
    bench_formulas.py | bench_measure.py | bench_threshold.py | bench_reuse.py | \
        bench_curves.py | bench_writer.py | bench_dispatcher.py | bench_curve_load.py | \
        bench_record.py)
        provide "for the benchmarks" plain_needs || exit 1
        ;;
    bench_own.py) provide_heyoka "scipy, sympy" ;;
    *) provide_heyoka ;;
    esac
    python_of[$script]=$python
done

build_program -DROLLSWEEP_TESTS=ON -DROLLSWEEP_SANITIZE=OFF -DCMAKE_BUILD_TYPE=Release
for script in "${scripts[@]}"; do
    [[ ! -f ${script%.py}.c ]] || compile "$build" --target "$(basename "$script" .py)"
    [[ ${script##*/} != bench_dispatcher.py ]] || compile "$build" --target bench_writer
done
for script in "${scripts[@]}"; do
    ROLLSWEEP_BUILD=$build PYTHONPATH=$root/tests:$bench "${python_of[$script]}" -B -u "$script"
    echo
done
