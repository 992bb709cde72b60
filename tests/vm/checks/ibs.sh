# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# Linux's IBS driver samples and decodes, on two nodes of one CPU each. $caps is what it must find.

check_match "Linux finds IBS" "$(dmesg)" "AMD IBS detected \(0x0*${caps:?}\)"

before=$(vm-total op-samples)
record ibs_op/cnt_ctl=1/ 10000 addr,data_src,phys_addr vm-loop word 3000000
taken=$(($(vm-total op-samples) - before))
check_range "perf keeps the samples that the model took" $((taken - $(wc -l <samples))) 0 2
check_eq "both addresses are true" "$(buffer_loads | awk '{ print $1, $NF }' | sort -u)" \
	"10000044 $(cat printed)"
check_range "a word in use hits L1" "$(buffer_loads | percent 'LVL L1 ')" 99 100
check_range "ops without an access are sampled too" "$(percent 'OP N/A' <samples)" 40 90

record ibs_op// 200000 addr,data_src,weight numactl -m 0 vm-loop scan 2
check_range "the own node is local DRAM" "$(buffer_loads | percent 'LVL Local RAM.* 200$')" 90 100
record ibs_op// 200000 addr,data_src,weight numactl -m 1 vm-loop scan 2
check_range "the other is remote DRAM" "$(buffer_loads | percent 'LVL Remote.* RAM.* 350$')" 90 100
record ibs_op// 50000 addr,data_src vm-loop share 30
check_range "a line just written there is in a remote cache" \
	"$(buffer_loads | percent 'LVL Remote.* [Cc]ache')" 90 100

before=$(vm-total fetch-samples)
record ibs_fetch// 10000 ip vm-loop mix 1000000
taken=$(($(vm-total fetch-samples) - before))
# A pass has three taken branches, and may cross into another block.
check_range "fetches are sampled in the loop" "$(grep -cE '^ *5[56][0-9a-f]{10}$' samples)" 290 410
check_range "perf keeps the fetch samples" $((100 * $(wc -l <samples) / taken)) 97 100
