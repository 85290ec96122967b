/* compare --study: many scenarios, each kept in a folder as it finishes.
 *
 *     file -> plan (plan.c) -> results (run.c, kept by store.c) -> joined (join.c) -> table or report
 * (show.c)
 *
 * A study that is run at once, resumed or merged from shards takes the same way from the folder on. */
#pragma once

#include "report/choice.h"

/* As they were given; any but `file` may be NULL. */
typedef struct {
    char *file, *folder, *shard, *tasks;
    char *script; /* the file of --sbatch; "-" for standard output */
} StudyOptions;

gboolean run_study(const Options *options, const StudyOptions *given, const GoalOptions *goal,
                   const char *replicates, GError **error);
