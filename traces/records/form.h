/* The asked_as column: how a request's totals were asked for, as words such as "max_nodes=4 gpus_per=node
 * exclusive". With it, a table of plain totals holds a request exactly. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

/* Whether the request is what plain totals without CPUs are read as. */
gboolean form_leaves_cpus_out(const Request *request);

/* Appends nothing if the plain totals say it all. */
void form_append(GString *out, const GpusimTrace *trace, const Request *request);

/* Gives the request these totals, in the form that the column states. */
gboolean form_read(GpusimTrace *trace, const Fields *fields, const Totals *asked, Request *request,
                   GError **error);
