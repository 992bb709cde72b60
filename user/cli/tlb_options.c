// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "cli/tlb.h"

enum {
	OPTION_DEVICE = CLI_LONG_OPTION + 1,
	OPTION_ANALYZE,
	OPTION_PLOT,
	OPTION_SAVE,
	OPTION_SHARING,
	OPTION_NO_ALIAS,
	OPTION_SM,
	OPTION_PAGE_TYPE,
	OPTION_RAW,
	OPTION_IOTLB_FLUSH,
	OPTION_LAPS,
	OPTION_CSV,
};

#define MODE_CARD (MODE_GPU | MODE_RAW)
#define MODE_ANSWER (MODE_CPU | MODE_GPU | MODE_ANALYZE)
#define MODE_ANY (MODE_ANSWER | MODE_RAW)

/* tlb-latency's defaults. */
#define RAW_LEAST_RANGE (4 * BIT(20))
#define RAW_MOST_RANGE (80 * BIT(20))
#define RAW_STRIDES "32,2048"
#define MOST_RANGE BIT(46)

static const struct argp_option options[] = {
	{ "device", OPTION_DEVICE, "DEVICE", 0,
	  "cpu, gpu or gpu:N (default: the first NVIDIA card, or without one the CPU)", 1 },
	{ "analyze", OPTION_ANALYZE, "FILE", 0,
	  "Find the levels in FILE and any further files: saved points, a raw sweep, or tables of "
	  "cuda-gpu-tlb",
	  1 },
	{ "analyse", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 1 },
	{ "plot", OPTION_PLOT, "FILE.svg", 0, "Draw every curve", 1 },
	{ "save", OPTION_SAVE, "FILE", 0, "Keep the points, as CSV for --analyze", 1 },
	{ NULL, 0, NULL, 0, "On a GPU:", 2 },
	{ "sharing", OPTION_SHARING, NULL, 0, "Also find which SMs share each level", 2 },
	{ "no-alias", OPTION_NO_ALIAS, NULL, 0,
	  "Sweep most of the free memory, instead of one block at many addresses", 2 },
	{ "device-id", 'i', "N", 0, "The same as --device gpu:N", 2 },
	{ "sm", OPTION_SM, "N", 0, "Measure from this SM (default: the first)", 2 },
	{ "mem-type", 'm', "TYPE", 0,
	  "device (the default), system, numa, numa-pinned, pinned or unified", 2 },
	{ "mem-location", 'l', "NODE", 0, "The node, for numa and numa-pinned (default: 0)", 2 },
	{ "page-type", OPTION_PAGE_TYPE, "TYPE", 0,
	  "For numa and numa-pinned: default, small, transparent-huge, huge2mb, huge16mb, huge1gb or "
	  "huge16gb",
	  2 },
	{ "range-upper", 'y', "MIB", 0, "The largest range (default with --raw: 80)", 2 },
	{ NULL, 0, NULL, 0, "The raw sweep, as fast-interconnects' tlb-latency:", 3 },
	{ "raw", OPTION_RAW, NULL, 0, "Print the time of every load, as CSV", 3 },
	{ "range-lower", 'x', "MIB", 0, "The smallest range (default: 4)", 3 },
	{ "strides", 's', "KIB,...", 0, "The strides (default: " RAW_STRIDES ")", 3 },
	{ "iotlb-flush", OPTION_IOTLB_FLUSH, "BOOL", 0,
	  "Flush the IOMMU's TLB before each point: true (the default) or false", 3 },
	{ "laps", OPTION_LAPS, "N", 0, "Laps of a range, the first cold (default: 2)", 3 },
	{ "csv", OPTION_CSV, "FILE", 0, "The same as --format csv -o FILE", 3 },

	{},
};

struct parser {
	struct tlb_command *command;
	unsigned int modes; /* those that the options so far allow */
	const char *narrowed_by, *raw_only;
	bool raw;
};

static const char *option_name(int key)
{
	const struct argp_option *option = options;

	while (option->key != key)
		option++;
	return option->name;
}

