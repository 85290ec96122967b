/* Going through the queue: which jobs the policy is offered, and which it has told the pass to leave out. */
#include "engine/passes/state.h"

/* A blocked partition's first job must still be met, since it blocks the partition's rivals. */
static gint64 longest_to_meet(const Shape *shape, gpointer data)
{
    GpusimPass *pass = data;
    const PartitionState *partition = &pass->partitions[shape->partition];
    gint64 longest_s = partition->blocks_rivals ? -1 : pass_longest_by_calendar(pass, shape);
    if (longest_s < 0 || !partition->skips_unstartable || partition->is_blocked)
        return longest_s;
    gint64 fitting_s = fit_cache_longest_s(pass->cache, shape);
    return MIN(longest_s, fitting_s);
}

static gint64 longest_to_compete(const Shape *shape, gpointer data)
{
    const GpusimPass *pass = data;
    return pass->partitions[shape->partition].is_blocked ? -1 : pass_longest_by_calendar(pass, shape);
}

static inline gboolean skips_client(const GpusimPass *pass, guint client)
{
    return pass->skips_clients && g_hash_table_contains(pass->skipped_clients, GUINT_TO_POINTER(client + 1));
}

/* Slurm tests licences, numbers of jobs and wall time before it places a job, and other limits after. */
static inline gboolean hides_job(const GpusimPass *pass, const Check *limit)
{
    return limit != NULL &&
           (!pass->offers_limited || limit->kind <= LIMIT_JOB_WALL || limit->tres.kind == TRES_LICENSE);
}

static gboolean none_is_offered(const Shape *shape, guint client, gint64 planned_s, gpointer pass)
{
    return skips_client(pass, client) ||
           hides_job(pass, pass_find_limit_on_all(pass, shape, client, planned_s));
}

static gboolean none_competes(const Shape *shape, guint client, gint64 planned_s, gpointer pass)
{
    return skips_client(pass, client) || pass_find_limit_on_all(pass, shape, client, planned_s) != NULL;
}

static gboolean competes(const Batch *batch, gpointer data)
{
    const GpusimPass *pass = data;
    return !pass->partitions[batch->shape->partition].is_blocked &&
           !skips_client(pass, batch->first->client) && !pass_is_held(pass, batch);
}

void walk_init(GpusimPass *pass)
{
    pass->walk = queue_walk_new(pass->replay->queue, (QueueFilter){longest_to_meet, none_is_offered, pass});
}

Competition walk_get_competition(GpusimPass *pass)
{
    return (Competition){{longest_to_compete, none_competes, pass}, competes};
}

void walk_rewind(GpusimPass *pass, gint64 entries)
{
    queue_walk_rewind(pass->walk);
    pass->batch = pass->held_batch = NULL;
    pass->entries_left = entries;
    if (pass->skips_clients)
        g_hash_table_remove_all(pass->skipped_clients);
    pass->may_skip = pass->offers_limited = pass->skips_clients = FALSE;
    pass->open_partitions = 0;
    for (guint i = 0; i < pass->replay->cluster->partition_count; i++) {
        pass->partitions[i] = (PartitionState){.has_jobs = queue_count_in(pass->replay->queue, i) > 0};
        pass->open_partitions += pass->partitions[i].has_jobs;
    }
}

static void block_partition(GpusimPass *pass, guint index)
{
    PartitionState *partition = &pass->partitions[index];
    if (partition->is_blocked)
        return;
    if (partition->skips_unstartable) /* a job that cannot start may now block others */
        queue_walk_refilter(pass->walk);
    partition->is_blocked = TRUE;
    pass->open_partitions -= partition->has_jobs;
    pass->may_skip |= partition->has_jobs;
}

static void block_rivals(GpusimPass *pass, const Batch *batch)
{
    const GArray *rivals = pass->rivals[batch->shape->partition];
    g_ptr_array_add(pass->claimants, (gpointer)batch);
    pass->partitions[batch->shape->partition].blocks_rivals = TRUE;
    for (guint i = 0; i < rivals->len; i++)
        block_partition(pass, g_array_index(rivals, guint, i));
}

static inline gboolean limits_let_offer(GpusimPass *pass, const Batch *batch)
{
    const Check *limit = pass_find_limit(pass, batch);
    if (hides_job(pass, limit))
        return FALSE;
    pass->held_batch = limit != NULL ? batch : NULL;
    return TRUE;
}

