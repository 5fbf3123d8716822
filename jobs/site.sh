# shellcheck shell=bash
# Site settings, read by every script in this folder and by tests/run.sh.
# Edit this file, or copy it and name the copy in ROLLSWEEP_SITE.

# Loads what the build and the runs need. For example:
#   module load gcc openmpi hdf5 gsl libyaml sleef cmake python
load_modules() {
    :
}

# How Slurm jobs start the ranks: srun, mpirun, or auto (srun where Slurm has PMIx, except
# with MPICH).
: "${ROLLSWEEP_LAUNCHER:=auto}"

# Each launcher's options. Ranks and threads come from the job's allocation.
# Left to itself, mpirun would bind all threads of a rank to one core.
# With MPICH, srun needs --mpi=pmi2.
: "${ROLLSWEEP_SRUN_OPTIONS:=--mpi=pmix --cpu-bind=cores}"
: "${ROLLSWEEP_MPIRUN_OPTIONS:=--bind-to none}"

# long-run.sbatch gives up after this many runs in a row that finish no case.
: "${ROLLSWEEP_MAX_STALLS:=3}"

# Whether missing packages may be installed with apt: yes or no.
: "${ROLLSWEEP_APT:=yes}"
