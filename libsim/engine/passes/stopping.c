/* Looking at running jobs, and stopping them. */
#include "base/sized.h"
#include "engine/jobs/by-service.h"
#include "engine/jobs/stops.h"
#include "engine/jobs/victims.h"
#include "engine/passes/state.h"

gint64 gpusim_pass_get_service_s(const GpusimPass *pass, const GpusimJob *job)
{
    return job_attained(pass->replay, job->job, job).service_s;
}

GPtrArray *gpusim_pass_list_running(const GpusimPass *pass)
{
    GPtrArray *jobs = g_ptr_array_new();
    by_service_rewind(pass->replay);
    for (const QueueEntry *entry; (entry = by_service_next(pass->replay, 0)) != NULL;)
        g_ptr_array_add(jobs, (gpointer)entry);
    return jobs;
}

gboolean gpusim_pass_get_job_node(const GpusimPass *pass, const GpusimJob *job, gsize index,
                                  GpusimJobNode *node)
{
    const Replay *replay = pass->replay;
    if (job == NULL || job->state != ENTRY_RUNNING || index >= (gsize)job->running->run->nodes)
        return FALSE;
    const Site *site = site_after(schedule_first_site(replay->schedule, job->running->run), (gint32)index);
    GpusimJobNode whole = {sizeof whole, site->node, replay->cluster->nodes[site->node].name, site->gpus,
                           site->devices};
    sized_copy(node, &whole);
    return TRUE;
}

gboolean stop_in_pass(GpusimPass *pass, const QueueEntry *const *entries, guint count)
{
    Replay *replay = pass->replay;
    GpusimChanges changes = replay->changes;
    gboolean any_has_left = FALSE;
    fit_cache_flush(pass->cache, NULL);
    if (replay->setup->preempts)
        victims_set_aside(replay, NULL);
    for (guint i = 0; i < count; i++) {
        faults_note_stop(pass, entries[i]);
        any_has_left |= can_be_stopped(replay, entries[i]) && stop_job(replay, entries[i]);
    }
    pass->stop_changes |= replay->changes & ~changes;
    replay->changes = changes;
    pass->futile_until = ALREADY;
    pass->has_proofs = FALSE;
    fit_cache_note_freed(pass->cache);
    queue_walk_refilter(pass->walk);
    if (any_has_left) {
        pass_order_queue(pass);
        gpusim_pass_rewind(pass, G_MAXUINT);
    }
    return any_has_left;
}

gboolean gpusim_pass_stop(GpusimPass *pass, const GpusimJob *job)
{
    if (job == NULL || pass->fault != NULL || !can_be_stopped(pass->replay, job))
        return FALSE;
    stop_in_pass(pass, &job, 1);
    return TRUE;
}
