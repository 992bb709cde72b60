// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <unistd.h>

#include "base/array.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/report_options.h"
#include "output/rows.h"
#include "record/recorder.h"

#define SCREEN_ROWS 20
#define SUMMARY_ROWS 5
#define PAGE_ROWS 100

enum {
	OPTION_HTML = CLI_LONG_OPTION,
	OPTION_SORT,
	OPTION_SINGLE,
	OPTION_PHYSICAL,
	OPTION_ZONE_GAP,
	OPTION_BETWEEN,
	OPTION_PRIVATE_TO
};

struct request {
	struct report_options options;
	const char *html;
};

static int unknown_word(const char *word, const char *guess)
{
	if (guess)
		return error_input("no view or file '%s': did you mean '%s'?", word, guess);
	return error_input("no view or file '%s': see 'pmubench-ctl report --help'", word);
}

/* The first word is a view if it names one, and else a file. */
static int add_word(struct report_options *options, char *word)
{
	struct stream_options *stream = &options->stream;
	const char *guess;

	if (!options->view && !stream->path_count) {
		options->view = report_find_view(word, &guess);
		if (options->view)
			return 0;
		if (access(word, F_OK) && errno == ENOENT && !strpbrk(word, "./"))
			return unknown_word(word, guess);
	}
	if (options->view == &object_view && !options->object_id) {
		if (units_parse_count("ID", word, &options->object_id) || !options->object_id)
			return error_input("'%s' is no object's ID: 'report objects' shows them",
					   word);
		return 0;
	}
	return array_append(stream->paths, stream->path_count, word);
}

static int add_parties(const char *name, char *list, struct patterns *parties)
{
	int err = 0;

	for (char *party; !err && (party = strsep(&list, ","));) {
		party += strspn(party, " ");
		err = *party ? array_append(parties->items, parties->count, party) :
			       error_input("%s has an empty entry", name);
	}
	return err;
}

static int parse_sort(const char *text, bool *by_cycles)
{
	*by_cycles = !strcasecmp(text, "cycles");
	if (*by_cycles || !strcasecmp(text, "samples"))
		return 0;
	return error_input("--sort '%s' is not samples or cycles", text);
}

static int check_request(struct request *request)
{
	struct report_options *options = &request->options;
	const struct view *view = options->view;

	if (request->html && view)
		return error_input("--html shows all the main views: leave '%s' out", view->name);
	if (view == &object_view && !options->object_id)
		return error_input("object needs an ID: 'report objects' shows them");
	if (options->top && view == &samples_view)
		return error_input("samples lists them all: narrow them with filters, not --top");
	if (options->single && view != &objects_view)
		return error_input("--single is for the view objects");
	if ((options->physical || options->zone_gap) && view != &pages_view)
		return error_input("--physical and --zone-gap are for the view pages");
	if ((options->between.count || options->private_to.count) && view != &sharing_view)
		return error_input("--between and --private-to are for the view sharing");
	if (options->between.count && options->private_to.count)
		return error_input("give either --between or --private-to");
	return options->stream.path_count ? 0 : add_word(options, RECORDING_DEFAULT_PATH);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct request *request = state->input;
	struct report_options *options = &request->options;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = options;
	else if (key == OPTION_HTML)
		request->html = arg;
	else if (key == OPTION_SORT)
		cli_require(parse_sort(arg, &options->by_cycles));
	else if (key == OPTION_SINGLE)
		options->single = true;
	else if (key == OPTION_PHYSICAL)
		options->physical = true;
	else if (key == OPTION_ZONE_GAP)
		cli_require(units_parse_bytes("--zone-gap", arg, &options->zone_gap));
	else if (key == OPTION_BETWEEN)
		cli_require(add_parties("--between", arg, &options->between));
	else if (key == OPTION_PRIVATE_TO)
		cli_require(add_parties("--private-to", arg, &options->private_to));
	else if (key == ARGP_KEY_ARG)
		cli_require(add_word(options, arg));
	else if (key == ARGP_KEY_END)
		cli_require(check_request(request));
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option option_list[] = {
	{ "html", OPTION_HTML, "FILE", 0, "Write the main views as one page", 0 },
	{ "sort", OPTION_SORT, "KEY", 0, "Rank by samples (the default) or cycles", 0 },
	{ .doc = "For one view:", .group = 2 },
	{ "single", OPTION_SINGLE, NULL, 0, "objects: each by itself, not by site", 0 },
	{ "physical", OPTION_PHYSICAL, NULL, 0, "pages: by physical address", 0 },
	{ "zone-gap", OPTION_ZONE_GAP, "SIZE", 0, "pages: the gap that ends a zone (1MiB)", 0 },
	{ "between", OPTION_BETWEEN, "LIST", 0,
	  "sharing: objects that two of these use; each is a tid, pid:PID or name", 0 },
	{ "private-to", OPTION_PRIVATE_TO, "LIST", 0, "sharing: objects that only these use", 0 },
	{},
};

static const struct argp_child children[] = { { .argp = &report_argp }, {} };

static const struct argp argp = {
	.options = option_list,
	.parser = parse,
	.children = children,
	.args_doc = "[VIEW] [FILE...]",
	.doc = "Reports on recordings of pmubench or perf (default: " RECORDING_DEFAULT_PATH ")."
	       "\vViews:\n"
	       "  summary     totals, and the top of the main views (the default)\n"
	       "  advice      what to change, with the evidence and the source line\n"
	       "  threads     each thread's CPUs, and the nodes that it used from them\n"
	       "  nodes       samples by node, CPU and program; node changes\n"
	       "  functions, lines, mappings\n"
	       "              samples, miss cycles and locality\n"
	       "  objects     the same by allocation site; who allocated and who uses it\n"
	       "  object ID   its call stack, its pages by thread, its timeline\n"
	       "  pages       hot pages, address zones, pages that migrated\n"
	       "  sharing     shared objects; true and false sharing of cache lines\n"
	       "  sources, latency, tlb\n"
	       "              what served the accesses, how slowly, on which pages\n"
	       "  samples     one row for each sample\n\n"
	       "Example:\n"
	       "  pmubench-ctl report objects --remote --skip-frames xmalloc",
};

static int list_samples(struct report_options *options, struct output *output)
{
	static struct row_printer printer;
	struct result result = {};
	int status;

	rows_open(&printer, output);
	options->sink = &printer.sink;
	status = cli_status(report_run(options, &result) ?: rows_close(&printer, &result));
	result_free(&result);
	return status ?: cli_status(output_close(output));
}

int command_report(int argc, char **argv)
{
	struct request request = {};
	struct report_options *options = &request.options;
	struct output output = {};
	struct result result = {};
	size_t rows = SCREEN_ROWS;
	int status;

	cli_parse(&argp, argc, argv, &request, &output);
	if (request.html) {
		if (output.path || output.format != OUTPUT_TABLE)
			cli_require(error_input("--html takes the place of -o and --format"));
		output = (struct output){ .format = OUTPUT_HTML, .path = request.html };
		options->view = &overview_view;
		rows = PAGE_ROWS;
	} else if (!options->view || options->view == &summary_view) {
		rows = SUMMARY_ROWS;
	}
	cli_require(report_options_settle(options, &output, rows));
	if (options->view == &samples_view)
		status = list_samples(options, &output);
	else
		status = cli_finish(report_run(options, &result), &output, &result);
	report_options_free(options);
	return status;
}
