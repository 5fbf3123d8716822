# shellcheck shell=bash
# Configures and builds, installing what that takes.

# shellcheck source=jobs/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=jobs/lib/packages.sh
source "$root/jobs/lib/packages.sh"

has_header() { "${CC:-cc}" -E -x c -include "$1" /dev/null; }
has_library() { has_header "$1" || pkg-config --exists "$2"; }
has_hdf5() { has_library hdf5.h hdf5 || h5cc -show || h5pcc -show; }

build_needs() {
    need "a C compiler with OpenMP" "gcc libc6-dev" has_header stdio.h
    need "CMake 3.18 or later" cmake have cmake
    need_command make
    need_command pkg-config
    need "Open MPI or MPICH" "libopenmpi-dev openmpi-bin" has_mpi
    need "HDF5" libhdf5-dev has_hdf5
    need "GSL" libgsl-dev has_library gsl/gsl_odeiv2.h gsl
    need "libyaml" libyaml-dev has_library yaml.h yaml-0.1
}

sleef_needs() { need SLEEF libsleef-dev has_library sleef.h sleef; }

# Debian's mpicc comes without the headers.
has_mpi() { CC=mpicc has_header mpi.h; }

# A cache from a failed first try, or from before the checkout moved, would only mislead CMake.
drop_stale_cache() {
    if [[ ! -f $1/cmake_install.cmake ]] ||
        ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$1/CMakeCache.txt"; then
        rm -f "$1/CMakeCache.txt"
    fi
}

try_configure() {
    drop_stale_cache "$1"
    cmake -S "$root" -B "$1" "${@:2}" >"$1/configure.log" 2>&1
}

# configure FOLDER [CMAKE OPTION]...
# CMake goes first, since it finds libraries in more places than the probes do.
configure() {
    mkdir -p "$1" 2>/dev/null || true
    [[ -w $1 ]] || fail 1 "cannot write to $1; set ROLLSWEEP_BUILD to a folder of your own"
    try_configure "$@" && return
    provide "for the build" build_needs ||
        fail 1 "cannot build; CMake's own account is in $1/configure.log"
    try_configure "$@" && return
    to_log cat "$1/configure.log"
    fail 1 "CMake could not configure the build"
}

# SLEEF only adds speed, so it is asked for once, for a new build, and only where apt can install it.
# configure_with_sleef FOLDER [CMAKE OPTION]...
configure_with_sleef() {
    local is_new=true
    [[ ! -f $1/cmake_install.cmake ]] || is_new=false
    configure "$@"
    if $is_new && [[ -z ${CONDA_PREFIX:-} ]] && ! nothing_missing sleef_needs && can_install &&
        provide "for fast exp and pow in model files; the build goes on" sleef_needs; then
        configure "$@"
    fi
}

# compile FOLDER [OPTION OF cmake --build]...
compile() {
    say "building in $1"
    cmake --build "$1" --parallel "$(cores)" "${@:2}" >"$1/build.log" 2>&1 && return
    to_log cat "$1/build.log"
    fail 1 "the build failed"
}

# build_program [CMAKE OPTION]...
# Jobs that start together take turns, where the file system has locks.
build_program() {
    mkdir -p "$build" 2>/dev/null || true
    (
        if [[ -w $build ]]; then
            exec 9>>"$build/build.lock"
            flock 9 2>/dev/null || true
        fi
        configure_with_sleef "$build" "$@"
        compile "$build" --target rollsweep
    )
}
