# The steps, in the order of their worth. Sourced by ci/gpu.
#
# step_NAME sets `state`. It fails if the time ran out, and is then called again by the next run.

ALL_STEPS=(conformance bench goals probe torch jax sweep huge memcheck synccheck validation report)

choose_steps() {
    local name wanted=' '
    set -f
    for name in $(tr 'A-Z,' 'a-z ' <<<"$1"); do
        case $name in
            all) name=${ALL_STEPS[*]} ;;
            timings) name='bench goals' ;;
            adapters) name='torch jax' ;;
            sweeps) name='sweep huge' ;;
            sanitizers) name='memcheck synccheck validation' ;;
            *)
                [[ " ${ALL_STEPS[*]} " == *" $name "* ]] ||
                    refuse "unknown step $name; see ci/gpu --help"
                ;;
        esac
        wanted+="$name "
    done
    set +f
    chosen=()
    for name in "${ALL_STEPS[@]}"; do [[ $wanted != *" $name "* ]] || chosen+=("$name"); done
    ((${#chosen[@]})) || refuse "--steps names no step; see ci/gpu --help"
}

list_cases() { exec "$program" list "${on_backend[@]}" --full ${selectors[@]+"${selectors[@]}"} 2>&3; }

prepare_steps() {
    local family=${backend%-emulated}
    program=$prefix/bin/dtcheck profile=()
    [[ ! -e $prefix/share/dtcheck/profiles/$family.profile.yaml ]] || profile=(--profile "$family")
    on_backend=(--backend "$backend" ${oracle[@]+"${oracle[@]}"})
    # With no device, or no oracle, this says so. The first time, it also makes the oracle's pack.
    local listing
    listing=$(mktemp)
    trap on_signal INT TERM HUP
    in_time "$listing" list_cases 3>&2 || outcome=0
    cases=$(cat "$listing")
    rm "$listing"
    ((outcome == 0)) || exit 2
    # Each worker of JAX would otherwise take three quarters of the device's memory.
    export XLA_PYTHON_CLIENT_PREALLOCATE=false
}

# select_cases [GREP-FLAG] PATTERN: sets `found` to the selected cases that match.
select_cases() {
    local id
    found=()
    while read -r id; do found+=("$id"); done < <(grep -E "$@" <<<"$cases")
}

has_cases() {
    ((${#found[@]} == 0)) || return 0
    state="left out, as no such case is selected"
    return 1
}

state_for() {
    case $1 in
        0) state=passed ;;
        1) state=failed ;;
        *) state="could not run (status $1)" ;;
    esac
}

# whole COMMAND...: a step that has no parts.
whole() {
    in_time "$log" "$@" || return 1
    state_for "$outcome"
}

# in_parts SIZE COMMAND...: has `dtcheck run` check the cases in `found`, about SIZE at a time. They
# are its last arguments, unless `listed` is false. A part that is cut short is kept apart, since it
# will run again.
in_parts() {
    local size=$1 parts=$folder/$name.parts part count ids=()
    shift
    has_cases || return 0
    ! $listed || ids=("${found[@]}")
    count=$(((${#found[@]} + size - 1) / size))
    mkdir -p "$parts"
    for ((part = 1; part <= count; part++)); do
        [[ ! -e $parts/$part.json ]] || continue
        state="unfinished, after $((part - 1)) of $count parts"
        [[ ! -e $parts/failed ]] || state+=", of which one has failed"
        note "$name" "$state"
        ((part == 1)) || pack
        rm -f "$parts/cut-short.json"
        in_time "$log" "$@" --summary --shard "$part/$count" --json "$parts/cut-short.json" \
            ${ids[@]+"${ids[@]}"} || return 1
        if ((outcome > 1)) && ! all_skipped "$parts/cut-short.json"; then
            state_for "$outcome"
            return
        fi
        ((outcome != 1)) || touch "$parts/failed"
        [[ ! -e $parts/cut-short.json ]] || mv "$parts/cut-short.json" "$parts/$part.json"
    done
    local summary=$log
    ((count > 1)) || summary=/dev/null
    "$program" merge --json "$folder/$name.json" "$parts"/[0-9]*.json >>"$summary" 2>>"$log" &&
        outcome=0 || outcome=$?
    state_for "$outcome"
    ! all_skipped "$folder/$name.json" || state="left out, as every case was skipped; see $name.json"
    [[ ! -e $parts/failed ]] || state=failed
    [[ ! -e $folder/$name.json ]] || rm -r "$parts"
}

all_skipped() { grep -qs '"verdict": *"nothing' "$1"; }

# check SIZE JOBS [FLAG...]
check() {
    in_parts "$1" "$program" run "${on_backend[@]}" ${profile[@]+"${profile[@]}"} --jobs "${@:2}"
}

# The default run has too many cases to list.
select_default_run() {
    select_cases -v '/(sweep|huge)$'
    listed=false
}

step_conformance() {
    select_default_run
    check 2500 "$jobs" ${selectors[@]+"${selectors[@]}"}
}

step_bench() {
    local bench=("$program" bench --backend "$backend" ${profile[@]+"${profile[@]}"}
        ${selectors[@]+"${selectors[@]}"})
    if [[ $backend == *-emulated ]]; then
        state="left out, as $backend is emulated"
    elif [[ ! -e $prefix/lib/dtcheck/bench.so ]]; then
        state="left out, as Google Benchmark was missing from the build"
    elif ! "${bench[@]}" --list >/dev/null 2>&1; then
        state="left out, as no kernel is selected"
    else
        whole "${bench[@]}" --json "$folder/bench.json"
    fi
}

step_goals() {
    if [[ $backend != cuda ]]; then
        state="left out, as only cuda has goals"
    elif ((${#selectors[@]})); then
        state="left out, as selectors narrow the run"
    elif ! python_has "ml_dtypes, numpy"; then
        state="left out, as $python lacks numpy or ml_dtypes"
    else
        race_in_parts
    fi
}

# The goals take minutes, so the kernels of each glob have a table of their own, and a run resumes
# between them.
race_in_parts() {
    local globs=('[a-b]*' 'c*' '[d-m]*' '[n-z]*') parts=$folder/goals.parts part
    mkdir -p "$parts"
    for part in "${!globs[@]}"; do
        [[ ! -e $parts/$part ]] || continue
        in_time "$log" "$python" "$root/benchmarks/peers" --build "$prefix" --backend cuda \
            --only "${globs[part]}" || return 1
        ((outcome < 2)) || { state_for "$outcome" && return; }
        echo "$outcome" >"$parts/$part"
        pack
    done
    state_for "$(sort -n "$parts"/* | tail -n 1)"
    rm -r "$parts"
}

# A probe declares nothing, so a departure that it finds is no failure.
step_probe() {
    local f8='f8(e4m3fn|e5m2)'
    local products="matmul/(f16/f16|bf16/bf16|f32/f32)|scaled_matmul/$f8/$f8/f32"
    select_cases "^($products|sum/f32)/values\$"
    has_cases || return 0
    whole "$program" probe "${on_backend[@]}" --jobs "$jobs" --output "$folder/probe.yaml" \
        --json "$folder/probe.json" "${found[@]}"
}

# adapter CODE: checks the library that the step is named for, if the Python code finds its device.
adapter() {
    if [[ $backend == *-emulated || $backend == reference ]]; then
        state="left out, as $backend has no device"
        return
    fi
    in_time "$log" "$python" -c "$1" "$backend" || return 1
    if ((outcome)); then
        state="left out, as $python has no $name that runs on $backend"
        return
    fi
    select_default_run
    in_parts 1000 "$program" run --backend "$name" ${oracle[@]+"${oracle[@]}"} --jobs "$jobs" \
        --option "device=$backend" --profile "$name" --known "$name" ${selectors[@]+"${selectors[@]}"}
}

step_torch() { adapter 'import sys, torch; torch.ones(1, device=sys.argv[1]).sum().item()'; }
step_jax() { adapter 'import sys, jax; jax.devices(sys.argv[1])'; }

step_sweep() {
    select_cases '/sweep$'
    check 8 "$jobs"
}

step_huge() {
    select_cases '/huge$'
    check 1 1
}

# under_checker COMMAND...: addressing does not turn on values, so these are layouts, of each kernel
# and in each width.
under_checker() {
    local pointwise='cast/f32/.*|cast/(f16|f8e4m3fn|i64|c128)/f32|cast_stochastic/f32/.*|where/.*'
    local arithmetic='add/(f32/f32|bf16/bf16|i8/i8|i64/i64|c64/c64|c128/c128)|less/f32/f32'
    local functions='(fma|sin|gelu)/(bf16|f32|f64)'
    local rows='(sum|argmax|cumulative_sum|.*softmax|var|.*_norm)/(i8|bf16|f32|f64|c64)'
    local products='matmul/.*|scaled_matmul/(f8e4m3fn/f8e4m3fn|bf16/i4)/.*|block_matmul/q4_0/f32'
    local codes='.*quantize.*|choose_qparams/f32/.*|.*pack/.*'
    if ((${#selectors[@]})); then
        select_cases -v '/(sweep|huge)$'
    else
        select_cases "^($pointwise|$arithmetic|$functions|$rows|$products|$codes)/layout\$"
    fi
    in_parts 64 "$@" "$program" run "${on_backend[@]}" ${profile[@]+"${profile[@]}"} \
        --jobs "$jobs" --timeout 600
}

sanitize() {
    local sanitizer=(compute-sanitizer --tool "$name" --target-processes all --error-exitcode 1)
    if [[ $backend != cuda ]]; then
        state="left out, as it serves only cuda"
    elif ! command -v compute-sanitizer >/dev/null; then
        state="left out, as compute-sanitizer is not on the path"
    else
        in_time "$log" "${sanitizer[@]}" "$program" eval --backend cuda negative f32:1 || return 1
        if grep -q 'Device not supported' "$log"; then
            state="left out, as compute-sanitizer does not support this device"
        else
            under_checker "${sanitizer[@]}"
        fi
    fi
}

step_memcheck() { sanitize; }
step_synccheck() { sanitize; }

step_validation() {
    state="left out, as it serves only mps"
    [[ $backend != mps ]] || under_checker env MTL_DEBUG_LAYER=1 MTL_SHADER_VALIDATION=1
}

step_report() {
    local results=() file
    for file in "$folder"/*.json; do
        [[ ! -e $file || $file == */probe.json ]] || results+=("$file")
    done
    if ((${#results[@]} == 0)); then
        state="left out, as there are no results"
    elif python_has "jinja2, msgspec, pygal, scipy"; then
        whole "$program" report "${results[@]}" --html "$folder/report.html"
    else
        state="left out; run \`dtcheck report\` on the folder where dtcheck is installed"
    fi
}

# A step that has passed or failed is not run again. The report is, since there may be more to show.
run_steps() {
    local name log state listed started lines
    for name in "${chosen[@]}"; do
        [[ $name != report && $(state_of "$name") =~ ^(passed|failed|unfinished) ]] ||
            note "$name" "unfinished, as it has not started"
    done
    pack
    for name in "${chosen[@]}"; do
        [[ $(state_of "$name") == unfinished* ]] && has_time || continue
        echo "== $name"
        log=$folder/$name.log listed=true started=$SECONDS lines=0
        [[ ! -e $log ]] || lines=$(wc -l <"$log")
        state="unfinished, as it was cut short"
        "step_$name" || true
        if [[ -e $log ]]; then
            echo "ci/gpu: $state; $((SECONDS - started)) s" >>"$log"
            tail -n "+$((lines + 1))" "$log" | tail -n 60
        fi
        note "$name" "$state"
        pack
    done
}
