#!/bin/bash
# Sets up and builds the program without running a sweep, as on a cluster's login node.
#
#   jobs/build.sh [CMAKE OPTION]...
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/lib/build.sh"

case ${1:-} in -h | --help) usage && exit ;; esac
in_checkout || fail 2 "this is an installed copy, with nothing to build"
build_program "$@"
announce "$build/rollsweep"
