#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Every view and filter, on a recording whose answers are planted.
. tests/tap.sh
. tests/scene.sh

# rows JQ-FILTER REPORT-ARGUMENT...: the filter's value for each row, on one line.
rows() {
	filter=$1
	shift
	query "[.rows[] | $filter] | join(\", \")" report "$@"
}

named='"\(.name) \(.samples)"'
check_eq "summary" "$(query '[.samples, .lost, .miss_cycles, .local_percent, .no_function_percent, .no_object_percent,
	.functions[0].name, .objects[0].samples, .advice[0].remedy] | join(" ")' report)" "1000 0 186560 49 2 1 sum 600 replicate"
check_eq "threads" "$(rows '"\(.tid) \(.local) \(.remote) \(.cpu_changes)"' threads)" "10 465 70 1, 11 10 440 0, 20 15 0 0"
check_eq "nodes" "$(query '[(.rows[] | .name, .samples, .cpu_samples), (.cpus[] | .cpu, .samples),
	(.programs[] | .name, .samples), (.node_changes[] | .tid, .changes)] | join(" ")' report nodes)" \
	"Node 0 980 490 Node 1 20 510 0 475 1 15 4 450 5 60 app 985 child 15 10 1"
check_eq "functions" "$(rows "$named" functions)" "sum 600, bump 260, main 110, [unknown] 20, do_syscall 10"
check_eq "are split by node" "$(query '.rows[0] | [.miss_cycles, .local_percent, .node_0, .node_1] | join(" ")' report functions)" "165000 50 600 0"
check_eq "and carry their error" "$(query '.rows[0] | [.share_percent, (.share_error * 100 | round)] | join(" ")' report functions)" "60 307"
check_eq "--sort and --top" "$(rows .name functions --stores --top 1) $(rows .name functions --tid 10 --time 800us- --sort cycles --top 1)" "bump main"
check_eq "lines" "$(rows "$named" lines --top 2)" "app.c:$(line_of 'long sum') 600, app.c:$(line_of 'void bump') 260"
check_eq "mappings" "$(rows "$named" mappings | sed "s|$work/||")" "[anon] 750, app 200, /dev/shm/ring 20, [kernel] 10, [stack] 10, [unknown] 10"

table="make_table (app.c:$(line_of '*make_table'))" scratch="make_scratch (app.c:$(line_of '*make_scratch'))"
xmalloc="xmalloc (app.c:$(line_of '*xmalloc'))"
check_eq "objects" "$(rows '"\(.kind) \(.name) \(.samples)"' objects)" \
	"heap $table 600, global counters 200, heap $scratch 85, heap $xmalloc 40, named slab 25, mapping /dev/shm/ring 20, kernel [kernel] 10, stack [stack] 10, unknown [unknown] 10"
check_eq "a reused address goes to the site of its time" \
	"$(rows '"\(.function) \(.samples)"' objects --single --virt 0x10900000-0x10900100)" "make_scratch 80, xmalloc 40, make_scratch 5"
check_eq "--skip-frames looks past a wrapper" "$(rows .function objects --skip-frames 'x*' --virt 0x10900000-0x10900100)" "make_scratch, main"
check_eq "who allocated, touched first and uses it" \
	"$(query '.rows[0] | [.allocated_by, .bytes, .threads[].samples] | join(" ")' report objects) $(rows .first_touched_by objects --site slab)" \
	"app/10 8388608 300 300 worker/11"
check_eq "moved and misplaced" "$(rows '"\(.thread_moved) \(.placed_badly)"' objects --site 'make_*')" "0 300, 60 0"

id=$(rows .id objects --site make_table)
check_eq "object" "$(query '[.range, .stack[].function, .functions[0].name, ([.pages[].samples] | add),
	([.timeline[]."11"] | add), (.pages | length)] | join(" ")' report object "$id")" "0x10000000-0x10800000 make_table main sum 600 300 16"
check_eq "its ID holds under a filter" "$(rows '"\(.tid) \(.samples)"' object "$id" --remote)" "11 300"
check_eq "pages" "$(query '[.rows[0].samples, .rows[1].name, .zones[0].samples, .zones[0].site, (.migrated[] | .site, .migrations)] | join(" ")' report pages)" \
	"200 0x10900000 600 $table slab 1"
check_eq "physical ones, and --zone-gap" "$(rows .name pages --physical --site slab) $(query '.zones[0].samples' report pages --zone-gap 8M)" \
	"0x10a00000, 0x410a00000 745"
for pid in $(seq 100 139); do
	printf '%s\n' "exec pid=$pid tid=$pid text=short" "op n=$pid at=0x1000" "op n=1 at=0x2000" exit
done | synthesize many
check_eq "the pages of processes that have ended" "$(query '[.pages, .rows[].pid, .zones[].samples] | join(" ")' report pages many --top 2)" \
	"80 139 138 140 139"

