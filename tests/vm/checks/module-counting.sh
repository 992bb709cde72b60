# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Exact counts, totals and the rdpmc grant. $fixed is 1 on Intel.

check_eq "rdpmc faults without a grant" "$(rdpmc-probe try 0)" faults
check_fails "there is no grant before enable" 1 'No data' rdpmc-probe granted 0

turn_on -e instructions:u,r00c0:u,branches:u,cycles:k
general=$(index_of r00c0:u)
check_range "the second event for instructions is on a general counter" "$general" 0 7
check_eq "rdpmc still faults in a process that has not asked" "$(rdpmc-probe try "$general")" faults
for turns in 1 1000 1000000; do
	check_eq "a general counter counts $turns turns exactly" \
		"$(taskset -c 1 rdpmc-probe granted "$general" $turns)" $((2 * turns + 2))
done
if [ "${fixed:?}" = 1 ]; then
	check_eq "instructions go on fixed counter 0" "$(index_of instructions:u)" $((1 << 30))
	check_eq "a fixed counter counts a loop exactly" \
		"$(taskset -c 1 rdpmc-probe granted $((1 << 30)) 1000000)" 2000002
fi
check_eq "branches count exactly" \
	"$(taskset -c 1 rdpmc-probe granted "$(index_of branches:u)" 1000000)" 1000000
check_eq "a :k event does not count user mode" \
	"$(taskset -c 1 rdpmc-probe granted "$(index_of cycles:k)" 1)" 0
check_match "the rdpmc example counts its loop" "$(rdpmc)" '^ +1000000  branches:u'

rdpmc-probe switches "$general" 5100 >result
read -r worked leaked switches <result
check_eq "the grant holds across context switches" "$worked" 5100
check_range "there were 10,000 of them" "$switches" 10000 100000
check_eq "the process switched with never has it" "$leaked" 0
check_eq "a thread that is running on another CPU gets it" \
	"$(rdpmc-probe running-thread "$general")" works
check_eq "it outlasts munmap and fork, but not exec" "$(rdpmc-probe lifetime "$general")" \
	"unmapped works, child works, exec faults"
check_eq "disable marks the page stale and leaves the grant" "$(rdpmc-probe disabled "$general")" \
	"live, then stale, and rdpmc works"

turn_on -e r00c0:u --rdpmc all
check_eq "--rdpmc all serves an unmodified, unprivileged program" \
	"$(nobody taskset -c 1 rdpmc-probe bare "$(index_of r00c0:u)" 1000)" 2002
turn_on -e r00c0:u
check_eq "an enable without it takes that back" "$(rdpmc-probe try 0)" faults
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
check_fails "with rdpmc off in sysfs, mapping fails" 1 'not permitted' rdpmc-probe granted 0
check_fails "and --rdpmc all is refused" 1 'turned off' ctl enable --rdpmc all
echo 1 >/sys/bus/event_source/devices/cpu/rdpmc

# From here on only the loop runs on CPU 1, and its start-up is under a million instructions.
taskset -p 1 $$ >/dev/null
turn_on -e instructions:u --cpus 1
taskset -c 1 vm-loop mix 5000000
check_range "read gives the total" "$(total_of instructions:u)" 40000000 41000000
check_match "--per-cpu lists the enabled CPUs" "$(ctl read --per-cpu --format csv | cut -d, -f1 | xargs)" \
	'^cpu 1$'
check_match "--interval gives each interval's own count" \
	"$(ctl read --interval 10ms -n 2 --format csv | cut -d, -f2- | xargs)" \
	'^name,mode,count instructions:u,u,0 instructions:u,u,0$'

echo 0 >/sys/devices/system/cpu/cpu1/online
check_range "an offline CPU keeps its total" "$(total_of instructions:u)" 40000000 41000000
echo 1 >/sys/devices/system/cpu/cpu1/online
taskset -c 1 vm-loop mix 5000000
check_range "a CPU that returns counts on" "$(total_of instructions:u)" 80000000 82000000
check "the machine suspends" sh -c "${suspend:?}"
taskset -c 1 vm-loop mix 5000000
check_range "counting goes on, and disable prints the final total" \
	"$(ctl disable --format csv | cell instructions:u count)" 120000000 123000000
taskset -p 3 $$ >/dev/null
