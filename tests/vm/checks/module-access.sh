# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Who may do what, and what bad input does.

state() {
	ctl status --format csv
	settings
}

check_fails "an ordinary user cannot enable" 1 'only root' nobody pmubench-ctl enable -e cycles
check_fails "nor can one who is root in a user namespace only" 1 'this needs root' \
	nobody unshare -rm sh -c 'mount -t tmpfs none /run && pmubench-ctl enable -e cycles'
check_match "doctor passes" "$(ctl doctor && echo passed)" '^passed'
check_match "and has counted its loop through perf" "$(ctl doctor)" 'known-answer +yes +perf_event'

turn_on
check_match "or through the module" "$(ctl doctor)" 'known-answer +yes +the module'
turn_on -e instructions:u,branches --interval 5ms
check_match "doctor tells an ordinary user of the group" "$(nobody pmubench-ctl doctor)" \
	'permissions +use sudo.*usermod'
check_match "and of perf_event_paranoid" "$(nobody pmubench-ctl doctor)" 'perf_event_paranoid +no'
check_match "anyone sees the status" "$(nobody pmubench-ctl status)" 'instructions:u'
check_fails "an ordinary user cannot disable" 1 'only root' nobody pmubench-ctl disable
check_fails "nor read" 1 CAP_PERFMON nobody pmubench-ctl read
check_fails "nor open the device" 1 'Permission denied' nobody collect-read 1
check "CAP_PERFMON may read" perfmon pmubench-ctl read
check_match "a member gets snapshots" "$(member collect-read 1)" 'snapshot instructions:u=[0-9]+ branches='
check "but not unlimited memory" member device-probe memory-limit

before=$(state)
check_fails "a mistyped event gets a suggestion" 2 "'cylces'.*cycles" ctl enable -e branches,cylces
check_fails "a bad modifier is named" 2 "cycles:x" ctl enable -e cycles:x
check_fails "a code with foreign bits is named" 2 "r8000000000c0" ctl enable -e r8000000000c0
check_fails "too many events are refused" 2 "counter" ctl enable -e r1,r2,r4,r5,r6,r7,r8,r9,ra
check_fails "a malformed CPU list is named" 2 "'1-0'" ctl enable -e cycles --cpus 1-0
check_fails "a missing CPU is named" 2 'CPU 7' ctl enable -e cycles --cpus 0,7 --rdpmc all
check_fails "a bad interval is named" 2 "'1us'" ctl enable -e cycles --interval 1us
check_fails "a period that is no number is named" 2 "'fast'" ctl enable --ibs op --period fast
if [ "${fixed:?}" = 0 ]; then
	check_fails "a period below the floor is named" 2 'period 100 .*4,096' \
		ctl enable -e cycles --ibs op --period 100
	check_fails "so is one too long for fetch sampling" 2 'period 2000000 .*980,000' \
		ctl enable --ibs fetch --period 2M
else
	check_fails "Intel has no IBS" 1 "only on AMD" ctl enable -e cycles --ibs op
fi
check_eq "none of them has changed anything" "$(state)" "$before"

for promise in whole-records losses junk-tail bad-requests; do
	check "the device: $promise" device-probe $promise
done
collect-read >first &
collect-read >second &
await test -s first -a -s second
turn_on -e cycles --interval 1h
wait
check_match "several readers get snapshots of each CPU, until the next enable" \
	"$(cut -d ' ' -f 2,3 first second | sort -u | xargs)" '^cpu=0 snapshot cpu=1 snapshot$'
check "the device: empty" device-probe empty
turn_off
check_fails "with nothing enabled, a reader is told so" 1 'not enabled' collect-read
check "the module unloads" rmmod pmubench
check_fails "and the tool says that it is gone" 1 'not loaded' ctl status
