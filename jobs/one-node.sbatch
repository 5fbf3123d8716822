#!/bin/bash
# A sweep on one node, as one rank with a thread per CPU.
#
#   sbatch [--cpus-per-task=N] [--time=T] jobs/one-node.sbatch CONFIG [OUTPUT] [OPTION]...

#SBATCH --job-name=rollsweep
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --open-mode=append
set -eu
trap 'warned_early=true' USR1

# Slurm runs a copy of this script, but knows where the original is.
script=$(squeue -h -j "${SLURM_JOB_ID:?submit this script with sbatch}" -o %o)
[[ $script == /* ]] || script=$SLURM_SUBMIT_DIR/$script
# shellcheck source=jobs/lib/slurm.sh
source "${ROLLSWEEP_JOBS:-$(dirname "${script%%.sbatch*}")}/lib/slurm.sh"
run_once "$@"
