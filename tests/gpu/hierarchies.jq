# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Scores runs against what the fake driver planted. The input is each run's answer, then its report.

def is_right($planted):
	.entry_bytes == $planted.entry_bytes and (.entries / $planted.entries - 1 | fabs) <= 0.1;

# A level near the planted reach is at worst a poor measurement, not an invention.
def is_near($planted):
	.reach_bytes / ($planted.entries * $planted.entry_bytes) | . > 0.7 and . < 1.4;

[range(0; length; 2) as $i | .[$i + 1] + { found: .[$i].levels }]
| map(. as $run | {
	seed,
	planted: (.planted | length),
	right: [.planted[] as $planted | select(any($run.found[]; is_right($planted)))] | length,
	covered: [.planted[] as $planted | select(any($run.found[];
		is_right($planted) and .entries_low <= $planted.entries and $planted.entries <= .entries_high))]
		| length,
	false: ((.found | length) > ([.planted[] as $planted
		| select(any($run.found[]; is_near($planted)))] | length)),
	faults: (.leaks + (.violations | length)),
})
| {
	runs: length,
	planted: map(.planted) | add,
	right: map(.right) | add,
	covered: map(.covered) | add,
	false_runs: map(select(.false)) | length,
	faults: map(.faults) | add,
	imperfect_seeds: map(select(.false or .right < .planted).seed),
}
