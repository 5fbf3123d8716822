#!/bin/bash
# Computes the reference values anew, without the program, and compares them with the stored ones.
#
#   tests/reference/run.sh [--write] [NAME]...
#
# NAME is that of a .json file in this folder, such as ball_free.
# --write stores the new values. SymPy, mpmath and SciPy are installed if they are missing.
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/../../jobs/lib/build.sh"

case ${1:-} in -h | --help) usage && exit ;; esac

reference_needs() {
    need "a C compiler" "gcc libc6-dev" has_header stdio.h
    need_python numpy scipy sympy mpmath
}

provide "for the reference values" reference_needs || exit 1
OPENBLAS_NUM_THREADS=1 exec nice "$python" -B -u "$root/tests/reference/regenerate.py" "$@"
