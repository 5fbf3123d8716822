#!/bin/sh
# A throwaway two-node Slurm cluster for tests: no systemd, no cgroups.
# Needs root and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
#
#   slurm-local.sh start DIR         start it, with all state in DIR
#   slurm-local.sh run   DIR CMD...  run sbatch, squeue, ... against it
#   slurm-local.sh stop  DIR         cancel its jobs and stop its daemons
#
# Open MPI listens on every interface, so the cluster lives in its own
# network namespace, where loopback is the only one.
set -eu

usage() { echo "usage: $0 start|run|stop DIR [CMD...]" >&2; exit 2; }
[ $# -ge 2 ] || usage
action=$1
dir=$(realpath -m "$2")
shift 2
export SLURM_CONF="$dir/slurm.conf"

# Succeeds if the pid file of daemon $1 names a live process of this cluster.
alive() { grep -qszxF "SLURM_CONF=$SLURM_CONF" "/proc/$(cat "$dir/$1.pid" 2>/dev/null)/environ"; }
dead() { ! alive "$1"; }
inside() { nsenter -t "$(cat "$dir/munged.pid")" -n "$@"; }
nodes_idle() { [ "$(inside sinfo -h -o '%D %t')" = "2 idle" ]; }
queue_empty() { [ -z "$(inside squeue -h)" ]; }

# Retries a command for up to two minutes.
await() {
    end=$(($(date +%s) + 120))
    until "$@"; do
        [ "$(date +%s)" -lt "$end" ] || { echo "$0: timed out: $* (logs in $dir)" >&2; return 1; }
        sleep 0.2
    done
}

start() {
    dead munged || { echo "$0: already running in $dir" >&2; exit 1; }
    mkdir -p "$dir/state"
    cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool-%n
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/%n.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/%n.log
TmpFS=$dir/tmp-%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
KillWait=5
NodeName=n[1-2] NodeAddr=127.0.0.1 Port=[17001-17002] Sockets=1 CoresPerSocket=2
PartitionName=test Nodes=ALL Default=YES
CONF
    mungekey --create --force --keyfile="$dir/munge.key"
    # munged holds the namespace. Slurm resolves names with AI_ADDRCONFIG,
    # which finds nothing while 127.0.0.1 is the only address: add a second.
    unshare -n sh -ec 'ip link set lo up; ip addr add 127.0.0.2/8 dev lo; exec "$@"' - \
        munged --force --socket="$dir/munge.sock" --key-file="$dir/munge.key" \
        --pid-file="$dir/munged.pid" --log-file="$dir/munged.log" --seed-file="$dir/munge.seed"
    inside slurmctld -c
    # Each node gets its own host name: mpirun then starts the ranks of its own
    # node directly, as on a real cluster, and shared-memory files do not clash.
    echo "127.0.0.1 localhost n1 n2 $(hostname)" >"$dir/hosts"
    for node in n1 n2; do
        mkdir -p "$dir/spool-$node" "$dir/tmp-$node"
        # shellcheck disable=SC2016
        inside unshare -u -m sh -ec 'hostname "$1"; mount --bind "$2" /etc/hosts; exec slurmd' \
            - "$node" "$dir/hosts"
    done
    await nodes_idle || { stop; exit 1; }
}

stop() {
    if alive slurmctld; then
        { inside scancel --partition=test && await queue_empty; } || true
    fi
    for daemon in n1 n2 slurmctld munged; do
        alive "$daemon" || continue
        kill "$(cat "$dir/$daemon.pid")"
        await dead "$daemon"
    done
}

case $action in
start) start ;;
stop) stop ;;
run)
    alive munged || { echo "$0: not running in $dir" >&2; exit 1; }
    # Open MPI skips loopback unless told, and mpirun refuses root.
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    inside "$@"
    ;;
*) usage ;;
esac