/* No option is ignored silently. */
static int allow(struct parser *parser, int key, unsigned int modes)
{
	if (!(parser->modes & modes))
		return error_input("--%s does not go with %s%s", option_name(key),
				   parser->modes == MODE_CPU ? "--device cpu" : "--",
				   parser->modes == MODE_CPU ? "" : parser->narrowed_by);
	if (parser->modes & ~modes)
		parser->narrowed_by = option_name(key);
	if (modes == MODE_RAW)
		parser->raw_only = option_name(key);
	parser->modes &= modes;
	return 0;
}

/* "numa-pinned", "numa_pinned" and "NumaPinned" are one name. */
static bool is_spelling(const char *typed, const char *name)
{
	for (; *typed; typed++)
		if (!strchr("-_ ", *typed) && tolower(*typed) != tolower(*name++))
			return false;
	return !*name;
}

static size_t choose(const char *what, const char *typed, const char *const *names, size_t count)
{
	char list[128] = "", *end = list;

	for (size_t i = 0; i < count; i++) {
		if (is_spelling(typed, names[i]))
			return i;
		end = stpcpy(stpcpy(end, i ? ", " : ""), names[i]);
	}
	exit(cli_status(error_input("%s '%s' is none of %s", what, typed, list)));
}

static unsigned int number(const char *what, const char *text, unsigned int least)
{
	uint64_t value;

	cli_require(units_parse_count(what, text, &value));
	if (value < least || value > UINT16_MAX)
		cli_require(
			error_input("%s '%s' is not from %u to %u", what, text, least, UINT16_MAX));
	return value;
}

/* A bare number is in @unit, as in tlb-latency. */
static uint64_t size(const char *what, const char *text, const char *unit, bool may_be_zero)
{
	bool bare = !text[strspn(text, "0123456789. ")];
	char with_unit[64];
	uint64_t bytes;

	snprintf(with_unit, sizeof(with_unit), "%.40s%s", text, unit);
	cli_require(units_parse_bytes(what, bare && *text ? with_unit : text, &bytes));
	if (bytes > MOST_RANGE || (!bytes && !may_be_zero))
		cli_require(error_input("%s '%s' is not above 0 and at most %s", what, text,
					units_bytes(MOST_RANGE).text));
	return bytes;
}

static void parse_strides(struct tlb_raw_options *raw, char *list)
{
	for (char *stride; (stride = strsep(&list, ","));) {
		if (raw->stride_count == ARRAY_SIZE(raw->strides))
			cli_require(error_input("--strides takes at most %d", TLB_MAX_STRIDES));
		raw->strides[raw->stride_count++] = size("--strides", stride, "KiB", false);
	}
}

static unsigned int parse_device(struct tlb_command *command, const char *text)
{
	if (!strcasecmp(text, "cpu"))
		return MODE_CPU;
	if (!strncasecmp(text, "gpu:", strlen("gpu:")))
		command->card.ordinal = number("the GPU's number", text + strlen("gpu:"), 0);
	else if (strcasecmp(text, "gpu"))
		cli_require(error_input("--device '%s' is not cpu, gpu or gpu:N", text));
	return MODE_CARD;
}

/* These return the modes that the option belongs to, or 0 if it is not theirs. */
static unsigned int parse_card_option(struct tlb_card_options *card, int key, const char *arg)
{
	if (key == 'i')
		card->ordinal = number("--device-id", arg, 0);
	else if (key == OPTION_SM)
		card->sm = (int)number("--sm", arg, 0);
	else if (key == 'm')
		card->memory.type = choose("--mem-type", arg, gpu_memory_names, GPU_MEMORY_TYPES);
	else if (key == 'l')
		card->memory.node = number("--mem-location", arg, 0);
	else if (key == OPTION_PAGE_TYPE)
		card->memory.pages = choose("--page-type", arg, gpu_page_names, GPU_PAGE_TYPES);
	else if (key == 'y')
		card->range = size("--range-upper", arg, "MiB", false);
	else
		return 0;
	return MODE_CARD;
}

static unsigned int parse_raw_option(struct tlb_raw_options *raw, int key, char *arg)
{
	static const char *const booleans[] = { "false", "true" };

	if (key == 'x')
		raw->least_range = size("--range-lower", arg, "MiB", true);
	else if (key == 's')
		parse_strides(raw, arg);
	else if (key == OPTION_IOTLB_FLUSH)
		raw->iotlb_flush = choose("--iotlb-flush", arg, booleans, ARRAY_SIZE(booleans));
	else if (key == OPTION_LAPS)
		raw->laps = number("--laps", arg, 1);
	else if (key != OPTION_RAW)
		return 0;
	return MODE_RAW;
}

