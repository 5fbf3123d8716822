#!/bin/bash
# A sweep that outlasts the time limit: it stops in time, requeues itself and resumes until done.
#
#   sbatch [--nodes=N] [--ntasks-per-node=RANKS] [--cpus-per-task=THREADS] [--time=T] \
#       jobs/long-run.sbatch CONFIG [OUTPUT] [OPTION]...

#SBATCH --job-name=rollsweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -eu
trap 'warned_early=true' USR1

# Slurm runs a copy of this script, but knows where the original is.
script=$(squeue -h -j "${SLURM_JOB_ID:?submit this script with sbatch}" -o %o)
[[ $script == /* ]] || script=$SLURM_SUBMIT_DIR/$script
# shellcheck source=jobs/lib/slurm.sh
source "${ROLLSWEEP_JOBS:-$(dirname "${script%%.sbatch*}")}/lib/slurm.sh"
run_until_done "$@"
