/* What a line does to the jobs that it selects: the keys that begin with Set, and those of checkpoints. */
#pragma once

#include "whatif/subject.h"
#include "whatif/term.h"

GArray *changes_new(void);
gboolean is_change(const Term *term);
gboolean changes_add(GArray *changes, const Term *term, const GpusimCluster *cluster, GError **error);

/* The keys of changes, from 0 until NULL. */
const char *change_name(guint index);

void apply_changes(const GArray *changes, Subject *subject);

/* Whether they only state speeds by type of GPU, as a row of a table does. Such lines are many, so they get
 * one report between them. */
gboolean changes_state_speeds(const GArray *changes);

/* Whether they give jobs shards or mps. */
gboolean changes_give_parts(const GArray *changes);

/* Makes a job ask for these GPUs in all, or for none, and leaves the rest of its request as it was. */
void replace_gpus(Request *request, GpuCount gpus);
