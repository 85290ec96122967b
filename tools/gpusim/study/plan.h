/* What a study is to produce: {"inputs", "arguments", "goal", "scenarios": [{"id", "name", "grid",
 * "values"}]}. A scenario may also have a "cost", a "series", and the "line" that is all it changes. The
 * baseline comes first. An id is a digest of all that the result depends on, so a result is used again only
 * if it would come out the same. */
#pragma once

#include "report/choice.h"

#include <jansson.h>

typedef struct {
    const Options *options;
    const GpusimStudy *study;
    const GoalOptions *goal;
    Scenario *baseline;
    GpusimReplicateOptions how;
} StudySetup;

/* The scenario at an index of the plan, from 1. Its errors name the place in the study's file. */
Scenario *load_point(const StudySetup *setup, gsize index, const char *name, GError **error);

/* Loads every scenario once, so that a mistake shows before anything is replayed. The caller frees it. */
json_t *plan_new(const StudySetup *setup, GError **error);

/* The command line, less the options that say where and how a study runs and is shown. The caller frees the
 * array, whose words it borrows. */
GPtrArray *defining_arguments(const Options *options);

/* Puts another goal into the plan and its arguments, if one is given. */
void replace_goal(json_t *plan, const GoalOptions *given);
