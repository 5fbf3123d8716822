# shellcheck shell=bash
# Writes the report of `output` as NAME.html, NAME-2.html and so on, never over another page.
# shellcheck disable=SC2154

current_report=

# Whether a page is a report of a results file with the output's name.
is_report() {
    local name
    name=$(sed 's/&/\&amp;/g; s/</\&lt;/g; s/>/\&gt;/g; s/"/\&quot;/g'"; s/'/\&#x27;/g" \
        <<<"${output##*/}")
    [[ -f $1 ]] && head -c 2000 "$1" | grep -qaxF "<title>rollsweep report: $name</title>"
}

# A report carries the time stamp of the finished output that it shows.
is_current() { [[ -e $output && ! $1 -nt $output && ! $1 -ot $output ]] && is_report "$1"; }

is_free() { [[ ! -e $1 && ! -L $1 ]]; }

# Prints the first of the report's names that is free or passes the given test.
first_name() {
    local stem=${output%.h5} number=1
    local page=$stem.html
    until is_free "$page" || "$1" "$page"; do
        page=$stem-$((++number)).html
    done
    echo "$page"
}

# Called before the run, which changes the output's time stamp.
find_current_report() {
    current_report=$(first_name is_current)
    ! is_free "$current_report" || current_report=
}

# The name is chosen only now, since a page may have been saved during the run.
write_report() {
    local report=$current_report
    if ! is_report "$report"; then
        current_report=
        if $overwrite; then report=$(first_name is_report); else report=$(first_name false); fi
    fi
    if $overwrite || [[ -z $current_report ]]; then
        ROLLSWEEP=$program PYTHONSAFEPATH=1 PYTHONPATH=$root/analysis${PYTHONPATH:+:$PYTHONPATH} \
            "$python" -m rollsweep report "$output" -o "$report" >/dev/null ||
            fail 1 "could not write the report; the results are in $output"
    fi
    touch -r "$output" "$report"
    announce "report: $(realpath -s "$report")"
}
