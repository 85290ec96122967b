/* Which running jobs a waiting one may preempt. Jobs of one QOS, or of one tier, share the answers. */
#pragma once

#include "engine/jobs/running.h"

typedef struct Victims Victims;

Victims *victims_new(const Replay *replay);
void victims_free(Victims *victims);

/* Must be called when a job starts or ends. */
void victims_note_change(Victims *victims);

/* A QOS's priority or a partition's tier. Jobs with a lower one are preempted first. */
gint64 preemption_rank(const Replay *replay, const QueueEntry *entry);

/* What becomes of the job if it is preempted. */
PreemptMode preemption_mode(const Replay *replay, const QueueEntry *entry);

/* Adds the RunningJobs on the job's nodes that it may preempt now: those that would be suspended, or the
 * others. */
void victims_list(Replay *replay, const QueueEntry *entry, gboolean suspended, GPtrArray *jobs);

/* Whether the job outranks some running jobs, and whether the shape would fit if they were gone. Exemptions,
 * plans and the calendar do not count, so the answers stay the same until a job starts or ends. */
gboolean victims_exist(Replay *replay, const QueueEntry *entry);
gboolean victims_would_make_room(Replay *replay, const QueueEntry *entry, const Shape *shape);

/* Makes the planner expect the jobs that this one may evict to end in a second, and returns whether there are
 * any. NULL puts their limits back, which must be done before the pass ends. */
gboolean victims_set_aside(Replay *replay, const QueueEntry *entry);

/* Whether that call would change nothing. */
gboolean victims_are_aside(Replay *replay, const QueueEntry *entry);
