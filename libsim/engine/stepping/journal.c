#include "engine/stepping/journal.h"

#include "engine/jobs/archive.h"
#include "engine/jobs/events.h"

Journal *journal_new(Simulation *simulation)
{
    Journal *journal = g_new0(Journal, 1);
    journal->simulation = simulation;
    Replay *replay = journal->replay = simulation_get_replay(simulation);
    journal->reserved = g_array_new(FALSE, FALSE, sizeof(guint32));
    journal->log.item_size = 1;
    journal->entry_of = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint32)), replay->trace->jobs->len);
    for (QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB; entry = next_job_entry(entry))
        g_array_index(journal->entry_of, guint32, entry->job) = replay_index_of(replay, entry) + 1;
    GpusimClusterInfo cluster = {.size = sizeof cluster};
    gpusim_cluster_get_info(replay->cluster, &cluster);
    journal->gpus = cluster.gpus;
    journal->totals.size = sizeof journal->totals;
    return journal;
}

Journal *journal_copy(const Journal *journal)
{
    if (journal->replay->archive == NULL)
        return NULL;
    Journal *copy = copy_struct(journal);
    copy->simulation = simulation_copy(journal->simulation);
    copy->replay = simulation_get_replay(copy->simulation);
    copy->log = cow_array_copy(&journal->log);
    g_array_ref(copy->entry_of);
    copy->reserved = array_copy(journal->reserved);
    return copy;
}

void journal_free(Journal *journal)
{
    if (journal == NULL)
        return;
    simulation_free(journal->simulation);
    g_array_unref(journal->reserved);
    cow_array_clear(&journal->log);
    g_array_unref(journal->entry_of);
    g_free(journal);
}

static QueueEntry *entries_of(const Journal *journal, guint32 job)
{
    guint32 number = g_array_index(journal->entry_of, guint32, job);
    return number != 0 ? archive_fetch(journal->replay, number - 1) : NULL;
}

const Run *journal_get_run(const Journal *journal, guint32 job)
{
    if (entries_of(journal, job) == NULL)
        archive_fetch_run(journal->replay, job);
    return &journal->replay->schedule->runs[job];
}

const QueueEntry *journal_find_entry(const Journal *journal, guint32 job)
{
    const Run *run = journal_get_run(journal, job);
    const QueueEntry *best = entries_of(journal, job);
    for (const QueueEntry *entry = best; entry != NULL && entry->job == job; entry++)
        if (entry->state == ENTRY_WAITING
                ? queue_goes_before(journal->replay->queue, entry->batch, best->batch) && entry != best
                : run_started(run) && (int)entry->shape->partition == run->partition)
            best = entry;
    return best;
}

/* Nothing changes between two instants. */
static void add_up(Journal *journal, gint64 until)
{
    const Occupancy *occupancy = journal->replay->occupancy;
    GpusimTotals *totals = &journal->totals;
    double elapsed_s = (double)(until - journal->replay->now);
    totals->wait_s += (double)totals->waiting * elapsed_s;
    totals->service_s += (double)totals->running * elapsed_s;
    totals->cpu_s += (double)occupancy->busy_cpus * elapsed_s;
    totals->gpu_s += (double)occupancy->busy_gpus * elapsed_s;
    totals->idle_gpu_s += (double)(journal->gpus - occupancy->busy_gpus) * elapsed_s;
}

/* A job still waits while its nodes boot. */
static void count_jobs(Journal *journal)
{
    Replay *replay = journal->replay;
    gint64 booting = replay->power != NULL ? replay->power->waiting_jobs : 0;
    journal->totals.waiting = replay->counts.queued + booting;
    journal->totals.running = replay->counts.placed - booting;
    journal->totals.ended = replay->counts.ended;
    journal->totals.wait_s += replay->counts.put_off_s;
    replay->counts.put_off_s = 0;
}

static gboolean enter(Journal *journal, const Move *move)
{
    if (journal->log_size > 0)
        simulation_leave(journal->simulation);
    add_up(journal, move->time);
    gboolean due = simulation_enter(journal->simulation, move->time, move->job);
    pass_order_queue(simulation_get_pass(journal->simulation));
    journal->owes_pass |= due;
    return due;
}

static int compare_places(gconstpointer a, gconstpointer b, gpointer queue)
{
    return queue_goes_before(queue, (*(const QueueEntry *const *)a)->batch,
                             (*(const QueueEntry *const *)b)->batch)
               ? -1
               : 1;
}

/* Tries each of the job's partitions in queue order. The nodes are at fault only if none of those has them.
 */
