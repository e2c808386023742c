#!/bin/sh
# Times wavelens, and the tool that it replaces where that is installed, on the same input.
# Each line is the run with the median time of three. Every run of wavelens has an empty cache.
#
#   benches/peers.sh operators TRACE.json.gz
#   benches/peers.sh profile WORKLOAD_FOLDER
#
# WAVELENS names the executable. The script needs GNU time.
set -eu

job=$1
input=$2
wavelens=${WAVELENS:-target/release/wavelens}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WAVELENS_CACHE_DIR="$scratch/cache"

# The peers write beside their input, so each run gets a copy.
copy="$scratch/input/$(basename "$input")"

measure() {
    name=$1
    shift
    if ! command -v "$1" >/dev/null; then
        echo "$name is not installed."
        return
    fi
    : >"$scratch/runs"
    for _ in 1 2 3; do
        rm -rf "$scratch/cache" "$scratch/input"
        mkdir "$scratch/input"
        cp -R "$input" "$copy"
        start=$(date +%s%N)
        if ! /usr/bin/time -o "$scratch/memory" -f %M "$@" >"$scratch/log" 2>&1; then
            echo "$name failed: $(tail -n 1 "$scratch/log")"
            return
        fi
        echo "$(($(date +%s%N) - start)) $(cat "$scratch/memory")" >>"$scratch/runs"
    done
    sort -n "$scratch/runs" | awk -v name="$name" 'NR == 2 { printf "%-16s %8.3f s %6.0f MiB\n", name, $1 / 1e9, $2 / 1024 }'
}

case $job in
operators)
    measure wavelens "$wavelens" operators "$copy" --by shape
    measure TraceLens TraceLens_generate_perf_report_pytorch --profile_json_path "$copy" --output_csvs_dir "$scratch/report"
    ;;
profile)
    measure wavelens "$wavelens" metrics "$copy"
    measure rocprof-compute rocprof-compute analyze --path "$copy"
    ;;
*)
    echo "The first argument is operators or profile." >&2
    exit 2
    ;;
esac
