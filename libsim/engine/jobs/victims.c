#include "engine/jobs/victims.h"

#include "engine/jobs/clearing.h"
#include "engine/jobs/state.h"

/* The running jobs that one QOS or tier outranks. */
typedef struct {
    guint64 changes;    /* as of so many starts and ends */
    GPtrArray *jobs;    /* of RunningJob */
    Clearing *all_gone; /* its rooms are what would be free without them */
    GHashTable *fits;   /* Shape -> whether it fits there */
} Outranked;

typedef struct {
    RunningJob *running;
    gint64 until;
} TrueEnd;

struct Victims {
    guint64 changes;
    gint64 lowest_tier;
    GHashTable *by_preemptor; /* a Qos, or a tier -> Outranked */
    const Outranked *aside;
    GArray *true_ends; /* of the jobs that are set aside */
};

static void outranked_free(gpointer data)
{
    Outranked *outranked = data;
    g_ptr_array_unref(outranked->jobs);
    clearing_free(outranked->all_gone);
    g_hash_table_unref(outranked->fits);
    g_free(outranked);
}

Victims *victims_new(const Replay *replay)
{
    Victims *victims = g_new(Victims, 1);
    *victims = (Victims){1, G_MAXINT64, g_hash_table_new_full(NULL, NULL, NULL, outranked_free), NULL,
                         g_array_new(FALSE, FALSE, sizeof(TrueEnd))};
    for (guint i = 0; i < replay->cluster->partition_count; i++)
        victims->lowest_tier = MIN(victims->lowest_tier, replay->cluster->partitions[i].tier);
    return victims;
}

void victims_free(Victims *victims)
{
    g_hash_table_unref(victims->by_preemptor);
    g_array_unref(victims->true_ends);
    g_free(victims);
}

void victims_note_change(Victims *victims)
{
    victims->changes++;
}

static const Partition *partition_of(const Replay *replay, const QueueEntry *entry)
{
    return &replay->cluster->partitions[entry->shape->partition];
}

static gboolean goes_by_qos(const Replay *replay)
{
    return replay->cluster->preemption.type == PREEMPT_BY_QOS;
}

PreemptMode preemption_mode(const Replay *replay, const QueueEntry *entry)
{
    const Qos *qos = replay_client(replay, entry)->qos;
    PreemptMode mode = !goes_by_qos(replay) ? partition_of(replay, entry)->preempt_mode
                       : qos != NULL        ? qos->preempt_mode
                                            : PREEMPT_INHERIT;
    return mode != PREEMPT_INHERIT ? mode : replay->cluster->preemption.mode;
}

gint64 preemption_rank(const Replay *replay, const QueueEntry *entry)
{
    const Qos *qos = replay_client(replay, entry)->qos;
    return !goes_by_qos(replay) ? partition_of(replay, entry)->tier : qos != NULL ? qos->priority : 0;
}

static gboolean outranks(const Replay *replay, const QueueEntry *entry, const QueueEntry *victim)
{
    return (goes_by_qos(replay)
                ? qos_preempts(replay_client(replay, entry)->qos, replay_client(replay, victim)->qos)
                : preemption_rank(replay, entry) > preemption_rank(replay, victim)) &&
           preemption_mode(replay, victim) != PREEMPT_OFF;
}

/* It may be out of date. NULL if the job can never preempt. */
static Outranked *find_outranked(const Replay *replay, const QueueEntry *entry)
{
    Victims *victims = replay->jobs->victims;
    const Qos *qos = replay_client(replay, entry)->qos;
    gint64 tier = partition_of(replay, entry)->tier;
    if (goes_by_qos(replay) ? qos == NULL || *qos->preempts == '\0' : tier == victims->lowest_tier)
        return NULL;
    gpointer key = goes_by_qos(replay) ? (gpointer)qos : GSIZE_TO_POINTER(tier);
    Outranked *outranked = g_hash_table_lookup(victims->by_preemptor, key);
    if (outranked == NULL) {
        outranked = g_new(Outranked, 1);
        *outranked = (Outranked){0, g_ptr_array_new(), clearing_new(replay, entry->shape, replay->now),
                                 g_hash_table_new(NULL, NULL)};
        g_hash_table_insert(victims->by_preemptor, key, outranked);
    }
    return outranked;
}

