/* The one replay that the options describe, from the files to the schedule. */
#pragma once

#include "console/output.h"
#include "scenarios/inputs.h"

#include <jansson.h>

typedef struct {
    Inputs inputs;
    GpusimPolicy *policy;
    GpusimSchedule *schedule;
    GpusimTryout *tryout; /* in its place, if there are jobs to try */
    GPtrArray *warnings;  /* of the schedule, then of the inputs */
    Output jobs;          /* its stream is NULL without --jobs */
    Output report;        /* likewise for --report */
} Replay;

/* `replay` must be zeroed, and is to be cleared even after a failure. */
gboolean replay_run(Replay *replay, const Options *options, GError **error);
void replay_clear(Replay *replay);

/* The policy that suits a cluster, for when none is named. */
const char *default_policy(const GpusimCluster *cluster);

/* Whether standard output is left for the summary. */
gboolean replay_prints_summary(const Replay *replay);

/* Gives a document its "warnings" and "diagnostics". */
void replay_add_warnings_json(const Replay *replay, json_t *document);

/* As say_gravest(). */
void replay_say_warnings(const Replay *replay, Format format);

/* Writes the file of --jobs, if one was asked for. */
gboolean replay_write_jobs(Replay *replay, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)
