#!/bin/bash
# Fuzzes the readers of configs, tables and formulas under ASan and UBSan, for SECONDS each.
#
#   tests/fuzz/run.sh SECONDS [config | table | formula]...
#   tests/fuzz/run.sh --fixed [config | table | formula]...
#
# --fixed is for the tests: a quick build, and the same inputs every time.
# Needs clang with libFuzzer and a finished build. Findings and corpora go to build/fuzz/.
set -eu

root=$(realpath "$(dirname "$0")/../..")
build=$(realpath -m -- "${ROLLSWEEP_BUILD:-$root/build}")
seconds=${1:?usage: tests/fuzz/run.sh SECONDS [config | table | formula]...}
shift
(($# > 0)) || set -- config table formula

work=$build/fuzz optimise=-O1 extent=(-max_total_time="$seconds" -timeout=20)
declare -A fixed_runs=([config]=6000 [table]=3000 [formula]=1500)
if [[ $seconds == --fixed ]]; then
    # The values that the code compares include addresses, which change from run to run.
    work=$work/fixed optimise=-O0 extent=(-seed=1 -use_cmp=0 -reload=0 -timeout=120)
    rm -rf "$work"
fi

mkdir -p "$work"/{config,table,formula,objects}
cp "$root"/configs/*.yaml "$work/config"
printf 'sweeps: {a: &a {model: cup, sample: {table: t}}, b: {<<: *a}}\fshake_force=[1, pi/2]' \
    >"$work/config/merge"
for model in "$root"/configs/models/*.yaml; do
    { printf 'model: m.yaml\nparameters: {duration: [1, 2]}\v' && cat "$model"; } \
        >"$work/config/model_${model##*/}"
done
printf 'duration,gravity,kinematics\n1,9.8,exact\n"2",1e-3,ARC_LENGTH\n' >"$work/table/commas"
printf '\xef\xbb\xbfTitle;\r\n;\r\nDuration (s);Gravity\r\n1,5;1,234\r\n' >"$work/table/semicolons"
printf 'duration\tmax_steps\n0.5\t1000\n' | iconv -t UTF-16 >"$work/table/tabs"
printf '# duration gravity id\n# ms [cm s^-2] -\n1e3 981 7\n# end\n' >"$work/table/spaces"
printf ',Shake Phase (\xb0),note\n0,90,"a, b"\n1,45,n/a\n' >"$work/table/index"
printf '"Time (s)",a_mg\n0,1\n0.1,-2\n0.25,3E0\n0.3,1\n0.5,0\n0.7,2\n' >"$work/table/curve"
printf 'a\nb\nUNITS OF G\nNPTS= 8, DT= .01 SEC\n.1E-02-.2D0 3 4 5\n6 7 8\n' >"$work/table/record"
printf 'sweep,case,gravity,status,steps,impacts\nball,0,1,ok,5,\n' >"$work/table/export"
printf 'road(x) + max(quake(2 * road(t, 1), 2)) - b(1, 3)' >"$work/formula/curves"
printf '2pi * -x^2 / (1_0 + 1e-3) ** .5 - 90 * deg' >"$work/formula/arithmetic"
printf 'not a <= b or a != 1 and if(finite(c), mod(a, b), min(a, b, 0)) == \xcf\x80' \
    >"$work/formula/conditions"
printf 'max(centre.y) - mean(hypot(x, z)) + atan2(sqrt(std(t)), log10(last(t)))' \
    >"$work/formula/reductions"

flags=(-std=c11 -D_GNU_SOURCE "$optimise" -g -I "$root/src" -I "$root/tests" -fno-sanitize-recover=all)
cd "$work/objects"
clang "${flags[@]}" -fsanitize=fuzzer-no-link,address,undefined -c "$root"/src/{config,curve,formula,model/own,plan,study,util}/*.c \
    "$root/src/model/create.c"
for target; do
    clang "${flags[@]}" -fsanitize=fuzzer,address,undefined -o "$work/fuzz_$target" \
        "$root/tests/fuzz/fuzz_$target.c" ./*.o "$build/src/model/libmodels.a" \
        -lyaml -lgsl -lgslcblas -lm
    corpus=$work/$target inputs=("$work/$target")
    if [[ $seconds == --fixed ]]; then # a folder would be read in the file system's order
        printf '%s\n' "$corpus"/* | LC_ALL=C sort | paste -sd, | tr -d '\n' >"$corpus.list"
        inputs=(-seed_inputs=@"$corpus.list" -runs="${fixed_runs[$target]}")
    fi
    "$work/fuzz_$target" "${extent[@]}" -max_len=4096 -verbosity=0 \
        -close_fd_mask=2 -print_final_stats=1 -artifact_prefix="$work/" "${inputs[@]}" \
        2>"$work/$target.log" ||
        { tail -n 60 "$work/$target.log" && exit 1; }
    echo "$target: $(sed -n 's/^stat::number_of_executed_units: //p' "$work/$target.log") inputs, no finding"
done
