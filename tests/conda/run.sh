#!/bin/bash
# Tests the quick start, a stop and a resume on conda-forge's newest compiler, MPI, HDF5 and Python
# libraries, and prints their versions. Needs micromamba, and about 3 GB for each MPI.
#
#   tests/conda/run.sh [openmpi | mpich]...
#
# Each environment and its build are made anew, in build/conda/.
set -eu

# shellcheck source=jobs/lib/common.sh
source "$(dirname "$(realpath "$0")")/../../jobs/lib/common.sh"

case ${1:-} in -h | --help) usage && exit ;; esac
(($# > 0)) || set -- openmpi mpich
for mpi; do
    [[ $mpi == openmpi || $mpi == mpich ]] || fail 2 "no MPI '$mpi'; try openmpi or mpich"
done
have micromamba || fail 1 "install micromamba first"

packages=(c-compiler cmake make pkg-config hdf5 gsl yaml sleef
    python numpy h5py h5netcdf xarray matplotlib-base pillow plotly tqdm pytest)
shown='gcc|cmake|openmpi|mpich|hdf5|gsl|sleef|python|numpy|h5py|h5netcdf|xarray|matplotlib-base|plotly'
status=0
for mpi; do
    work=$build/conda/$mpi
    rm -rf "$work"
    say "installing $mpi and the rest from conda-forge into $work/env"
    micromamba create --yes --quiet --prefix "$work/env" --override-channels \
        --channel conda-forge "$mpi" "${packages[@]}" >&2
    micromamba list --prefix "$work/env" | awk -v shown="^($shown)\$" '$1 ~ shown { print $1, $2 }'
    env -u ROLLSWEEP -u PYTHON ROLLSWEEP_APT=no ROLLSWEEP_BUILD="$work/build" \
        micromamba run --prefix "$work/env" python -m pytest -q -p no:cacheprovider \
        "$root/tests/conda/newest.py" || status=1
done
exit "$status"
