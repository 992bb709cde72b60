# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# The demo's commands, for the host and for the emulated machine.

title() {
	printf '\n==== %s ====\n' "$1"
}

# show COMMAND...
show() {
	printf '\n$ %s\n' "$*"
	"$@"
}

on_the_host() {
	show pmubench-ctl record -- numa-walk
	show pmubench-ctl report threads
}

with_the_module() {
	show insmod /pmubench.ko
	show pmubench-ctl enable --events instructions:u,branches:u,cycles
	show rdpmc
	show pmubench-ctl read
	show pmubench-ctl record -- numactl -N0 -m1 numa-walk 16 1 0.5
	show pmubench-ctl report threads
	show pmubench-ctl disable
	show rmmod pmubench
}
