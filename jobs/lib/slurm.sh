# shellcheck shell=bash
# The body of the Slurm scripts.

# shellcheck source=jobs/lib/build.sh
source "$(dirname "${BASH_SOURCE[0]}")/build.sh"
# shellcheck source=jobs/lib/launch.sh
source "$root/jobs/lib/launch.sh"

# One task of an array has the array's own id, which to scontrol means every task.
job=$SLURM_JOB_ID
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

terminated=false
trap request_stop USR1 INT
trap 'terminated=true; request_stop' TERM
! ${warned_early:-false} || request_stop USR1

choose_launcher() {
    # Some Slurm versions set SLURM_NTASKS only for --ntasks.
    local ranks=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}
    local cpus=${SLURM_CPUS_PER_TASK:-1} site_options kind
    if [[ $ROLLSWEEP_LAUNCHER == auto ]]; then
        ROLLSWEEP_LAUNCHER=mpirun
        if [[ $(srun --mpi=list 2>&1) == *pmix* && $(mpirun_kind 2>/dev/null) != mpich ]]; then
            ROLLSWEEP_LAUNCHER=srun
        fi
    fi
    # A login shell's OMP_NUM_THREADS must not decide for the job.
    export OMP_NUM_THREADS=$cpus
    case $ROLLSWEEP_LAUNCHER in
    srun)
        # srun does not inherit --cpus-per-task in every Slurm version. --wait ends the step if a
        # rank dies, yet lets all ranks leave by themselves after a clean stop.
        read -ra site_options <<<"$ROLLSWEEP_SRUN_OPTIONS"
        launcher=(srun --ntasks="$ranks" --cpus-per-task="$cpus" --export=ALL
            --kill-on-bad-exit=0 --wait=5)
        ;;
    mpirun)
        read -ra site_options <<<"$ROLLSWEEP_MPIRUN_OPTIONS"
        kind=$(mpirun_kind)
        launcher=(mpirun -np "$ranks")
        # MPICH passes on the whole environment by itself.
        [[ $kind == mpich ]] || launcher+=(-x OMP_NUM_THREADS)
        ;;
    *) fail 2 "ROLLSWEEP_LAUNCHER must be srun, mpirun or auto, not '$ROLLSWEEP_LAUNCHER'" ;;
    esac
    launcher+=("${site_options[@]}")
    say "job $job, run $((${SLURM_RESTART_COUNT:-0} + 1)): ${launcher[*]}"
}

# A requeued job gets the same arguments again. It must not discard its own work, nor resume the old
# file if it was stopped before replacing it. Until then, a note beside that file holds its inode.
overwrite_once() {
    old_file_note=$output.replace-$SLURM_JOB_ID
    if ((${SLURM_RESTART_COUNT:-0} > 0)); then
        old_file_remains || overwrite=false
    elif [[ -f $output ]]; then
        stat -L -c %i -- "$output" >"$old_file_note" || fail 2 "cannot write beside $output"
    fi
    trap 'if job_is_wanted || ! old_file_remains; then rm -f -- "$old_file_note"; fi' EXIT
}

old_file_remains() {
    [[ -f $old_file_note && $(<"$old_file_note") == "$(stat -L -c %i -- "$output")" ]]
}

prepare_job() {
    read_arguments "$@"
    [[ $config ]] || fail 2 "no config given; usage: sbatch SCRIPT CONFIG [OUTPUT] [OPTION]..."
    default_output
    ! $overwrite || overwrite_once
    program=$(program_path)
    # An existing build is left alone: other jobs may be part-way through a sweep with it.
    # shellcheck disable=SC2119
    [[ -x $program ]] || ROLLSWEEP_APT=no build_program
    choose_launcher
}

# Gives the launcher's status. A run records itself in the output before its first case, so a
# failure that leaves the output untouched came before any work, and sets `started` to false.
launch_job() {
    local status=0 stamp
    stamp=$(output_stamp)
    started=true
    launch "${launcher[@]}" "$program" || status=$?
    if [[ $status != [023] && $(output_stamp) == "$stamp" ]] && ((stop_requests == 0)); then
        started=false
        say "the run failed with status $status before it began. Unless rollsweep names a cause" \
            "above, check that the launcher (${launcher[*]}) suits the program's MPI library;" \
            "ROLLSWEEP_LAUNCHER and its options are set in ${ROLLSWEEP_SITE:-$root/jobs/site.sh}"
    fi
    return "$status"
}

run_once() {
    local status=0
    prepare_job "$@"
    launch_job || status=$?
    ((status != 3)) || say "stopped early; submit the job again, without --overwrite, to carry on"
    return "$status"
}

# False once the job is being cancelled, or requeued by Slurm itself. The ranks can learn of that
# before this shell does, and requeueing would bring a cancelled job back.
job_is_wanted() {
    ! $terminated && [[ $(scontrol show job "$job") == *JobState=RUNNING* ]]
}

# Counts the runs in a row that finished no case, in a file that exists only while there are any.
count_stall() {
    local stalls
    stalls=$(($(cat "$stall_file" 2>/dev/null || true) + 1))
    if ((stalls >= ROLLSWEEP_MAX_STALLS)) || ! echo "$stalls" >"$stall_file"; then
        rm -f "$stall_file"
        fail 1 "giving up after $stalls run(s) in a row that finished no case;" \
            "see the messages above, and whether one case needs more than the job's time limit"
    fi
}

run_until_done() {
    local status=0 before=0 after=0 total=unknown
    prepare_job "$@"
    stall_file=$output.stalls-$SLURM_JOB_ID
    $overwrite || read -r before total < <(progress "$program")
    launch_job || status=$?
    # Once a job has been requeued, a failed start is more likely a node's fault, and may pass.
    $started || ((${SLURM_RESTART_COUNT:-0} > 0)) || fail 1 "not requeueing a job that cannot start"
    if ((status == 0 || status == 2)) || ! job_is_wanted; then
        rm -f "$stall_file"
        return "$status"
    fi
    if ! $overwrite || ! old_file_remains; then
        read -r after total < <(progress "$program")
    fi
    if ((after > before)); then rm -f "$stall_file"; else count_stall; fi
    if [[ $total == unknown ]]; then
        say "no case done yet; requeueing"
    else
        say "$after of $total cases done; requeueing"
    fi
    scontrol requeue "$job" ||
        fail 3 "Slurm refused to requeue the job; submit it again to carry on"
    return 3
}
