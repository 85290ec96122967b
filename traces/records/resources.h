/* A job's request, pieced together from its resource columns and its submit line. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

/* `component` is the job's place in a heterogeneous job, or 0. `is_pending` is for a job that waits in a
 * queue's listing. `asked_s` is set as in Job. */
gboolean read_request(GpusimTrace *trace, const Fields *fields, guint component, gboolean is_pending,
                      Request *request, guint32 *asked_s, GError **error);