static gboolean start(Journal *journal, const Move *move, GError **error)
{
    GpusimPass *pass = simulation_get_pass(journal->simulation);
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (QueueEntry *entry = entries_of(journal, move->job); entry->job == move->job; entry++)
        g_ptr_array_add(entries, entry);
    g_ptr_array_sort_with_data(entries, compare_places, journal->replay->queue);

    g_autoptr(GError) fault = NULL;
    guint faults = 0;
    gboolean started = FALSE;
    for (guint i = 0; i < entries->len && !started && pass_check_faults(pass, NULL); i++) {
        g_autoptr(GError) cause = NULL;
        started = pass_start_one(pass, g_ptr_array_index(entries, i), move->nodes, journal->reserved, &cause);
        faults += cause != NULL;
        fault = fault != NULL ? fault : g_steal_pointer(&cause);
    }
    if (faults == entries->len)
        g_propagate_error(error, g_steal_pointer(&fault));
    return started;
}

static gboolean run_policy(Journal *journal)
{
    journal->owes_pass = FALSE;
    simulation_run_pass(journal->simulation);
    return TRUE;
}

static gboolean stop(Journal *journal, const Move *move)
{
    gboolean stopped = simulation_stop_job(journal->simulation, journal_find_entry(journal, move->job));
    journal->owes_pass |= stopped;
    return stopped;
}

static gboolean reserve(Journal *journal, const Move *move)
{
    const QueueEntry *entry = journal_find_entry(journal, move->job);
    journal->reserved_for =
        pass_reserve_one(simulation_get_pass(journal->simulation), entry, journal->reserved);
    return journal->reserved_for != GPUSIM_NO_TIME;
}

static void append(Journal *journal, gconstpointer bytes, gsize size)
{
    cow_array_write(&journal->log, journal->log_size, size, bytes);
    journal->log_size += size;
}

static void write_move(Journal *journal, const Move *move)
{
    guint32 size = move->nodes != NULL ? (guint32)strlen(move->nodes) + 1 : 0;
    append(journal, move, offsetof(Move, nodes));
    append(journal, &size, sizeof size);
    append(journal, move->nodes, size);
}

/* Reads the move at a place in the log, and returns the place of the next. Its `nodes` are in `text`. */
static gsize read_move(const Journal *journal, gsize place, Move *move, GString *text)
{
    guint32 size = 0;
    cow_array_read(&journal->log, place, offsetof(Move, nodes), move);
    place += offsetof(Move, nodes);
    cow_array_read(&journal->log, place, sizeof size, &size);
    place += sizeof size;
    cow_array_read(&journal->log, place, size, g_string_set_size(text, size)->str);
    move->nodes = size > 0 ? text->str : NULL;
    return place + size;
}

gboolean journal_make(Journal *journal, Move move, GError **error)
{
    if (move.kind == MOVE_ENTER || move.kind == MOVE_POLICY)
        journal->reserved->len = 0;
    gboolean result = move.kind == MOVE_ENTER     ? enter(journal, &move)
                      : move.kind == MOVE_START   ? start(journal, &move, error)
                      : move.kind == MOVE_STOP    ? stop(journal, &move)
                      : move.kind == MOVE_RESERVE ? reserve(journal, &move)
                                                  : run_policy(journal);
    write_move(journal, &move);
    archive_file(journal->replay);
    count_jobs(journal);
    return result;
}

/* In a replay that has taken another course, a move may skip an event or start a job that does not wait. */
static gboolean is_possible(const Journal *journal, const Move *move)
{
    if (move->kind == MOVE_ENTER)
        return move->time >= journal->replay->now && jobs_next_event(journal->replay) >= move->time;
    const QueueEntry *entry = move->kind != MOVE_POLICY ? entries_of(journal, move->job) : NULL;
    return move->kind == MOVE_POLICY ||
           (entry != NULL && (move->kind == MOVE_STOP || entry->state == ENTRY_WAITING));
}

static gboolean has_same_past(const GpusimSchedule *schedule, const GpusimSchedule *original)
{
    for (guint i = 0; i < original->trace->jobs->len; i++) {
        const Run *run = &original->runs[i];
        if (schedule->runs[i].start != run->start || schedule->runs[i].sites != run->sites)
            return FALSE;
        if (!run_started(run))
            continue;
        if (schedule->runs[i].nodes != run->nodes)
            return FALSE;
        const Site *own = schedule_first_site(schedule, run);
        FOREACH_SITE (site, original, run) {
            if (own->gpus != site->gpus ||
                memcmp(own, site, sizeof *site + site->gpus * sizeof *site->devices) != 0)
                return FALSE;
            own = site_next(own);
        }
    }
    return TRUE;
}

gboolean journal_repeat(Journal *journal, const Journal *original)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (gsize place = 0; place < original->log_size;) {
        Move move;
        place = read_move(original, place, &move, text);
        if (!is_possible(journal, &move))
            return FALSE;
        journal_make(journal, move, NULL);
    }
    archive_fetch_all(original->replay);
    return original->log_size == 0 || has_same_past(journal->replay->schedule, original->replay->schedule);
}
