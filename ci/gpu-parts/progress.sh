# The time budget, the record of what is done, and the archive. Sourced by ci/gpu.
#
# FOLDER/run.txt says which run the folder holds. steps.txt has a line for each step, and
# STEP.parts/ the finished parts of a step that is not.

deadline='' cut_short=false running='' watchdog=''
GRACE_SECONDS=3 # for a command to write what it has, once it is told to stop

# The end of the budget is kept for stopping a command, and for the archive.
set_deadline() {
    [[ -n $1 ]] || return 0
    [[ $1 =~ ^([1-9][0-9]{0,6})([sSmM]?)$ ]] ||
        refuse "--budget takes seconds, or minutes as in 9m, not $1"
    local seconds=${BASH_REMATCH[1]}
    [[ ${BASH_REMATCH[2]} != [mM] ]] || seconds=$((seconds * 60))
    deadline=$((seconds - (seconds < 50 ? seconds / 5 : 10)))
}

has_time() {
    [[ -z $deadline ]] || ((SECONDS < deadline)) || cut_short=true
    ! $cut_short
}

# watch TIME: ends the command that is running at that value of SECONDS, or if this script is killed.
# The command and its watchdog are process groups of their own.
watch() {
    [[ -z $watchdog ]] || kill -KILL -- "-$watchdog" 2>/dev/null || true
    set -m
    (
        while kill -0 $$ && [[ -z $1 || $SECONDS -lt $1 ]]; do sleep 0.25; done
        kill -TERM -- "-$running"
        sleep $GRACE_SECONDS
        kill -KILL -- "-$running"
    ) </dev/null &>/dev/null &
    watchdog=$!
    set +m
    disown "$watchdog"
}

on_signal() {
    cut_short=true
    [[ -z $running ]] || watch 0
}

# in_time LOG COMMAND...: runs it until the deadline, and sets `outcome` to its status. Fails if the
# time ran out first.
in_time() {
    local log=$1
    shift
    has_time || return 1
    set -m
    "$@" </dev/null >>"$log" 2>&1 &
    running=$!
    set +m
    watch "$deadline"
    while kill -0 "$running" 2>/dev/null; do wait "$running" 2>/dev/null || true; done
    wait "$running" 2>/dev/null && outcome=0 || outcome=$?
    [[ -z $watchdog ]] || kill -KILL -- "-$watchdog" 2>/dev/null || true
    has_time || kill -KILL -- "-$running" 2>/dev/null || true # what it started, too
    running='' watchdog=''
    ! $cut_short
}

state_of() { sed -n "s/^$1: //p" "$folder/steps.txt"; }

# note STEP STATE: replaces the step's line, or adds it.
note() {
    awk -v step="$1:" -v line="$1: $2" \
        '$1 == step { $0 = line; found = 1 } { print } END { if (!found) print line }' \
        "$folder/steps.txt" >"$folder/.steps" && mv "$folder/.steps" "$folder/steps.txt"
}

# It is written again after each piece of work, so that even SIGKILL leaves a whole one.
pack() {
    (cd "$folder" && tar -cf - --exclude "./${archive##*/}" ./*) |
        gzip -1 >"$folder/.archive" && mv "$folder/.archive" "$archive" ||
        refuse "$archive cannot be written; name another with --archive"
}

describe_run() {
    echo "format: dtcheck-gpu-run 1"
    echo "backend: $backend"
    echo "build: $(cat "$prefix/bin/dtcheck" "$prefix/lib/dtcheck/backends/$backend.so" | cksum)"
    echo "selectors: ${selectors[*]-}"
}

open_folder() {
    local is_empty=true
    [[ -z $(ls -A "$folder" 2>/dev/null) ]] || is_empty=false
    local earlier='' kept origin=$folder
    if [[ -z $steps && -e $archive ]]; then
        kept=$(mktemp "$archive.XXXXXX") && mv "$archive" "$kept"
        echo "ci/gpu: an earlier $archive is now $kept"
    fi
    if ! $is_empty; then
        earlier=$(cat "$folder/run.txt" 2>/dev/null) || earlier=none
    elif [[ -e $archive ]]; then
        origin=$archive
        earlier=$(tar -xOzf "$archive" ./run.txt 2>/dev/null) || earlier=none
    fi
    [[ -z $earlier || $earlier == "$(describe_run)" ]] ||
        refuse "$origin is not a run of this backend, build and selectors; name another --folder"
    mkdir -p "$folder" || refuse "$folder cannot be made; name another with --folder"
    ! $is_empty || [[ -z $earlier ]] || tar -xzf "$archive" -C "$folder"
    describe_run >"$folder/run.txt"
    touch "$folder/steps.txt"
    # Parts are merged only if they name one commit, and the build is the same.
    [[ -e $folder/commit.txt ]] ||
        echo "${DTCHECK_COMMIT-$(git -C "$root" rev-parse HEAD 2>/dev/null)}" >"$folder/commit.txt"
    DTCHECK_COMMIT=$(cat "$folder/commit.txt")
    export DTCHECK_COMMIT
    {
        date -u
        uname -srm
        nvidia-smi || system_profiler SPDisplaysDataType || true
    } >>"$folder/machine.txt" 2>/dev/null
}

# The status is that of the chosen steps, whether this run or an earlier one made them.
finish() {
    local name status=0
    pack
    echo "== results are in $folder, and in $archive"
    cat "$folder/steps.txt"
    for name in "${chosen[@]}"; do
        case $(state_of "$name") in
            "could not run"*) status=2 ;;
            failed* | *"has failed"*) status=$((status == 2 ? 2 : 1)) ;;
            unfinished*) status=$((status ? status : 3)) ;;
        esac
    done
    ! $cut_short || echo "== it was cut short; to resume, run it again with --steps"
    exit "$status"
}
