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
