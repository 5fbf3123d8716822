#!/bin/bash
# Sets up, builds, runs a sweep on this machine's cores and writes its report.
#
#   jobs/local.sh [CONFIG [OPTION]...]
#
# CONFIG defaults to configs/quickstart.yaml, and the options are those of `rollsweep run`.
# Ctrl-C stops with the finished cases saved, and the same command carries on; --overwrite starts
# anew. There is a rank per core, or per --threads cores; ROLLSWEEP_RANKS sets another number.
set -eu

# shellcheck source=jobs/lib/build.sh
source "$(dirname "$(realpath "$0")")/lib/build.sh"
# shellcheck source=jobs/lib/launch.sh
source "$root/jobs/lib/launch.sh"
# shellcheck source=jobs/lib/report.sh
source "$root/jobs/lib/report.sh"

# Copies its input for as long as that is read, and then drops the rest. It ends with its input.
relay() {
    trap '' INT TERM HUP USR1
    cat 2>/dev/null || cat >/dev/null
}

is_pipe() { [[ -p /dev/fd/$1 || -S /dev/fd/$1 ]]; }

# Open MPI's mpirun kills the run after a few writes to a pipe whose reader has left.
outlast_readers() {
    if is_pipe 1 && [[ /dev/fd/1 -ef /dev/fd/2 ]]; then
        exec > >(relay) 2>&1
    else
        ! is_pipe 1 || exec > >(relay)
        ! is_pipe 2 || exec 2> >(relay >&2)
    fi
}

launcher_needs() { need "the mpirun of Open MPI or MPICH" openmpi-bin have mpirun; }

set_up() {
    program=$(program_path)
    if in_checkout && [[ -z ${ROLLSWEEP:-} ]]; then
        # shellcheck disable=SC2119
        build_program
    fi
    provide "to start the ranks" launcher_needs || exit 1
    choose_launcher
    can_report=true
    provide "for the report, so there will be none" report_needs || can_report=false
    ! $can_report || provide_readers
}

rank_count() {
    local each=${threads:-${OMP_NUM_THREADS:-1}}
    [[ $each =~ ^[1-9][0-9]{0,5}$ ]] || each=1
    echo "${ROLLSWEEP_RANKS:-$(($(cores) > each ? $(cores) / each : 1))}"
}

choose_launcher() {
    local kind
    kind=$(mpirun_kind)
    # Within one machine, looking for network hardware and displays only costs time.
    export HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--gl}
    if [[ $kind == mpich ]]; then
        launcher=(mpirun -launcher fork -hosts localhost)
    else
        # Unless told to use loopback, mpirun fails on a machine that is offline.
        export OMPI_MCA_oob_tcp_if_include=${OMPI_MCA_oob_tcp_if_include:-lo}
        export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_orte_execute_quiet=1
        # --oversubscribe lets it count hardware threads as cores.
        launcher=(mpirun --host localhost --oversubscribe)
    fi
    launcher+=(--bind-to none -np "$(rank_count)")
}

# mpirun hides the terminal from the ranks.
show_progress_bar() {
    local size
    [[ -t 2 && ${TERM:-} != dumb ]] || return 0
    export ROLLSWEEP_PROGRESS=${ROLLSWEEP_PROGRESS:-bar}
    size=$(stty size <&2)
    ((${size#* } == 0)) || export COLUMNS=${size#* }
}

# mpirun gets a session of its own, so that the terminal's signals reach it only through the traps.
run_sweep() {
    trap 'if ((stop_requests == 0)); then request_stop; else request_stop TERM; fi' INT
    trap request_stop TERM HUP USR1
    trap 'kill -TSTP "$launcher_pid"; kill -STOP $$; kill -CONT "$launcher_pid"' TSTP
    show_progress_bar
    launch setsid "${launcher[@]}" "$program" || exit_after_stop $?
    trap - INT TERM HUP TSTP
}

# A quiet Open MPI 4 prints no "aborted" banner after a clean stop, but also no word on a crash.
exit_after_stop() {
    case $1 in
    2) ;;
    3) say "run the same command again, without --overwrite, to carry on" ;;
    *) say "the run failed with status $1; cases that were saved are kept" ;;
    esac
    exit "$1"
}

read_arguments "$@"
: "${config:=$root/configs/quickstart.yaml}"
[[ -e $config ]] || fail 2 "$config: no such file"
default_output
outlast_readers
set_up
find_current_report
if [[ -e $output ]] && ! $overwrite; then
    say "$output exists: keeping its finished cases (--overwrite starts anew)"
fi
run_sweep
! $can_report || write_report
