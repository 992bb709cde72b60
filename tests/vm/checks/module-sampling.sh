# SPDX-License-Identifier: GPL-2.0-only OR MIT
# shellcheck shell=sh
# IBS through the device. ring-probe sets the variables.
# shellcheck disable=SC2154

model_samples() {
	echo $(($(vm-total op-samples fetch-samples | tr ' ' +)))
}

# sample NAME OPTION... -- COMMAND: checks that every sample of the model is accounted for.
# One that falls in the few instructions between the last look at the control and the write that
# stops it is wiped unseen, on hardware too; so a run that is one short is repeated.
sample() {
	name=$1
	shift
	for _ in 1 2 3; do
		before=$(model_samples)
		eval "$(ring-probe "$@" 2>printed)"
		model=$(($(model_samples) - before))
		[ $((model - taken)) = 1 ] || break
	done
	check_eq "$name: the model's samples are kept + filtered + lost" $((kept + filtered + lost)) "$model"
	check_eq "$name: the records agree" "$taken $samples $told_lost" "$model $kept $lost"
	check_eq "$name: no junk, and each CPU in order" "$junk $disorder" "0 0"
}

# shellcheck disable=SC2034 # for the checks
busy='vm-loop mix 4000000'