static unsigned int parse_general_option(struct tlb_command *command, int key, char *arg)
{
	switch (key) {
	case OPTION_DEVICE:
		return parse_device(command, arg);
	case OPTION_ANALYZE:
		command->files[command->file_count++] = arg;
		return MODE_ANALYZE;
	case OPTION_PLOT:
		command->plot.path = arg;
		return MODE_ANSWER;
	case OPTION_SAVE:
		command->save.path = arg;
		return MODE_ANSWER;
	case OPTION_SHARING:
		command->sharing = true;
		return MODE_GPU;
	case OPTION_NO_ALIAS:
		command->card.alias = false;
		return MODE_CARD;
	case OPTION_CSV:
		command->output = (struct output){ .format = OUTPUT_CSV, .path = arg };
		return MODE_ANY;
	default:
		return 0;
	}
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct parser *parser = state->input;
	struct tlb_command *command = parser->command;
	unsigned int modes;

	if (key == ARGP_KEY_ARG) {
		command->files[command->file_count++] = arg;
		return 0;
	}
	modes = parse_general_option(command, key, arg) |
		parse_card_option(&command->card, key, arg) |
		parse_raw_option(&command->raw, key, arg);
	if (!modes)
		return ARGP_ERR_UNKNOWN;
	cli_require(allow(parser, key, modes));
	parser->raw |= key == OPTION_RAW;
	return 0;
}

static int settle_raw(const struct parser *parser)
{
	struct tlb_command *command = parser->command;
	char strides[] = RAW_STRIDES;

	if (!parser->raw)
		return error_input("--%s needs --raw", parser->raw_only);
	if (command->output.format == OUTPUT_JSON)
		return error_input("--raw writes only CSV");
	command->card.alias = false;
	if (!command->card.range)
		command->card.range = RAW_MOST_RANGE;
	if (!command->raw.stride_count)
		parse_strides(&command->raw, strides);
	return 0;
}

static int settle_mode(const struct parser *parser)
{
	struct tlb_command *command = parser->command;
	const struct gpu_memory_kind *memory = &command->card.memory;

	if (command->file_count && parser->modes != MODE_ANALYZE)
		return error_input("unexpected '%s': to read a file, use --analyze",
				   command->files[0]);
	/* Not an error: tlb-latency's own scripts pass them with every type. */
	if (!gpu_memory_is_numa(memory->type) && (memory->node || memory->pages))
		output_message("note: --mem-location and --page-type have no effect on %s memory",
			       gpu_memory_names[memory->type]);
	if (!(parser->modes & MODE_GPU))
		command->mode = parser->modes;
	else if (parser->modes & MODE_CPU && !gpu_present(GPU_PCI_DEVICES))
		command->mode = MODE_CPU;
	else
		command->mode = MODE_GPU;
	return command->mode == MODE_RAW ? settle_raw(parser) : 0;
}

void tlb_parse(int argc, char **argv, struct tlb_command *command)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "\n--analyze FILE...",
		.doc = "Finds the TLB levels of a GPU or CPU: entries, reach and the cost of a miss."
		       "\vSizes also take a unit, as in 16GiB. Examples:\n"
		       "  pmubench-ctl tlb --plot tlb.svg\n"
		       "  pmubench-ctl tlb --device gpu:1 --sharing --save points.csv\n"
		       "  pmubench-ctl tlb --raw -m pinned -x 4 -y 80 -s 1024,2048,4096 -o raw.csv\n"
		       "  pmubench-ctl tlb --analyze raw.csv",
	};
	struct parser parser = { .command = command, .modes = MODE_ANY };

	*command = (struct tlb_command){
		.card = { .sm = -1, .alias = true },
		.raw = { .least_range = RAW_LEAST_RANGE, .laps = 2, .iotlb_flush = true },
		.files = calloc(argc, sizeof(*command->files)),
		.save.format = OUTPUT_CSV,
	};
	if (!command->files)
		exit(cli_status(error_nomem()));
	cli_parse(&argp, argc, argv, &parser, &command->output);
	cli_require(settle_mode(&parser));
}
