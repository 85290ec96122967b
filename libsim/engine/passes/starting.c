/* Starting jobs. */
#include "engine/jobs/lifecycle.h"
#include "engine/jobs/preemption.h"
#include "engine/jobs/running.h"
#include "engine/jobs/sharing.h"
#include "engine/jobs/victims.h"
#include "engine/passes/state.h"

/* On shared GPUs a job would run slower, and so would its neighbours. None of them may break a reservation
 * for that. */
static const Placement *allow_for_sharing(Replay *replay, const QueueEntry *entry, Search search,
                                          const Placement *found)
{
    for (gint64 length_s = entry->batch->planned_s; found != NULL;) {
        gint64 stretched_s = sharing_stretch(replay, entry, found, entry->batch->planned_s);
        if (stretched_s <= length_s && sharing_keeps_reservations(replay, entry, found, search.until))
            return found;
        planner_settle(replay->planner, FALSE);
        if (stretched_s <= length_s)
            break;
        length_s = stretched_s;
        search.until = replay->now + planned_length_s(length_s);
        found = planner_find_room(replay->planner, &search, &(Miss){0});
    }
    return NULL;
}

static const Placement *find_room(GpusimPass *pass, const QueueEntry *entry, const Search *search)
{
    Replay *replay = pass->replay;
    Miss miss;
    const Placement *found = planner_find_room(replay->planner, search, &miss);
    gboolean speaks_for_batch =
        search->among == NULL && !(search->limit_ends > search->until && replay->calendar->any);
    if (found != NULL && replay->setup->jobs_per_gpu > 1 && entry->shape->shards.count == 0 &&
        planner_has_reservation_near(replay->planner, entry->shape)) {
        found = allow_for_sharing(replay, entry, *search, found);
        miss.certainty = MISS_UNPROVEN; /* once another job has started, this one may get other neighbours */
        speaks_for_batch &= sharing_treats_all_alike(replay);
    }
    if (found == NULL &&
        search_is_steered(search)) /* the policy may take for one job what it refuses another */
        speaks_for_batch &= miss.certainty == MISS_PROVEN;
    pass->has_proofs &= found == NULL && miss.certainty == MISS_PROVEN;
    if (found == NULL && speaks_for_batch)
        fit_cache_note_miss(pass->cache, entry->batch, miss);
    return found;
}

/* Whether the job may have blocked a queue, or have a reservation, in another of its partitions. */
static gboolean has_claim_elsewhere(const GpusimPass *pass, const QueueEntry *starting)
{
    for (const QueueEntry *entry = first_entry_of(starting); entry->job == starting->job; entry++)
        if (entry != starting && entry->state == ENTRY_WAITING &&
            g_ptr_array_find(pass->claimants, entry->batch, NULL))
            return TRUE;
    return FALSE;
}

gboolean try_start_among(GpusimPass *pass, const QueueEntry *entry, Named among)
{
    Replay *replay = pass->replay;
    if (G_UNLIKELY(entry == NULL || entry->state != ENTRY_WAITING)) {
        faults_check_start(pass, entry);
        return FALSE;
    }
    if (fit_cache_rules_out(pass->cache, entry->batch) || pass_is_held(pass, entry->batch))
        return FALSE;
    if (entry->is_component) {
        pass->has_proofs = FALSE;
        return start_components(pass, entry);
    }

    JobSearch own;
    job_search_init(&own, pass, entry);
    own.search.among = among.nodes;
    own.search.gpus = among.gpus;
    fit_cache_flush(pass->cache, entry->shape);
    const Placement *found = find_room(pass, entry, &own.search);
    if (found == NULL || (found = keep_to_limits(pass, entry, &own.search, found)) == NULL)
        return FALSE;
    planner_settle(replay->planner, TRUE);
    if (has_claim_elsewhere(pass, entry)) { /* which is void now, so the pass must be made again */
        replay->changes |= GPUSIM_CHANGE_QUEUE;
        pass->entries_left = 0;
    }
    start_waiting_job(replay, entry, found, pass->lag_s);
    fit_cache_note_left_pass(pass->cache);
    pass->stop_changes = 0;
    return TRUE;
}

