// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "module/enable.h"
#include "module/holders.h"
#include "module/settings.h"

#define RDPMC_FOR_ALL 2
/* The watchdog's events are freed a little after it stops. */
#define RETRIES 20
#define RETRY_MICROSECONDS 25000

struct transaction {
	int lock;
	sigset_t signals;
};

static int begin(struct transaction *transaction, const char *verb)
{
	sigset_t all;

	if (geteuid())
		return error_set(EPERM, "only root can %s the counters and sampling: try sudo",
				 verb);
	transaction->lock = settings_lock();
	if (transaction->lock < 0)
		return transaction->lock;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &transaction->signals);
	return 0;
}

static void end(const struct transaction *transaction)
{
	close(transaction->lock);
	sigprocmask(SIG_SETMASK, &transaction->signals, NULL);
}

/* Restores what a state does not need. Only once the counters are free can the watchdog start. */
static int settle(bool hold_counters, bool rdpmc_for_all)
{
	int watchdog = hold_counters ? 0 : setting_restore(SETTING_WATCHDOG);
	int rdpmc = rdpmc_for_all ? 0 : setting_restore(SETTING_RDPMC);

	return rdpmc ? rdpmc : watchdog;
}

static int name_holders(void)
{
	char reason[256];
	struct holders holders;

	snprintf(reason, sizeof(reason), "%s", error_message());
	holders = holders_find();
	if (*holders.text)
		return error_set(EBUSY, "%s; perf events or guests are open in %s", reason,
				 holders.text);
	return error_set(EBUSY, "%s", reason);
}

/* Asks first, so that a bad request, or a watchdog that needs no counter, leaves it running. */
static int take(const struct module_config *config)
{
	int err = control_enable(config);
	long watchdog;

	if (err != -EBUSY)
		return err;
	if (!setting_read(SETTING_WATCHDOG, &watchdog)) {
		err = setting_change(SETTING_WATCHDOG, 0);
		if (err)
			return err;
	}
	for (int tries = 0; (err = control_enable(config)) == -EBUSY; tries++) {
		if (tries == RETRIES)
			return name_holders();
		usleep(RETRY_MICROSECONDS);
	}
	return err;
}

static int check_and_assign(struct module_config *config, const struct module_status *status)
{
	if (!config->hold_counters)
		return 0;
	if (!status->counters)
		return error_set(ENODEV, "%s: see 'pmubench-ctl doctor'", status->no_counters);
	if (holders_mediated_pmu())
		return error_set(
			EBUSY,
			"KVM's enable_mediated_pmu is on, so guests would overwrite the counters");
	return events_assign(&config->events, status->counters, NULL, 0);
}

static int open_rdpmc(void)
{
	long old;
	int err = setting_read(SETTING_RDPMC, &old);

	/* Restoring 0 would take rdpmc from under those who have mapped the device. */
	if (!err && !old)
		return error_set(
			EPERM,
			"rdpmc is turned off: write 1 to /sys/bus/event_source/devices/cpu*/rdpmc first");
	return err ? err : setting_change(SETTING_RDPMC, RDPMC_FOR_ALL);
}

static int enable(struct module_config *config, bool rdpmc_for_all)
{
	bool was_for_all = setting_is_changed(SETTING_RDPMC);
	struct module_status before;
	int err = control_status(&before);

	if (!err)
		err = check_and_assign(config, &before);
	if (err)
		return err;

	/* First, because it can fail, and the module's previous configuration cannot be had back.
	 */
	if (rdpmc_for_all)
		err = open_rdpmc();
	if (!err)
		err = take(config);
	if (!err)
		return settle(config->hold_counters, rdpmc_for_all);
	settle(before.config.hold_counters, before.config.hold_counters && was_for_all);
	return err;
}

int module_enable(struct module_config *config, bool rdpmc_for_all)
{
	struct transaction transaction;
	int err = begin(&transaction, "enable");

	if (err)
		return err;
	err = enable(config, rdpmc_for_all);
	end(&transaction);
	return err;
}

int module_disable(void)
{
	struct transaction transaction;
	int err = begin(&transaction, "disable");

	if (err)
		return err;
	err = control_disable();
	if (!err || err == CONTROL_NOT_LOADED)
		err = settle(false, false);
	end(&transaction);
	return err;
}
