/* A job's request, pieced together from its resource columns and its submit line. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

/* `component` is the job's place in a heterogeneous job, or 0. */
gboolean read_request(GpusimTrace *trace, const Fields *fields, guint component, Request *request,
                      GError **error);
