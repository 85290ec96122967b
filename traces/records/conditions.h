/* What a job needs beside CPUs, memory and whole GPUs, and the terms on which it may start. */
#pragma once

#include "base/timestamp.h"
#include "model/trace.h"
#include "traces/records/fields.h"
#include "traces/records/submit-line.h"

/* Adds them to a request whose nodes are known. */
void read_conditions(GpusimTrace *trace, const Fields *fields, const SubmitLine *line, Request *request);

/* The time that --begin in the submit line names, or `submit` if it names none that can be read. */
gint64 read_begin(Calendar *calendar, const char *submit_line, gint64 submit);

/* The number after the % of 12_[4-9%2] or 4-9%2, or 0. */
gint32 read_throttle(const char *array);

/* A row of waiting tasks such as 12_[4-9%2] shows the throttle of all the tasks of its array. */
void spread_array_throttles(GpusimTrace *trace);
