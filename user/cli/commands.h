/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The subcommands. Each gets its own arguments, and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#endif
