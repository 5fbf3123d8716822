# shellcheck shell=bash
# What every script starts with: the project's folders, the site settings and messages.

# The next file to be opened would take the place of a closed stream, and get its messages.
[[ -e /dev/fd/0 ]] || exec </dev/null
[[ -e /dev/fd/1 ]] || exec >/dev/null
[[ -e /dev/fd/2 ]] || exec 2>/dev/null

root=$(realpath -- "$(dirname -- "${BASH_SOURCE[0]}")/../..")
build=$(realpath -m -- "${ROLLSWEEP_BUILD:-$root/build}")

# Runs a command that only prints a message, which nobody need read. The subshell takes the SIGPIPE.
to_log() { ("$@") >&2 || true; }

say() { to_log printf 'rollsweep: %s\n' "$*"; }

# fail STATUS MESSAGE
fail() {
    say "${@:2}"
    exit "$1"
}

# Prints where the finished work is. A full disk is a failure, whereas a reader that left is none.
announce() {
    (echo "$1") 2>/dev/null || [[ ! -f /dev/fd/1 && ! /dev/fd/1 -ef /dev/full ]] ||
        fail 1 "cannot write to standard output, but the work is complete; $1"
}

have() { command -v -- "$1" >/dev/null; }

# Prints the comment at the top of a script.
usage() { sed -n '2,/^[^#]/s/^#\( \|$\)//p' "$0"; }

# nproc would answer with OMP_NUM_THREADS.
cores() { env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc; }

# A copy of site.sh need only hold what it changes. Module systems do not survive `set -eu`.
load_site() {
    # shellcheck source=jobs/site.sh
    source "$root/jobs/site.sh"
    set +eu
    if [[ $ROLLSWEEP_SITE ]]; then
        # shellcheck source=/dev/null
        source "$(realpath -m -- "$ROLLSWEEP_SITE")" ||
            fail 2 "cannot read the site settings in $ROLLSWEEP_SITE"
    fi
    load_modules || fail 1 "load_modules failed; see ${ROLLSWEEP_SITE:-$root/jobs/site.sh}"
    set -eu
}

in_checkout() { [[ -f $root/CMakeLists.txt ]]; }

# Prints the program's path. An installed copy of this folder lies in PREFIX/share/rollsweep.
program_path() {
    if [[ ${ROLLSWEEP:-} ]]; then
        have "$ROLLSWEEP" || fail 2 "ROLLSWEEP names no program: $ROLLSWEEP"
        realpath -s -- "$(command -v -- "$ROLLSWEEP")"
    elif in_checkout; then
        echo "$build/rollsweep"
    elif [[ -x $root/../../bin/rollsweep ]]; then
        realpath "$root/../../bin/rollsweep"
    else
        command -v rollsweep || fail 1 "cannot find the program; set ROLLSWEEP to its path"
    fi
}

load_site