gboolean gpusim_pass_try_start(GpusimPass *pass, const GpusimJob *job)
{
    return try_start_among(pass, job, (Named){0});
}

void gpusim_pass_start_late(GpusimPass *pass)
{
    pass->lag_s = 1;
}

gboolean gpusim_pass_waits_for_resources(GpusimPass *pass, const GpusimJob *job)
{
    fit_cache_flush_plans(pass->cache, NULL);
    Replay *replay = pass->replay;
    if (!pass_competes(pass, job))
        return FALSE;
    gint64 length_s = replay_ignores_plans(replay, job) ? job->batch->limit_s : job->batch->planned_s;
    return planner_fits_if_empty(replay->planner, job->shape, replay->now + planned_length_s(length_s));
}

gboolean gpusim_pass_preempt(GpusimPass *pass, const GpusimJob *job)
{
    Replay *replay = pass->replay;
    if (!replay->setup->preempts || !pass_competes(pass, job) || job->is_component ||
        !victims_would_make_room(replay, job, job->shape))
        return FALSE;
    fit_cache_flush(pass->cache, NULL);
    JobSearch own;
    job_search_init(&own, pass, job);
    g_autofree Bitset *cleared = bitset_new(replay->cluster->node_count);
    if (!preempt_for(replay, job, &own.search, pass->lag_s, cleared))
        return FALSE;
    faults_note_preemption(pass, job);
    fit_cache_note_freed(pass->cache);             /* suspending frees CPUs */
    planner_close_nodes(replay->planner, cleared); /* they clean up after the victims */
    fit_cache_note_closed(pass->cache, cleared, replay->now);
    queue_walk_refilter(pass->walk);
    return TRUE;
}

/* The jobs of a subqueue have one QOS and one tier, and none is smaller than its class's least shape. */
gboolean gpusim_pass_can_preempt(GpusimPass *pass)
{
    Replay *replay = pass->replay;
    if (!replay->setup->preempts || pass->cache == NULL)
        return replay->setup->preempts;
    queue_list_tails(replay->queue, NULL, pass->subqueues);
    for (guint i = 0; i < pass->subqueues->len; i++) {
        const QueueTail *tail = &g_array_index(pass->subqueues, QueueTail, i);
        const QueueEntry *entry = tail->first->first;
        gboolean is_alone = tail->entries == tail->first->waiting;
        const Shape *shape = is_alone ? entry->shape : entry->shape->least;
        if (victims_exist(replay, entry) &&
            !(replay->admission->limits.any &&
              pass_find_limit_on_all(pass, shape, entry->client, 0) != NULL) &&
            (!shape_search_is_exact(shape) || victims_would_make_room(replay, entry, shape)))
            return TRUE;
    }
    return FALSE;
}

void gpusim_pass_note_futile(GpusimPass *pass)
{
    Replay *replay = pass->replay;
    if (pass->cache == NULL || !pass->has_proofs || replay->setup->preempts ||
        replay->admission->limits.ease_with_time || setup_judges_each_job(replay->setup))
        return;
    pass->futile_entries = queue_count(replay->queue);
    pass->futile_until = priority_next_update(replay->priority);
    gint64 plans_until = planner_plans_hold_until(replay->planner, list_running_jobs(replay));
    pass->futile_until = MIN(pass->futile_until, plans_until);
}

gboolean gpusim_pass_is_futile(const GpusimPass *pass)
{
    return pass->replay->now < pass->futile_until && pass->futile_entries == queue_count(pass->replay->queue);
}

gboolean gpusim_pass_is_at_standstill(GpusimPass *pass)
{
    const Replay *replay = pass->replay;
    /* A policy's ranks may change at any pass, and a limit that was met late explains a job's wait. */
    if (g_hash_table_size(pass->late_limits) > 0 || setup_judges_each_job(replay->setup) ||
        priority_remembers(replay->priority))
        return FALSE;
    gpusim_pass_rewind(pass, G_MAXUINT);
    return !gpusim_pass_can_start_more(pass) && !gpusim_pass_can_preempt(pass);
}
