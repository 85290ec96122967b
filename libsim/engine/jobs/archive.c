#include "engine/jobs/archive.h"

#include "base/cow-array.h"
#include "engine/jobs/state.h"
#include "engine/requests/together.h"

/* An array that only grows. */
typedef struct {
    CowArray items;
    guint length; /* that is filed */
} Log;

/* Jobs go by the indices of their entries. */
struct Archive {
    const Replay *origin;
    CowArray entries, runs; /* where an entry has no shape, the job is as in the origin */
    Log sites, earlier_runs;
    Bitset *present; /* the entries whose jobs are filled in */
    Bitset *live;    /* the first entries of the jobs that may differ from what is filed */
    GArray *opened;  /* of guint32: first entries */
};

static guint32 count_entries(const QueueEntry *first)
{
    return (guint32)(next_job_entry((QueueEntry *)first) - first);
}

/* Whether the job is over, or has yet to arrive. */
static gboolean is_at_rest(const Replay *replay, const QueueEntry *first)
{
    return (first->awaits & AWAITS_NOTHING_MORE) ||
           (first >= replay->jobs->next_arrival && (first->awaits & AWAITS_SUBMISSION));
}

void archive_begin(Replay *replay)
{
    guint count = replay->admission->entry_count;
    Archive *archive = replay->archive = g_new(Archive, 1);
    *archive = (Archive){
        .origin = replay,
        .entries = {.item_size = sizeof(QueueEntry)},
        .runs = {.item_size = sizeof(Run)},
        .sites = {.items.item_size = g_array_get_element_size(replay->schedule->sites)},
        .earlier_runs = {.items.item_size = g_array_get_element_size(replay->schedule->earlier_runs)},
        .present = bitset_new(count),
        .live = bitset_new(count),
        .opened = g_array_new(FALSE, FALSE, sizeof(guint32)),
    };
    for (guint32 index = 0; index < count; index++) {
        const QueueEntry *entry = &replay->admission->entries[index];
        bitset_add(archive->present, index);
        if (entry[-1].job != entry->job && !is_at_rest(replay, entry))
            bitset_add(archive->live, index);
    }
    archive_file(replay);
}

void archive_end(Replay *replay)
{
    Archive *archive = g_steal_pointer(&replay->archive);
    if (archive == NULL)
        return;
    cow_array_clear(&archive->entries);
    cow_array_clear(&archive->runs);
    cow_array_clear(&archive->sites.items);
    cow_array_clear(&archive->earlier_runs.items);
    g_free(archive->present);
    g_free(archive->live);
    g_array_unref(archive->opened);
    g_free(archive);
}

/* Fills in the job with this first entry as another replay has it. Returns how many entries it has. */
static guint32 take_job(const Replay *replay, guint32 first, const Replay *source)
{
    const QueueEntry *from = &source->admission->entries[first];
    QueueEntry *to = &replay->admission->entries[first];
    Bitset *present = replay->archive->present;
    guint32 count = count_entries(from);
    if (first > 0 && !bitset_has(present, first - 1))
        to[-1] = from[-1];
    if (from[count].job != NO_JOB && !bitset_has(present, first + count))
        to[count] = from[count];
    for (guint32 i = 0; i < count; i++) {
        to[i] = from[i];
        bitset_add(present, first + i);
    }
    *replay_run(replay, to) = *replay_run(source, from);
    return count;
}

static void fetch_items(const Log *log, GArray *array, guint first, guint count)
{
    cow_array_read(&log->items, first, count, array->data + first * log->items.item_size);
}

/* What a run points to: its sites, and the run before it. */
static void fetch_parts(const Replay *replay, const Run *run)
{
    const Archive *archive = replay->archive;
    GArray *sites = replay->schedule->sites;
    const guint head = sizeof(Site) / sizeof(guint32);
    for (guint i = 0, at = run->sites; at != 0 && i < (guint)run->nodes; i++) {
        fetch_items(&archive->sites, sites, at, head);
        guint gpus = ((const Site *)&g_array_index(sites, guint32, at))->gpus;
        fetch_items(&archive->sites, sites, at + head, gpus);
        at += head + gpus;
    }
    if (run->earlier != 0)
        fetch_items(&archive->earlier_runs, replay->schedule->earlier_runs, run->earlier - 1, 1);
}

static void fetch_job(const Replay *replay, guint32 first)
{
    const Archive *archive = replay->archive;
    if (bitset_has(archive->present, first))
        return;
    guint32 count = take_job(replay, first, archive->origin);
    QueueEntry *entry = &replay->admission->entries[first];
    QueueEntry filed;
    cow_array_read(&archive->entries, first, 1, &filed);
    if (filed.shape != NULL) {
        cow_array_read(&archive->entries, first, count, entry);
        cow_array_read(&archive->runs, entry->job, 1, replay_run(replay, entry));
    }
    fetch_parts(replay, replay_run(replay, entry));
}

