# shellcheck shell=bash
# Reads a job's arguments, and runs the sweep under a launcher so that signals stop it cleanly.

config=
output=
overwrite=false
threads=
options=()

# Prints a path so that no command takes it for an option.
plain_path() { if [[ $1 == -* ]]; then echo "./$1"; else echo "$1"; fi; }

read_path() {
    [[ $1 ]] || fail 2 "an empty argument names no file"
    [[ -z $config || -z $output ]] || fail 2 "one argument too many: $1"
    if [[ $config ]]; then output=$(plain_path "$1"); else config=$(plain_path "$1"); fi
}

# [CONFIG [OUTPUT]] [OPTION]..., with the options of `rollsweep run`.
read_arguments() {
    local resume=false
    while (($# > 0)); do
        case $1 in
        -h | --help) usage && exit ;;
        --) shift && break ;;
        --resume) resume=true ;;
        --overwrite) overwrite=true ;;
        -o=* | --output=* | --threads=*)
            set -- "${1%%=*}" "${1#*=}" "${@:2}"
            continue
            ;;
        -o | --output | --threads | --set | --time-limit | --reuse)
            [[ ${2:-} && $2 != --* ]] || fail 2 "$1 needs a value"
            case $1 in
            -o | --output) output=$(plain_path "$2") ;;
            --threads) threads=$2 ;;
            *) options+=("$1" "$2") ;;
            esac
            shift
            ;;
        --*) options+=("$1") ;;
        -*) fail 2 "no option $1; for a file of that name, write ./$1" ;;
        *) read_path "$1" ;;
        esac
        shift
    done
    while (($# > 0)); do
        read_path "$1"
        shift
    done
    ! $resume || ! $overwrite || fail 2 "give either --resume or --overwrite, not both"
    [[ -z $threads ]] || options+=(--threads "$threads")
}

# Names the output as the program would.
default_output() {
    local name=${config##*/}
    [[ $name != ?*.* ]] || name=${name%.*}
    : "${output:=$(plain_path "$name.h5")}"
}

# Prints openmpi or mpich, whose launchers take different options.
mpirun_kind() {
    case $(mpirun --version 2>&1) in
    *"Open MPI"* | *OpenRTE*) echo openmpi ;;
    *HYDRA*) echo mpich ;;
    *) fail 2 "need the mpirun of Open MPI or MPICH, but found $(command -v mpirun || echo none)" ;;
    esac
}

# Prints how many cases of the output are done, and how many it has.
progress() { "$1" status "$output" --count 2>/dev/null || echo "0 unknown"; }

is_finished() {
    local finished total
    read -r finished total < <(progress "$1")
    [[ $finished == "$total" ]]
}

output_stamp() { stat -L -c '%i %y' -- "$output" 2>/dev/null || true; }

stop_requests=0
launcher_pid=

# All launchers pass SIGUSR1 on to every rank and let them save in peace, whereas SIGINT and
# SIGTERM start a countdown to SIGKILL.
request_stop() {
    stop_requests=$((stop_requests + 1))
    [[ -z $launcher_pid ]] || kill -s "${1:-USR1}" "$launcher_pid" 2>/dev/null || true
}

# launch LAUNCHER... PROGRAM; gives the launcher's exit status. The caller sets the traps.
launch() {
    local mode=--resume status=0 stamp
    stamp=$(output_stamp)
    ! $overwrite || mode=--overwrite
    ((stop_requests == 0)) || return 3
    if ((EUID == 0)); then
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    fi
    "$@" run "$config" -o "$output" "$mode" "${options[@]}" </dev/null &
    launcher_pid=$!
    ((stop_requests == 0)) || kill -USR1 "$launcher_pid" 2>/dev/null || true
    # Every trap ends a wait early.
    while kill -0 "$launcher_pid" 2>/dev/null; do
        wait "$launcher_pid" || true
    done
    wait "$launcher_pid" || status=$?
    launcher_pid=
    # A rank that is still starting dies of the signal, and so does an mpirun that is already
    # ending. An untouched output may be another sweep's.
    if ((stop_requests > 0 && status == 128 + $(kill -l USR1))) &&
        [[ $(output_stamp) != "$stamp" ]] && is_finished "${!#}"; then
        status=0
    fi
    ((stop_requests == 0 || status <= 128)) || status=3
    return "$status"
}
