# shellcheck shell=bash
# Reads a job's arguments, and runs the sweep under a launcher so that signals stop it cleanly.

config=
output=
overwrite=false
threads=
options=()

# [CONFIG [OUTPUT]] [OPTION]..., with the options of `rollsweep run`.
read_arguments() {
    while (($# > 0)); do
        case $1 in
        -h | --help) usage && exit ;;
        --resume) ;;
        --overwrite) overwrite=true ;;
        --output=* | --threads=*)
            set -- "${1%%=*}" "${1#*=}" "${@:2}"
            continue
            ;;
        -o | --output | --threads | --set | --time-limit)
            (($# > 1)) || fail 2 "$1 needs a value"
            case $1 in
            -o | --output) output=$2 ;;
            --threads) threads=$2 ;;
            *) options+=("$1" "$2") ;;
            esac
            shift
            ;;
        -*) options+=("$1") ;;
        *)
            [[ -z $config || -z $output ]] || fail 2 "one argument too many: $1"
            if [[ $config ]]; then output=$1; else config=$1; fi
            ;;
        esac
        shift
    done
    [[ -z $threads ]] || options+=(--threads "$threads")
}

# Names the output as the program would.
default_output() {
    local name=${config##*/}
    : "${output:=${name%.*}.h5}"
}

# Prints how many cases of the output are done, and how many it has.
progress() { "$1" status "$output" --count 2>/dev/null || echo "0 unknown"; }

is_finished() {
    local finished total
    read -r finished total < <(progress "$1")
    [[ $finished == "$total" ]]
}

stop_requests=0
launcher_pid=

# Both launchers pass SIGUSR1 on to every rank and let them save in peace, whereas SIGINT and
# SIGTERM start a countdown to SIGKILL.
request_stop() {
    stop_requests=$((stop_requests + 1))
    [[ -z $launcher_pid ]] || kill -s "${1:-USR1}" "$launcher_pid" 2>/dev/null || true
}

# launch LAUNCHER... PROGRAM; gives the launcher's exit status. The caller sets the traps.
launch() {
    local mode=--resume status=0
    ! $overwrite || mode=--overwrite
    ((stop_requests == 0)) || return 3
    if ((EUID == 0)); then
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    fi
    "$@" run "$config" -o "$output" "$mode" "${options[@]}" </dev/null &
    launcher_pid=$!
    # Every trap ends a wait early.
    while kill -0 "$launcher_pid" 2>/dev/null; do
        wait "$launcher_pid" || true
    done
    wait "$launcher_pid" || status=$?
    launcher_pid=
    # A rank that is told to stop while it is still starting dies of the signal.
    ((stop_requests == 0 || status <= 128)) || status=3
    return "$status"
}