/* An entry's job, and the other components if it is one. */
static void fetch_whole_job(const Replay *replay, guint32 index)
{
    const QueueEntry *entries = replay->admission->origin_entries;
    const QueueEntry *own = &entries[index];
    QueueEntry *each = first_entry_of(own);
    while (are_components_of_one(replay->trace, each - 1, own))
        each--;
    do {
        fetch_job(replay, (guint32)(each - entries));
        each = next_job_entry(each);
    } while (are_components_of_one(replay->trace, each, own));
}

QueueEntry *archive_fetch(const Replay *replay, guint32 index)
{
    if (replay->archive != NULL && index < replay->admission->entry_count &&
        !bitset_has(replay->archive->present, index))
        fetch_whole_job(replay, index);
    return &replay->admission->entries[index];
}

void archive_fetch_run(const Replay *replay, guint32 job)
{
    if (replay->archive != NULL)
        replay->schedule->runs[job] = replay->archive->origin->schedule->runs[job];
}

void archive_fetch_all(const Replay *replay)
{
    const Archive *archive = replay->archive;
    GpusimSchedule *schedule = replay->schedule;
    if (archive == NULL)
        return;
    g_autofree Bitset *with_entries = bitset_new(replay->trace->jobs->len);
    for (guint32 index = 0; index < replay->admission->entry_count; index++) {
        fetch_job(replay, index);
        bitset_add(with_entries, replay->admission->entries[index].job);
    }
    for (guint32 job = 0; job < replay->trace->jobs->len; job++)
        if (!bitset_has(with_entries, job))
            archive_fetch_run(replay, job);
    fetch_items(&archive->sites, schedule->sites, 0, archive->sites.length);
    fetch_items(&archive->earlier_runs, schedule->earlier_runs, 0, archive->earlier_runs.length);
}

void archive_open(const Replay *replay, guint32 index)
{
    guint32 first = replay_index_of(replay, first_entry_of(archive_fetch(replay, index)));
    bitset_add(replay->archive->live, first);
    g_array_append_val(replay->archive->opened, first);
}

static void file_new_items(Log *log, const GArray *array)
{
    if (array->len > log->length)
        cow_array_write(&log->items, log->length, array->len - log->length,
                        array->data + log->length * log->items.item_size);
    log->length = array->len;
}

void archive_file(const Replay *replay)
{
    Archive *archive = replay->archive;
    if (archive == NULL)
        return;
    for (guint i = 0; i < archive->opened->len; i++) {
        guint32 index = g_array_index(archive->opened, guint32, i);
        const QueueEntry *first = &replay->admission->entries[index];
        if (!bitset_has(archive->live, index) || !is_at_rest(replay, first))
            continue;
        cow_array_write(&archive->entries, index, count_entries(first), first);
        cow_array_write(&archive->runs, first->job, 1, replay_run(replay, first));
        bitset_remove(archive->live, index);
    }
    archive->opened->len = 0;
    file_new_items(&archive->sites, replay->schedule->sites);
    file_new_items(&archive->earlier_runs, replay->schedule->earlier_runs);
}

/* As fetch_parts(), but from another replay's arrays, which is quicker. */
static void take_parts(GpusimSchedule *copy, const GpusimSchedule *original, const Run *run)
{
    if (run->sites != 0) {
        const Site *first = schedule_first_site(original, run);
        memcpy((Site *)schedule_first_site(copy, run), first,
               (gsize)((const char *)site_after(first, run->nodes) - (const char *)first));
    }
    if (run->earlier != 0)
        g_array_index(copy->earlier_runs, EarlierRun, run->earlier - 1) =
            g_array_index(original->earlier_runs, EarlierRun, run->earlier - 1);
}

void archive_copy(Replay *copy, const Replay *original)
{
    guint count = original->admission->entry_count;
    Archive *archive = copy->archive = copy_struct(original->archive);
    archive->entries = cow_array_copy(&archive->entries);
    archive->runs = cow_array_copy(&archive->runs);
    archive->sites.items = cow_array_copy(&archive->sites.items);
    archive->earlier_runs.items = cow_array_copy(&archive->earlier_runs.items);
    archive->present = bitset_new(count);
    archive->live = bitset_copy(archive->live, count);
    archive->opened = g_array_new(FALSE, FALSE, sizeof(guint32));

    g_autoptr(GArray) components = g_array_new(FALSE, FALSE, sizeof(guint32));
    BITSET_FOREACH (first, archive->live, count) {
        const QueueEntry *entry = &original->admission->entries[first];
        take_job(copy, first, original);
        take_parts(copy->schedule, original->schedule, replay_run(copy, entry));
        if (entry->is_component)
            g_array_append_val(components, first);
    }
    for (guint i = 0; i < components->len; i++)
        fetch_whole_job(copy, g_array_index(components, guint32, i));
}
