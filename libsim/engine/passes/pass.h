/* A scheduling pass, as the rest of the engine sees it. <gpusim/pass.h> is the policy's side. */
#pragma once

#include "engine/jobs/replay.h"

/* One object serves all the passes of a replay. */
GpusimPass *pass_new(Replay *replay);
GpusimPass *pass_copy(const GpusimPass *pass, Replay *replay); /* between passes */
void pass_free(GpusimPass *pass);

/* Brings priorities, and the policy's ranks and predictions, up to date. */
void pass_order_queue(GpusimPass *pass);

/* Lets the policy make a pass. Returns when it wants the next, or NEVER. */
gint64 pass_run(GpusimPass *pass, GpusimChanges changes);

/* Passes of one act each, for a caller that drives the simulation. `reserved` has the indices of the entries
 * that it has reserved room for, in order. Those reservations are made again first, as far as the job's own.
 */

/* Tries a job on some of the host list `nodes`, or with NULL on any. Fails with an error if those nodes could
 * never hold the job. */
gboolean pass_start_one(GpusimPass *pass, const QueueEntry *entry, const char *nodes, const GArray *reserved,
                        GError **error);

/* As gpusim_pass_reserve(), and adds the job to `reserved`. */
gint64 pass_reserve_one(GpusimPass *pass, const QueueEntry *entry, GArray *reserved);

/* As gpusim_pass_stop(). Adds to `changes` what the policy has to be told. */
gboolean pass_stop_one(GpusimPass *pass, const QueueEntry *entry, GpusimChanges *changes);

/* The limit that keeps a batch's jobs from starting now, or NULL. */
const Check *pass_find_limit(const GpusimPass *pass, const Batch *batch);

/* Whether a limit holds the batch's jobs back, or their advance reservation has not begun. */
gboolean pass_is_held(const GpusimPass *pass, const Batch *batch);

/* The same for all of a client's jobs that are at least so large and so long. */
const Check *pass_find_limit_on_all(const GpusimPass *pass, const Shape *shape, guint client,
                                    gint64 planned_s);

/* The first job in the queue that is not held, if it could start now; else NULL. */
const QueueEntry *pass_find_neglected(GpusimPass *pass);

/* Fails if the policy has done what cannot be done. The replay then ends with this instant. */
gboolean pass_check_faults(const GpusimPass *pass, GError **error);

/* When nothing is left to happen: also fails if the policy never started a job though it could, and warns if
 * it left some. */
gboolean pass_check_end(GpusimPass *pass, GError **error);

/* `entry` is NULL for a job that has none. */
void describe_job(const Replay *replay, guint32 job, const QueueEntry *entry, GpusimJobInfo *info);
