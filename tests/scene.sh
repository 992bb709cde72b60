# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Moves to a new folder, with a program and a recording of it whose 1,000 samples are planted.
PATH=$PWD/build:$PWD/build/workloads:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

cat >app.c <<'END'
#include <stdlib.h>
_Alignas(64) long counters[16] = { 1 };
long sum(const long *table) { return *table; }
void bump(void) { counters[0]++; }
void *xmalloc(size_t size) { return malloc(size); }
void *make_table(void) { return malloc(8 << 20); }
void *make_scratch(void) { return malloc(256); }
int main(void) { return !make_table(); }
END
cc -g -no-pie -o app app.c
printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T do_syscall' >kallsyms

line_of() {
	grep -n -F "$1" app.c | cut -d : -f 1
}

# at SYMBOL: four bytes into a function, which may stand for a return address.
at() {
	echo $((0x$(nm app | awk -v name="$1" '$3 == name { print $1 }') + 4))
}

# query JQ-FILTER COMMAND...
query() {
	query_filter=$1
	shift
	pmubench-ctl "$@" --kallsyms kallsyms --format json 2>log | jq -r "$query_filter"
}

scene() {
	counters=$(($(at counters) - 4)) sum=$(at sum) bump=$(at bump) main=$(at main)
	cat <<END
kernel at=0xffffffff9a000000 size=0x1000000 offset=0xffffffff9a000000 text=[kernel.kallsyms]_text
exec pid=10 tid=10 cpu=0 text=app
map at=0x401000 size=0x1000 offset=0x1000 prot=5 text=$work/app
map at=0x403000 size=0x2000 offset=0x2000 text=$work/app
map at=0x10000000 size=0x1000000 text=//anon
map at=0x20000000 size=0x1000 inode=7 text=/dev/shm/ring
map at=0x7ff00000 size=0x20000 text=[stack]
malloc at=0x10000000 size=0x800000 ip=$(at make_table) caller=$main
fork tid=11 parent=10
name text=worker
# Both nodes read a table that lies on the first.
op tid=10 cpu=0 n=300 ip=$sum at=0x10000000 size=0x800000 node=0 source=dram latency=200
op tid=11 cpu=4 n=300 ip=$sum at=0x10000000 size=0x800000 node=0 source=dram latency=350 walk=1
# They share one line falsely and the next truly.
op tid=10 cpu=0 n=1 ip=$bump at=$counters source=far latency=250 modified=1
op tid=10 cpu=0 n=1 ip=$bump at=$((counters + 64)) source=near latency=100 modified=1
wait n=1
op tid=10 cpu=0 n=19 ip=$bump at=$counters source=far latency=250 modified=1
op tid=10 cpu=0 n=40 ip=$bump at=$counters store=1
op tid=11 cpu=4 n=60 ip=$bump at=$((counters + 8)) source=far latency=200 modified=1
op tid=10 cpu=0 n=19 ip=$bump at=$((counters + 64)) source=near latency=100 modified=1
op tid=11 cpu=4 n=20 ip=$bump at=$((counters + 64)) source=near latency=100 modified=1
op tid=11 cpu=4 n=40 ip=$bump at=$((counters + 64)) store=1
# One address has two lives, and the thread leaves the second behind.
malloc tid=10 cpu=0 at=0x10900000 size=256 ip=$(at xmalloc) caller=$main
op n=40 ip=$main at=0x10900010 source=l2 latency=14 huge=1
free at=0x10900000
malloc at=0x10900000 size=256 ip=$(at make_scratch)
op n=20 ip=$main at=0x10900020
op n=10 ip=0xffffffff9a000104 at=0xffff888000001000
op n=10 ip=$main at=0x7ff10000 node=1
op n=10 ip=0x999000 at=0x30000000
op n=5 ip=$main at=0x20000040
wait n=1
op cpu=5 n=60 ip=$bump at=0x10900020
# A named part of an arena, whose page moves.
label tid=11 cpu=4 at=0x10a00000 size=0x1000 text=slab
op n=15 ip=$main at=0x10a00000
wait n=1
op n=10 ip=$main at=0x10a00000 node=1
op n=5 ip=$main at=0x20000080
# A child inherits the heap, and maps the shared file elsewhere.
fork pid=20 tid=20 cpu=1 parent=10
name text=child
map at=0x28000000 size=0x1000 inode=7 text=/dev/shm/ring
op n=5 ip=$main at=0x10900020
op n=10 ip=0x999000 at=0x28000040
END
}

scene | synthesize pmubench.data
