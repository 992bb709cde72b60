// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A result as one page: page.html, with the result's JSON in place of its marker. */
#include <string.h>

#include "base/error.h"
#include "output/output.h"

#define MARKER "@RESULT@"

extern const char html_page[];
asm(".pushsection .rodata\n"
    "html_page: .incbin \"user/output/page.html\"\n"
    ".byte 0\n"
    ".popsection");

/* Without a '<', no text of a user's can end the script that holds it. */
static int put_data(const char *text, size_t size, void *file)
{
	for (size_t i = 0; i < size; i++)
		if (text[i] == '<')
			fputs("\\u003c", file);
		else
			fputc(text[i], file);
	return 0;
}

int output_html(FILE *file, const struct result *result)
{
	const char *marker = strstr(html_page, MARKER);
	json_t *object = output_json_object(result);
	int failed;

	fwrite(html_page, 1, marker - html_page, file);
	failed = json_dump_callback(object, put_data, file, JSON_COMPACT | JSON_REAL_PRECISION(17));
	fputs(marker + strlen(MARKER), file);
	json_decref(object);
	return failed ? error_nomem() : 0;
}
