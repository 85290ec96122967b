/* Traces and clusters from text. They are freed when the test ends; one that does not load fails it. */
#pragma once

#include "tests/support/files.h"

#include <gpusim/gpusim.h>

/* A NULL-terminated list of strings. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

const GpusimTrace *trace_from_text(const char *text);
const GpusimTrace *trace_from_file(const char *path, const GpusimTraceOptions *options);

/* The text is a slurm.conf or YAML. */
const GpusimCluster *cluster_from_text(const char *text);
/* Takes what gpusim_cluster_load() takes. */
const GpusimCluster *cluster_from(const char *const *paths, const char *const *changes,
                                  const GpusimTrace *trace);

/* The message with which a text is refused. The test fails if it loads. */
const char *trace_refusal(const char *text);
const char *cluster_refusal(const char *text);

GpusimTraceInfo trace_info(const GpusimTrace *trace);
GpusimClusterInfo cluster_info(const GpusimCluster *cluster);

/* Warnings, notes or the like as one text, a line each. */
const char *joined(const char *const *sentences);
