/* The file of --report: one HTML page that needs nothing else. */
#pragma once

#include "command.h"
#include "console/output.h"
#include "report/html/markup.h"

#include <jansson.h>

/* Opens the file if one was asked for, and otherwise leaves the output's stream NULL. */
gboolean report_open(Output *output, const Options *options, GError **error);

/* Begins a page with the title of --title, if any, and its headline. `kind` is such as "Comparison", and
 * `verdict` one word or NULL. Whatever can be put on a Page can be put on this one. The caller frees it. */
Page *report_begin(const Options *options, const char *kind, const char *headline, const char *verdict);

/* The document's few gravest warnings, and a line that counts the rest and leads to the assumptions. */
void report_point_to_warnings(Page *page, const json_t *document);

/* The last section, which begins with what every replay assumes. */
void report_begin_assumptions(Page *page);
void report_put_warnings(Page *page, const GPtrArray *warnings);

/* That whole section, for a page that only has to describe its inputs and list the document's warnings. */
void report_put_inputs(Page *page, const GpusimTrace *trace, const GpusimCluster *cluster,
                       const json_t *document);

/* Ends it with the command that makes it again and the figures of `document`, and writes it. */
gboolean report_finish(Page *page, const Options *options, const json_t *document, Output *output,
                       GError **error);
