#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What tracking allocations costs, beside heaptrack. docs/performance.md has the method.
set -eu
PATH=$PWD/build:$PWD/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# race TITLE COMMAND
race() {
	hyperfine -N --style none --runs 5 --export-json times "$2" \
		"pmubench-ctl record --source faults --allocs -f -o ours -- $2" "heaptrack -o theirs $2" 2>/dev/null
	jq -r '[.results[].median] | @tsv' times | awk -v title="$1" '{
		printf "%s: %.2f s alone; record --allocs adds %.2f s, heaptrack %.2f s (%.1fx)\n",
			title, $1, $2 - $1, $3 - $1, ($3 - $1) / ($2 - $1) }'
}

race "5 million pairs of malloc and free" 'alloc-churn 5000000'
echo "  the recording: $(($(stat -c %s ours) / 1000000)) MB"
race "the same in two threads" 'alloc-churn 2500000 2'
export PYTHONMALLOC=malloc
race "python3, with deep stacks" \
	"/usr/bin/python3 -c 'import json; json.loads(json.dumps([{str(i): [i]} for i in range(200000)]))'"
