/* What a trace's text is read as. */
#pragma once

#include "model/trace.h"
#include "tests/support/load.h"

static inline const Job *job_at(const GpusimTrace *trace, guint index)
{
    cr_assert_lt(index, trace->jobs->len);
    return trace_job(trace, index);
}

static inline const Job *first_job(const char *text)
{
    return job_at(trace_from_text(text), 0);
}

static inline const Request *first_request(const char *text)
{
    const GpusimTrace *trace = trace_from_text(text);
    return trace_request(trace, job_at(trace, 0));
}

static inline const char *warnings_of(const GpusimTrace *trace)
{
    return joined(gpusim_trace_get_warnings(trace));
}

static inline const Job *job_called(const GpusimTrace *trace, const char *id)
{
    for (guint i = trace->jobs->len; i-- > 0;)
        if (strcmp(trace_job(trace, i)->id, id) == 0)
            return trace_job(trace, i);
    cr_assert_fail("no job is called %s", id);
    return NULL;
}

static inline Totals held_by(const GpusimTrace *trace, const char *id)
{
    return request_held(trace_request(trace, job_called(trace, id)));
}

static inline const GpusimTrace *trace_with_columns(const char *path, const char *columns)
{
    return trace_from_file(path,
                           &(GpusimTraceOptions){.size = sizeof(GpusimTraceOptions), .columns = columns});
}

/* The test fails if the file loads. */
static inline const char *refusal_of(const char *path, const char *columns)
{
    g_autoptr(GError) error = NULL;
    GpusimTraceOptions options = {.size = sizeof options, .columns = columns};
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(LIST(path), &options, &error);
    cr_assert_null(trace, "%s loads", path);
    return text_of("%s", error->message);
}
