#!/bin/bash
# Sets up, builds and runs every test.
#
#   tests/run.sh [--strict] [PYTEST OPTION]...
#
# Tests whose tools cannot be had are skipped, and say so. --strict is what CI runs: every tool
# must be there, warnings are errors, and tests/lint.sh runs too.
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/../jobs/lib/build.sh"

strict=OFF
case ${1:-} in
-h | --help) usage && exit ;;
--strict) strict=ON && shift ;;
esac
PATH=$PATH:/usr/sbin:/sbin
export ROLLSWEEP_BUILD=$build
checked_build=$build/sanitized

links() { echo "$1" | "${@:2}" -x c -o /dev/null -; }
has_fuzzer() { links 'int LLVMFuzzerTestOneInput(void) { return 0; }' clang -fsanitize=fuzzer; }
has_sanitizers() { links 'int main(void) {}' "${CC:-cc}" -fsanitize=address,undefined; }
has_parallel_hdf5() { pkg-config --exists hdf5-openmpi || h5pcc -show; }
has_browser() { have chromedriver && { have chromium || have chromium-browser; }; }
has_slurm() { have slurmctld && have slurmd && have sbatch && have mungekey; }

test_needs() {
    need_python "${report_modules[@]}" pytest xdist scipy sympy yaml netCDF4 h5netcdf selenium \
        build wheel setuptools pip ensurepip
    need_command mpirun openmpi-bin
    need_command h5dump hdf5-tools
    need_command git
}

optional_needs() {
    sleef_needs
    need_command ncdump netcdf-bin
    need_command ffmpeg
    need_command strace
    need_command file
    need_command dpkg-shlibdeps dpkg-dev
    need_command aarch64-linux-gnu-gcc "gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
    need "Chromium and its driver" "chromium chromium-driver" has_browser
    need "clang with libFuzzer" "clang libclang-rt-dev" has_fuzzer
    need "parallel HDF5" libhdf5-openmpi-dev has_parallel_hdf5
    if ((EUID == 0)); then
        need_command ip iproute2
        need Slurm "slurmctld slurmd slurm-client munge" has_slurm
    fi
}

# They take the time in which the builds and the tests leave a core idle. Job control gives them a
# process group, which can be ended as a whole.
start_linters() {
    "$root/tests/lint.sh" --set-up
    set -m
    nice -n 19 "$root/tests/lint.sh" </dev/null >"$build/lint.log" 2>&1 &
    linters=$!
    set +m
    trap 'kill -- "-$linters" 2>/dev/null || true' EXIT
}

await_linters() {
    renice -n 0 -g "$linters" >/dev/null 2>&1 || true # only root may
    if wait "$linters"; then passed=$((passed + 1)); else failed=$((failed + 1)); fi
    trap - EXIT
    cat "$build/lint.log"
}

set_up() {
    local cmake_options=(-DROLLSWEEP_TESTS=ON -DROLLSWEEP_WERROR="$strict")
    configure "$build" "${cmake_options[@]}"
    provide "for the tests" test_needs || exit 1
    provide "for some tests, which will be skipped" optional_needs || [[ $strict == OFF ]]
    [[ $strict == OFF ]] || start_linters
    compile "$build"
    # One second build serves both the sanitizers and shared, parallel HDF5.
    if has_sanitizers 2>/dev/null; then
        configure "$checked_build" "${cmake_options[@]}" -DROLLSWEEP_SANITIZE=ON \
            -DHDF5_PREFER_PARALLEL=ON -DROLLSWEEP_STATIC_HDF5=OFF -DCMAKE_C_FLAGS_RELEASE=-O1
        compile "$checked_build"
    fi
}

# Open MPI listens on every interface. Where we may, the tests get a network with only loopback.
# Name look-ups need a second address there; see system/slurm-local.sh.
confined() {
    if unshare --net ip link set lo up 2>/dev/null; then
        OMPI_MCA_oob_tcp_if_include=lo unshare --net \
            sh -ec 'ip link set lo up; ip addr add 127.0.0.2/8 dev lo; exec "$@"' - "$@"
    else
        "$@"
    fi
}

# Prints the numbers of passed, failed and skipped tests in a JUnit file.
count_results() {
    "$python" - "$1" <<'PYTHON'
import sys
from xml.etree import ElementTree

outcomes = [{part.tag for part in case} for case in ElementTree.parse(sys.argv[1]).iter("testcase")]
failed = sum(bool(tags & {"failure", "error"}) for tags in outcomes)
skipped = outcomes.count({"skipped"})
print(len(outcomes) - failed - skipped, failed, skipped)
PYTHON
}

passed=0 failed=0 skipped=0

run_tests() {
    local results=$build/results.xml status=0 workers
    workers=$(($(cores) < 8 ? $(cores) : 8))
    rm -f "$results"
    cd "$root/tests"
    confined "$python" -m pytest -q -n "$workers" --dist loadgroup --durations 10 \
        -o cache_dir="$build/pytest-cache" --junitxml "$results" "$@" || status=$?
    [[ ! -f $results ]] || read -r passed failed skipped < <(count_results "$results")
    ((status == 0 || failed > 0)) || failed=1
}

set_up
run_tests "$@"
[[ $strict == OFF ]] || await_linters
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
