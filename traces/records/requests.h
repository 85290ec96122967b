/* Reading a request is slow, but most have been seen before, word for word. This remembers them. */
#pragma once

#include "model/trace.h"
#include "traces/records/fields.h"

typedef struct RequestCache RequestCache;

RequestCache *request_cache_new(GpusimTrace *trace, const Fields *fields);
void request_cache_free(RequestCache *cache);

/* Sets the job's request to the one that the fields now describe. */
gboolean request_cache_read(RequestCache *cache, Job *job, GError **error);
