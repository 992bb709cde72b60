# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# shellcheck disable=SC2154,SC2086 # ring-probe sets the variables; $busy is a command
# With late and lost NMIs, under --icount. An NMI that nobody claims would end the machine.

for unit in 1 2; do
	sample "unit $unit, NMIs lost and late" unit=$unit period=20000 -- vm-loop mix 8000000
	check_range "stalls are noticed" "$restarts" 2 1000
	check_range "each costs one sample" "$lost" "$restarts" $((restarts + 2))
	check_range "sampling goes on after them" "$kept" 600 20000
done
for _ in 1 2 3 4; do
	sample "a short run" -- true
done
