# shellcheck shell=bash
# Finds out what is missing, and installs it with apt or lists it. Tools and libraries are probed
# for, not looked up in dpkg, so that those from modules or conda count.

missing_names=()
missing_packages=()
python=

# need NAME "DEBIAN PACKAGES" PROBE...
need() {
    local packages
    "${@:3}" >/dev/null 2>&1 && return
    read -ra packages <<<"$2"
    missing_names+=("$1")
    missing_packages+=("${packages[@]}")
}

# need_command COMMAND ["DEBIAN PACKAGES"]
need_command() { need "$1" "${2:-$1}" have "$1"; }

# A mere folder of the same name, such as build/, is found too, but has no origin.
has_modules() {
    "$1" -c 'import importlib.util, sys
specs = map(importlib.util.find_spec, sys.argv[1:])
sys.exit(not all(spec and spec.origin for spec in specs))' "${@:2}" 2>/dev/null
}

# Sets `python` to the first interpreter that has all the given modules. Failing that, it is set to
# the one to which they should be added.
find_python() {
    local candidates=(python3 /usr/bin/python3)
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for python in "${candidates[@]}"; do
        has_modules "$python" "$@" && return
    done
    can_install || python=${candidates[0]}
    return 1
}

need_python() {
    local module package
    find_python "$@" && return
    for module; do
        package=${module,,}
        [[ $module != xdist ]] || package=pytest-xdist
        [[ $module != ensurepip ]] || package=venv
        need "Python module $module" "python3-$package" has_modules "$python" "$module"
    done
}

# sudo may ask for a password only on a terminal, and only from a user who is likely to get in.
can_install() {
    [[ $ROLLSWEEP_APT == yes ]] && have apt-get || return 1
    ((EUID != 0)) || return 0
    have sudo || return 1
    if [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  && -t 0 ]]; then
        return 0
    fi
    sudo -n true 2>/dev/null
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=120 -o DPkg::Use-Pty=0 "$@" >&2
}

# Installs those that this release has: Ubuntu, for one, has no chromium package.
install_with_apt() {
    local package available=()
    say "installing with apt: $*"
    apt_get update || say "apt-get update failed; going on with the lists at hand"
    for package; do
        if [[ $(LC_ALL=C apt-cache policy "$package") =~ Candidate:\ [0-9] ]]; then
            available+=("$package")
        fi
    done
    ((${#available[@]} > 0)) &&
        apt_get install -y --no-install-recommends --no-remove "${available[@]}"
}

list_missing() {
    say "missing $1:"
    to_log printf '    %s\n' "${missing_names[@]}"
    to_log cat <<TEXT
  On Debian or Ubuntu: sudo apt-get install ${missing_packages[*]}
  On a cluster: load their modules in ${ROLLSWEEP_SITE:-$root/jobs/site.sh}
TEXT
}

nothing_missing() {
    missing_names=() missing_packages=()
    "$1"
    ((${#missing_names[@]} == 0))
}

# provide PURPOSE FUNCTION, where FUNCTION calls `need`. Fails, with a list, if something stays
# missing.
provide() {
    nothing_missing "$2" && return
    if can_install && install_with_apt "${missing_packages[@]}"; then
        hash -r
        nothing_missing "$2" && return
    fi
    list_missing "$1"
    return 1
}

report_modules=(numpy h5py xarray matplotlib PIL plotly tqdm)
report_needs() { need_python "${report_modules[@]}"; }

has_xarray_engine() { has_modules "$python" h5netcdf || has_modules "$python" netCDF4; }

reader_needs() {
    need "Python module h5netcdf" python3-h5netcdf has_xarray_engine
    need_command h5dump hdf5-tools
}

# What the README's ways to read the results need, beyond the report's modules. apt can add modules
# only to the system's Python.
provide_readers() {
    local apt=$ROLLSWEEP_APT purpose="to read the results with xarray or h5dump; the run goes on"
    [[ $(command -v -- "$python") =~ ^(/usr)?/bin/ ]] || has_xarray_engine || apt=no
    ROLLSWEEP_APT=$apt provide "$purpose" reader_needs || true
}