/* NULL if the job outranks no running one. */
static Outranked *get_outranked(Replay *replay, const QueueEntry *entry)
{
    Outranked *outranked = find_outranked(replay, entry);
    if (outranked != NULL && outranked->changes != replay->jobs->victims->changes) {
        outranked->changes = replay->jobs->victims->changes;
        g_ptr_array_set_size(outranked->jobs, 0);
        g_hash_table_remove_all(outranked->fits);
        running_jobs_go_to(list_running_jobs(replay),
                           RUNNING_JOBS_NOW); /* a deferred plan may have turned it back */
        guint number = 0;
        for (RunningJob *running; (running = next_running_job(replay, NULL, &number)) != NULL;)
            if (!running->is_booting && outranks(replay, entry, running->entry))
                g_ptr_array_add(outranked->jobs, running);
    }
    return outranked != NULL && outranked->jobs->len > 0 ? outranked : NULL;
}

gboolean victims_exist(Replay *replay, const QueueEntry *entry)
{
    return get_outranked(replay, entry) != NULL;
}

gboolean victims_would_make_room(Replay *replay, const QueueEntry *entry, const Shape *shape)
{
    Outranked *outranked = get_outranked(replay, entry);
    gpointer fits = NULL;
    if (outranked == NULL || g_hash_table_lookup_extended(outranked->fits, shape, NULL, &fits))
        return fits != NULL;
    if (g_hash_table_size(outranked->fits) == 0)
        clear_all(outranked->all_gone, outranked->jobs);
    outranked->all_gone->search = (Search){shape, replay->now + 1, .ignores_calendar = TRUE};
    fits = GINT_TO_POINTER(clearing_fits(outranked->all_gone));
    g_hash_table_insert(outranked->fits, (gpointer)shape, fits);
    return fits != NULL;
}

static gint64 exempt_time_s(const Replay *replay, const QueueEntry *victim)
{
    const GpusimCluster *cluster = replay->cluster;
    int own_qos = partition_of(replay, victim)->own_qos;
    const Qos *of_partition = own_qos >= 0 ? &g_array_index(cluster->accounting.qos, Qos, own_qos) : NULL;
    const Qos *of_job = replay_client(replay, victim)->qos;
    gboolean swap = of_job != NULL && (of_job->flags & QOS_OVER_PART_QOS);
    const Qos *levels[] = {swap ? of_job : of_partition, swap ? of_partition : of_job};
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++)
        if (levels[i] != NULL && levels[i]->preempt_exempt_s >= 0)
            return levels[i]->preempt_exempt_s;
    return cluster->preemption.exempt_s;
}

static gboolean may_evict(const Replay *replay, const RunningJob *victim)
{
    return preemption_mode(replay, victim->entry) != PREEMPT_SUSPEND &&
           replay->now - victim->run->start >= exempt_time_s(replay, victim->entry);
}

static gboolean may_suspend(const Replay *replay, const RunningJob *victim)
{
    return preemption_mode(replay, victim->entry) == PREEMPT_SUSPEND &&
           (victim->lent != NULL || victim->run->end > replay->now);
}

static gboolean runs_on_any(const Replay *replay, const RunningJob *running, const Bitset *nodes)
{
    FOREACH_SITE (site, replay->schedule, running->run)
        if (bitset_has(nodes, site->node))
            return TRUE;
    return FALSE;
}

void victims_list(Replay *replay, const QueueEntry *entry, gboolean suspended, GPtrArray *jobs)
{
    const Outranked *outranked = get_outranked(replay, entry);
    for (guint i = 0; outranked != NULL && i < outranked->jobs->len; i++) {
        RunningJob *victim = g_ptr_array_index(outranked->jobs, i);
        if ((suspended ? may_suspend : may_evict)(replay, victim) &&
            runs_on_any(replay, victim, entry->shape->nodes))
            g_ptr_array_add(jobs, victim);
    }
}

gboolean victims_are_aside(Replay *replay, const QueueEntry *entry)
{
    return replay->jobs->victims->aside == (entry != NULL ? get_outranked(replay, entry) : NULL);
}

gboolean victims_set_aside(Replay *replay, const QueueEntry *entry)
{
    Victims *victims = replay->jobs->victims;
    GArray *true_ends = victims->true_ends;
    if (victims_are_aside(replay, entry))
        return true_ends->len > 0;
    for (; true_ends->len > 0; true_ends->len--) {
        const TrueEnd *end = &g_array_index(true_ends, TrueEnd, true_ends->len - 1);
        if (end->running->span.until == replay->now + 1) /* otherwise sharing has worked it out again */
            move_span(replay, end->running, end->until);
    }
    victims->aside = entry != NULL ? get_outranked(replay, entry) : NULL;
    for (guint i = 0; victims->aside != NULL && i < victims->aside->jobs->len; i++) {
        RunningJob *victim = g_ptr_array_index(victims->aside->jobs, i);
        if (may_evict(replay, victim)) {
            g_array_append_vals(true_ends, &(TrueEnd){victim, victim->span.until}, 1);
            move_span(replay, victim, replay->now + 1);
        }
    }
    return true_ends->len > 0;
}
