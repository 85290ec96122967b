#include "engine/planner/running-jobs.h"

#include <string.h>

typedef struct {
    PlannedEnd planned;
    gboolean is_insertion;
} Change;

RunningJobs *running_jobs_copy(RunningJobs *running, const GpusimSchedule *schedule)
{
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    RunningJobs *copy = g_new0(RunningJobs, 1);
    copy->schedule = schedule;
    copy->count = running->count;
    copy->blocks = (running->count + RUNNING_JOBS_BLOCK - 1) / RUNNING_JOBS_BLOCK;
    copy->ends = copy_items(running->ends, (gsize)copy->blocks * RUNNING_JOBS_BLOCK);
    copy->turns = copy_items(running->turns, copy->blocks);
    return copy;
}

void running_jobs_free(RunningJobs *running)
{
    g_free(running->ends);
    g_free(running->turns);
    g_clear_pointer(&running->history, g_array_unref);
    g_free(running);
}

/* How many ends go before this one. */
static guint locate(const RunningJobs *running, gint64 until, guint32 entry)
{
    guint low = 0;
    for (guint span = running->count; span > 0; span /= 2) {
        const PlannedEnd *planned = running_jobs_at(running, low + span / 2);
        low += -(guint)(planned->until - (planned->entry < entry) < until) & (span - span / 2);
    }
    return low;
}

guint running_jobs_count_by(RunningJobs *running, gint64 time)
{
    guint *guess = &running->guesses[(guint64)time % RUNNING_JOBS_GUESSES];
    if (*guess > running->count ||
        (*guess < running->count && running_jobs_at(running, *guess)->until <= time) ||
        (*guess > 0 && running_jobs_at(running, *guess - 1)->until > time))
        *guess = locate(running, time, G_MAXUINT32);
    return *guess;
}

/* Moves the ends [first, end) of one block by a place, up or down. A ring has at most one seam. */
static void shift(RunningJobs *running, guint first, guint end, int step)
{
    if (first >= end)
        return;
    PlannedEnd *ring = running->ends + (gsize)(first / RUNNING_JOBS_BLOCK) * RUNNING_JOBS_BLOCK;
    PlannedEnd *low = running_jobs_at(running, step > 0 ? first : first - 1);
    PlannedEnd *high = running_jobs_at(running, step > 0 ? end : end - 1);
    PlannedEnd *last = ring + RUNNING_JOBS_BLOCK - 1;
    if (low < high) {
        memmove(low + (step > 0), low + (step < 0), (gsize)(high - low) * sizeof *low);
    } else if (step > 0) {
        memmove(ring + 1, ring, (gsize)(high - ring) * sizeof *low);
        *ring = *last;
        memmove(low + 1, low, (gsize)(last - low) * sizeof *low);
    } else {
        memmove(low, low + 1, (gsize)(last - low) * sizeof *low);
        *last = *ring;
        memmove(ring, ring + 1, (gsize)(high - ring) * sizeof *low);
    }
}

static void insert(RunningJobs *running, const PlannedEnd *planned)
{
    if (running->count == running->blocks * RUNNING_JOBS_BLOCK) {
        running->blocks++;
        running->ends = g_renew(PlannedEnd, running->ends, (gsize)running->blocks * RUNNING_JOBS_BLOCK);
        running->turns = g_renew(guint8, running->turns, running->blocks);
        running->turns[running->blocks - 1] = 0;
    }
    guint place = locate(running, planned->until, planned->entry);
    guint hole = running->count++;
    for (guint block = hole / RUNNING_JOBS_BLOCK; block > place / RUNNING_JOBS_BLOCK; block--) {
        running->turns[block]--;
        hole = block * RUNNING_JOBS_BLOCK - 1;
        *running_jobs_at(running, hole + 1) = *running_jobs_at(running, hole);
    }
    shift(running, place, hole, 1);
    *running_jobs_at(running, place) = *planned;
}

static PlannedEnd take_out(RunningJobs *running, gint64 until, guint32 entry)
{
    guint place = locate(running, until, entry);
    PlannedEnd planned = *running_jobs_at(running, place);
    guint next = (place / RUNNING_JOBS_BLOCK + 1) * RUNNING_JOBS_BLOCK;
    shift(running, place + 1, MIN(next, running->count), -1);
    for (; next < running->count; next += RUNNING_JOBS_BLOCK) {
        *running_jobs_at(running, next - 1) = *running_jobs_at(running, next);
        running->turns[next / RUNNING_JOBS_BLOCK]++;
    }
    running->count--;
    return planned;
}

guint running_jobs_remember(RunningJobs *running)
{
    if (running->history == NULL)
        running->history = g_array_new(FALSE, FALSE, sizeof(Change));
    running->remembers = TRUE;
    return running->history->len;
}

void running_jobs_go_to(RunningJobs *running, guint version)
{
    while (running->remembers && running->version != MIN(version, running->history->len)) {
        gboolean goes_on = running->version < version;
        const Change *change =
            &g_array_index(running->history, Change, goes_on ? running->version++ : --running->version);
        if (change->is_insertion == goes_on)
            insert(running, &change->planned);
        else
            take_out(running, change->planned.until, change->planned.entry);
    }
}

void running_jobs_forget(RunningJobs *running)
{
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    if (running->remembers)
        running->history->len = running->version = 0;
    running->remembers = FALSE;
}

static void record(RunningJobs *running, Change change)
{
    if (running->remembers)
        running->version = g_array_append_val(running->history, change)->len;
}

void running_jobs_insert(RunningJobs *running, const PlannedEnd *planned)
{
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    insert(running, planned);
    record(running, (Change){*planned, TRUE});
}

void running_jobs_delete(RunningJobs *running, gint64 until, guint32 entry)
{
    running_jobs_go_to(running, RUNNING_JOBS_NOW);
    record(running, (Change){take_out(running, until, entry), FALSE});
}

static inline gboolean runs_on_any(const RunningJobs *running, const PlannedEnd *planned, const Bitset *nodes)
{
    if (bitset_has(nodes, planned->node))
        return TRUE;
    const Site *site = (const Site *)&g_array_index(running->schedule->sites, guint32, planned->sites);
    for (gint32 i = 1; i < planned->nodes; i++) {
        site = site_next(site);
        if (bitset_has(nodes, site->node))
            return TRUE;
    }
    return FALSE;
}

guint running_jobs_find_on(const RunningJobs *running, guint from, guint end, const Bitset *nodes)
{
    while (from < end) {
        const PlannedEnd *ring = running->ends + (gsize)(from / RUNNING_JOBS_BLOCK) * RUNNING_JOBS_BLOCK;
        guint turns = running->turns[from / RUNNING_JOBS_BLOCK];
        for (guint stop = MIN(end, (from | (RUNNING_JOBS_BLOCK - 1)) + 1); from < stop; from++)
            if (runs_on_any(running, &ring[(from + turns) % RUNNING_JOBS_BLOCK], nodes))
                return from;
    }
    return from;
}