static inline gboolean is_offered(GpusimPass *pass, const Batch *batch)
{
    const PartitionState *partition = &pass->partitions[batch->shape->partition];
    if (batch->waiting == 0 || skips_client(pass, batch->first->client))
        return FALSE;
    if (!partition->is_blocked)
        return !(partition->skips_unstartable && fit_cache_rules_out(pass->cache, batch)) &&
               batch->planned_s <= pass_longest_by_calendar(pass, batch->shape) &&
               limits_let_offer(pass, batch);
    if (!partition->blocks_rivals && !pass_is_held(pass, batch))
        block_rivals(pass, batch);
    return FALSE;
}

static inline gboolean goes_on(const GpusimPass *pass)
{
    return pass->open_partitions > 0 && pass->entries_left > 0;
}

static const QueueEntry *next_in_batch(GpusimPass *pass)
{
    const Batch *batch = pass->batch;
    if (batch == NULL || !goes_on(pass) || pass->entry + 1 == batch->end)
        return NULL;
    if (!is_offered(pass, batch)) {
        pass->entries_left -= batch->is_array ? 0 : (gint64)batch->waiting - batch_has(batch, pass->entry);
        return NULL;
    }
    for (const QueueEntry *entry = pass->entry + 1; entry < batch->end; entry++)
        if (batch_has(batch, entry))
            return entry;
    return NULL;
}

/* Batches can be skipped wholesale unless they are counted. */
static const QueueEntry *first_in_next_batch(GpusimPass *pass)
{
    gboolean can_skip = pass->cache != NULL && pass->entries_left > G_MAXUINT;
    for (guint passed = 0; goes_on(pass); passed++) {
        const Batch *batch = pass->batch =
            queue_walk_next(pass->walk, can_skip && (pass->may_skip || passed >= HELD_BEFORE_SKIPPING));
        if (batch == NULL)
            break;
        if (is_offered(pass, batch))
            return batch->first;
        pass->entries_left -= batch->is_array ? batch->waiting > 0 : batch->waiting;
    }
    pass->entries_left = 0;
    return NULL;
}

const GpusimJob *gpusim_pass_next(GpusimPass *pass)
{
    const QueueEntry *entry = next_in_batch(pass);
    pass->entry = entry != NULL ? entry : first_in_next_batch(pass);
    pass->entries_left--;
    return pass->entry;
}

void gpusim_pass_block(GpusimPass *pass, const GpusimJob *job)
{
    /* A job that waits for a limit to ease or for a node to come back holds nobody up. */
    if (job != NULL && gpusim_pass_waits_for_resources(pass, job))
        block_rivals(pass, job->batch);
}

void gpusim_pass_skip_partition(GpusimPass *pass, const GpusimJob *job)
{
    block_partition(pass, job->shape->partition);
    pass->partitions[job->shape->partition].blocks_rivals = TRUE;
}

void gpusim_pass_skip_alike(GpusimPass *pass)
{
    if (pass->batch == NULL || pass->entry == NULL)
        return;
    pass->entries_left -= pass->batch->is_array ? 0 : pass->batch->end - 1 - pass->entry;
    pass->entry = pass->batch->end - 1;
}

void gpusim_pass_skip_owner(GpusimPass *pass, const GpusimJob *job)
{
    pass->skips_clients = TRUE;
    g_hash_table_add(pass->skipped_clients, GUINT_TO_POINTER(job->client + 1));
    fit_cache_note_left_pass(pass->cache);
}

void gpusim_pass_offer_limited(GpusimPass *pass)
{
    pass->offers_limited = TRUE;
    queue_walk_refilter(pass->walk);
}

void gpusim_pass_skip_unstartable(GpusimPass *pass, const GpusimJob *job)
{
    if (job != NULL)
        pass->may_skip = pass->partitions[job->shape->partition].skips_unstartable = TRUE;
}

gboolean gpusim_pass_can_start_within(GpusimPass *pass, gint64 entries)
{
    return goes_on(pass) && fit_cache_can_start_more(pass->cache, pass->walk, pass->batch, entries);
}

gboolean gpusim_pass_can_start_more(GpusimPass *pass)
{
    return gpusim_pass_can_start_within(pass, G_MAXINT64);
}

gboolean gpusim_pass_is_queue_empty(const GpusimPass *pass)
{
    return queue_count(pass->replay->queue) == 0;
}