check_eq "sharing" "$(rows .name sharing)" "$table, counters, /dev/shm/ring"
check_eq "a mapping is one object in two processes" "$(rows "$named" sharing --between pid:10,child)" "/dev/shm/ring 20"
check_eq "--private-to" "$(rows "$named" sharing --private-to 11)" "slab 25"
check_eq "true and false sharing" \
	"$(query '[.cache_lines[] | .sharing, .contended, .name, ([.touches[].offset] | unique[]), .touches[0].function] | join(" ")' report sharing)" \
	"false 80 counters 0 8 bump true 40 counters 0 bump"
for tid in 1 2; do
	echo "op pid=1 tid=$tid n=500 at=$((4096 + tid * 8)) source=far modified=1 ip=0xffffffff81000000 ips=65536"
done | synthesize crowded
check_eq "a line that very many instructions use loses no sample" \
	"$(query '.cache_lines[0] | [.sharing, (.touches | length, (map(.contended) | add))] | join(" ")' report sharing crowded)" "false 258 1000"
check_eq "sources" "$(rows "$named" sources)" "l1 240, l2 40, near-cache 40, far-cache 80, local-dram 300, remote-dram 300"
check_eq "latency" "$(query '[.timed, .p50, .p99, (.rows[] | select(.samples > 0) | .name, .samples)] | join(" ")' report latency)" \
	"760 200 350 12-15 40 96-127 40 192-255 380 256-383 300"
check_eq "tlb" "$(query '[(.rows[], .page_sizes[], .sites[] | .name, .samples), .rows[1].refill_cycles] | join(" ")' report tlb)" \
	"L1 hit 700 Walk 300 4 KiB 960 2 MiB 40 $table 300 9000"
check_eq "advice" "$(rows '"\(.remedy) \(.name) \(.miss_cycles)"' advice)" "replicate $table 105000, pad counters 17000, huge-pages $table 9000"

check_eq "samples as CSV" "$(pmubench-ctl report samples --format csv --site xmalloc 2>log | cut -d , -f 2-7,9-15,18- | sort -u)" \
	"10,10,app,0,0,0,0x10900010,0x10900010,load,l2,14,l1,main,16,$xmalloc
pid,tid,thread,cpu,cpu_node,memory_node,address,physical,operation,data_source,latency,tlb,function,offset,site"
check_eq "as JSON, in order of time" "$(query '[.samples, (.rows | length, . == sort_by(.time_ns))] | join(" ")' report samples)" "1000 1000 true"

while read -r want filter; do
	# shellcheck disable=SC2086 # options and their values
	check_eq "$filter" "$(query .samples report threads $filter)" "$want"
done <<END
15 --program child
985 --program app
985 --pid 10
465 --tid 11,20
75 --cpu 1 --cpu 5-7
510 --cpu-node 1
20 --node 1
990 --user
10 --kernel
490 --local
510 --remote
600 --data-source DRAM
120 --data-source l2,far-cache
920 --loads
80 --stores
300 --min-latency 251
860 --function sum --function b*
600 --site app.c:$(line_of '*make_table')
600 --virt 0x10000000-0x10800000
20 --phys 0x400000000-0x800000000
600 --time 0-600us
300 --remote --function sum
END

check_eq "many files add up, by site" "$(rows "$named" objects pmubench.data pmubench.data --top 1)" "$table 1200"
scene | sed '/^op .*latency=350/ { s/node=0/node=1/; s/350/200/; }' | synthesize after
check_eq "diff" "$(query '[(.rows[0], .functions[0] | .name, .before, .after, .significant, .remote_percent), .rows[1].significant] | join(" ")' \
	diff pmubench.data after)" "$table 165000 120000 true 0 sum 165000 120000 true 0 false"

for view in summary threads nodes functions lines mappings objects "object $id" pages sharing sources latency tlb advice; do
	# shellcheck disable=SC2086 # the view and its ID
	pmubench-ctl report $view 2>log
done >screen
pmubench-ctl diff pmubench.data after >>screen 2>log
check_eq "every view fits 80 columns" "$(grep -v "$work" screen | grep -E '.{81}')" ""

check_fails "an unknown object" 2 'no object 99' pmubench-ctl report object 99
check_fails "an unknown party" 2 "'nobody' is no tid" pmubench-ctl report sharing --between 10,nobody
check_fails "a mistyped source" 2 "did you mean 'remote-dram'" pmubench-ctl report --data-source remote_dram
check_fails "a bad list" 2 "'1x'" pmubench-ctl report --pid 1x
check_fails "opposites" 2 opposite pmubench-ctl report --local --remote
check_fails "another view's option" 2 'for the view objects' pmubench-ctl report pages --single
check_fails "--html spares a recording" 2 'would overwrite' pmubench-ctl report --html after
done_testing
