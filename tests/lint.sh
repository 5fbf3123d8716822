#!/bin/bash
# Runs the formatter's check and the linters on all code.
#
#   tests/lint.sh [clang-format | clang-tidy | shellcheck | flake8 | mypy]...
#   tests/lint.sh --set-up      only installs them
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/../jobs/lib/build.sh"

linters=(clang-format shellcheck flake8 mypy clang-tidy)
only_set_up=false
case ${1:-} in
-h | --help) usage && exit ;;
--set-up) only_set_up=true && shift ;;
esac
for linter; do
    [[ " ${linters[*]} " == *" $linter "* ]] || fail 2 "no linter '$linter'; try ${linters[*]}"
done
(($# > 0)) || set -- "${linters[@]}"

has_clang_openmp() { CC=clang has_header omp.h; }

lint_needs() {
    need_command clang-format
    need_command clang-tidy
    need_command shellcheck
    need "clang's OpenMP header" "clang libomp-dev" has_clang_openmp
    need_python flake8 mypy "${report_modules[@]}"
}

lint_clang-format() {
    find src tests -ignore_readdir_race -name '*.[ch]' -print0 | xargs -0 clang-format --dry-run --Werror
}

# It has a build folder of its own, since it may run beside the builds and the tests.
lint_clang-tidy() {
    local folder=$build/lint
    configure "$folder" -DROLLSWEEP_TESTS=ON
    mkdir -p "$folder/chosen"
    "$python" tests/tidy_commands.py "$folder/compile_commands.json" \
        >"$folder/chosen/compile_commands.json" || return
    find src tests -ignore_readdir_race -name '*.c' -print0 |
        xargs -0 -n 1 -P "$(cores)" clang-tidy -p "$folder/chosen" --quiet \
            --extra-arg=-Wno-unknown-warning-option \
            --extra-arg=-Wno-ignored-optimization-argument 2>&1 |
        sed '/^[0-9]* warnings\? generated\.$/d'
    return "${PIPESTATUS[1]}"
}

lint_shellcheck() {
    find .ci/run jobs tests -ignore_readdir_race \
        \( -name '*.sh' -o -name '*.sbatch' -o -name run \) -print0 |
        xargs -0 shellcheck --external-sources
}

lint_flake8() { "$python" -m flake8 analysis tests; }

lint_mypy() {
    "$python" -m mypy --strict --config-file analysis/pyproject.toml --no-error-summary \
        --cache-dir "$build/mypy-cache" analysis/rollsweep tests/bench/*.py
}

cd "$root"
provide "for the linters" lint_needs || exit 1
! $only_set_up || exit 0
status=0
for linter; do
    if "lint_$linter"; then echo "$linter: clean"; else echo "$linter: FAILED" && status=1; fi
done
((status == 0))
