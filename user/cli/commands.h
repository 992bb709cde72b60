/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The subcommands. Each gets its own arguments, and returns the exit status. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int command_doctor(int argc, char **argv);
int command_enable(int argc, char **argv);
int command_encode(int argc, char **argv);
int command_list(int argc, char **argv);
int command_status(int argc, char **argv);
int command_read(int argc, char **argv);
int command_disable(int argc, char **argv);
int command_regions(int argc, char **argv);
int command_stat(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_record(int argc, char **argv);
int command_place(int argc, char **argv);
int command_report(int argc, char **argv);
int command_diff(int argc, char **argv);
int command_tlb(int argc, char **argv);
int command_gpu_bench(int argc, char **argv);
int command_gpu_isolate(int argc, char **argv);

#endif
