/* Every shortcut of a pass: what is known about jobs that cannot start, so that they are neither tried nor
 * planned for in vain.
 *
 * The cache never changes a schedule. Each function takes NULL for it, and then knows nothing. That is the
 * plain mode, against which the tests hold it. A new rule of scheduling needs no change here as long as the
 * planner's searches see it, and say honestly how certain their failures are. */
#pragma once

#include "engine/planner/planner.h"
#include "engine/queue/queue.h"

typedef struct FitCache FitCache;

/* Who is still in the running in the present pass. */
typedef struct {
    QueueFilter filter;
    gboolean (*competes)(const Batch *batch, gpointer data); /* takes the filter's data */
} Competition;

FitCache *fit_cache_new(const Occupancy *occupancy, const NodeCalendar *calendar, Planner *planner,
                        Queue *queue, const GPtrArray *shapes, Competition competition);

/* The copy knows what the cache has learned in the passes so far. Its competition has the same callbacks. */
FitCache *fit_cache_copy(const FitCache *cache, const Occupancy *occupancy, const NodeCalendar *calendar,
                         Planner *planner, Queue *queue, gpointer competition_data);
void fit_cache_free(FitCache *cache);

/* What the cache must be told. */

/* A pass begins, with no reservations. Since the last, time may have moved, nodes may have been freed and the
 * queue reordered. */
void fit_cache_note_new_pass(FitCache *cache, gint64 now);

/* Something has been freed in the middle of a pass. */
void fit_cache_note_freed(FitCache *cache);

/* A job has started, or has turned out to be held by a limit. */
void fit_cache_note_left_pass(FitCache *cache);

/* A job that starts on one of these nodes must now end by a time. */
void fit_cache_note_closed(FitCache *cache, const Bitset *nodes, gint64 deadline);

/* A search on behalf of all the batch's jobs has failed. */
void fit_cache_note_miss(FitCache *cache, const Batch *batch, Miss miss);

/* What it can be asked. */

/* No job of this shape can start if it is planned to run longer than so; -1 if none can. */
gint64 fit_cache_longest_s(FitCache *cache, const Shape *shape);

gboolean fit_cache_rules_out(FitCache *cache, const Batch *batch);

/* FALSE only if no job can start from a walk's position on. `current` is the batch at which the walk stands,
 * or NULL before the first. Only so many competing entries after that count, the tasks of an array being one.
 */
gboolean fit_cache_can_start_more(FitCache *cache, const QueueWalk *position, const Batch *current,
                                  gint64 entries);

/* Reservations go through the cache, which may put off making one until a job could run into it. */

/* As planner_reserve(). */
gint64 fit_cache_reserve(FitCache *cache, Planner *planner, const Shape *shape, gint64 length_s,
                         gboolean may_move);

/* As planner_reserve_for(). */
gint64 fit_cache_reserve_for(FitCache *cache, Planner *planner, const Search *search);

/* Takes on a reservation whose time nobody needs. FALSE if it cannot be put off, and has not been made. */
gboolean fit_cache_defer(FitCache *cache, const Shape *shape, gint64 length_s, gboolean may_move);

/* As gpusim_pass_plan(). If the plan `may_wait`, the result is GPUSIM_PLAN_MADE unless it is
 * GPUSIM_PLAN_LAST. */
GpusimPlanResult fit_cache_plan(FitCache *cache, Planner *planner, RunningJobs *running, Plan *plan,
                                gboolean may_wait, Bitset *nodes);

/* Makes the deferred plans in a shape's zone or, for NULL, all. Unlike reservations, plans close nodes. */
void fit_cache_flush_plans(FitCache *cache, const Shape *shape);

/* Makes the deferred reservations near a shape or, for NULL, all. It must come before any use of the planner.
 */
void fit_cache_flush(FitCache *cache, const Shape *shape);
