#include "engine/observers/story.h"

#include "engine/jobs/archive.h"
#include "engine/observers/diagnosis.h"

enum {
    MOST_BLOCKERS = 50,
    MOST_DETAILED_WAITS = 200,     /* after so many, a new wait begins only with a new reason */
    MOST_DETAILED_INSTANTS = 2000, /* likewise */
};

struct Story {
    Replay *replay;
    GPtrArray *entries; /* the first of each row that has the id */
    gboolean is_open;   /* the last wait goes on */
    guint32 first_blocker;
    Shortage shortage;
    const Check *accrual_limit;
    Bitset *idle;     /* during it, by device */
    Bitset *idle_now; /* as of the last instant */
    gint64 observed;
    guint instants; /* at which the job has waited */
    GArray *blockers;
};

Story *story_new(Replay *replay, const char *job_id)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (QueueEntry *entry = replay->admission->entries; job_id != NULL && entry->job != NO_JOB;
         entry = next_job_entry(entry))
        if (strcmp(replay_job(replay, entry)->id, job_id) == 0)
            g_ptr_array_add(entries, entry);
    if (entries->len == 0)
        return NULL;
    Story *story = g_new0(Story, 1);
    story->replay = replay;
    story->blockers = g_array_new(FALSE, FALSE, sizeof(guint32));
    story->entries = g_steal_pointer(&entries);
    story->idle = bitset_new((guint)replay->layout->device_count);
    story->idle_now = bitset_new((guint)replay->layout->device_count);
    return story;
}

Story *story_copy(const Story *story, Replay *replay)
{
    if (story == NULL)
        return NULL;
    Story *copy = copy_struct(story);
    copy->replay = replay;
    copy->blockers = array_copy(story->blockers);
    copy->entries = g_ptr_array_new();
    for (guint i = 0; i < story->entries->len; i++)
        g_ptr_array_add(copy->entries, entry_in_copy(replay, story->replay, story->entries->pdata[i]));
    copy->idle = bitset_copy(story->idle, (guint)replay->layout->device_count);
    copy->idle_now = bitset_copy(story->idle_now, (guint)replay->layout->device_count);
    return copy;
}

static Wait *last_wait(const Story *story)
{
    GArray *waits = story->replay->schedule->waits;
    return &g_array_index(waits, Wait, waits->len - 1);
}

static char *spell_devices(const Replay *replay, const Bitset *devices)
{
    GString *text = g_string_new(NULL);
    for (guint node = 0; node < replay->layout->node_count; node++) {
        char separator = ':';
        for (gint32 device = 0; device < replay->cluster->nodes[node].gpus; device++) {
            if (!bitset_has(devices, (guint)replay->layout->nodes[node].first_device + (guint)device))
                continue;
            if (separator == ':')
                g_string_append_printf(text, "%s%s", text->len > 0 ? ";" : "",
                                       replay->cluster->nodes[node].name);
            g_string_append_printf(text, "%c%d", separator, device);
            separator = ',';
        }
    }
    return g_string_free(text, FALSE);
}

static void close_wait(Story *story)
{
    GArray *waits = story->replay->schedule->waits;
    if (!story->is_open)
        return;
    Wait *wait = last_wait(story);
    wait->to = story->replay->now;
    wait->idle_gpus = spell_devices(story->replay, story->idle);
    if (wait->to == wait->from)
        g_array_set_size(waits, waits->len - 1);
    memset(story->idle, 0, bitset_words((guint)story->replay->layout->device_count) * sizeof(Bitset));
    story->is_open = FALSE;
}

/* Whether the node is up, and neither it nor the idle GPU is reserved for others at this moment. */
static gboolean is_open(const Replay *replay, const QueueEntry *entry, guint node, gint32 device)
{
    const Layout *layout = replay->layout;
    const Amount *now = occupancy_free(replay->occupancy, node);
    Amount room[MAX_WIDTH];
    amounts_copy(room, layout_capacity(layout, node), layout->width);
    memcpy(room + layout->first_bin, now + layout->first_bin,
           (layout->first_tally - layout->first_bin) * sizeof *room);
    node_calendar_apply(replay->calendar, node, entry->shape, replay->now, replay->now + 1, room);
    guint bin = 0;
    while (device >= layout->nodes[node].bins[bin].first_device + layout->nodes[node].bins[bin].devices)
        bin++;
    return room[FIRST_ROW] > 0 && room[layout->first_bin + bin] > 0;
}

/* The idle GPUs of a type that it could use, on nodes that suit it and are open to it. */
static void find_idle_gpus(Story *story, const QueueEntry *first)
{
    const Replay *replay = story->replay;
    memset(story->idle_now, 0, bitset_words((guint)replay->layout->device_count) * sizeof(Bitset));
    for (const QueueEntry *entry = first; entry->job == first->job && first->state == ENTRY_WAITING;
         entry++) {
        const Shape *shape = entry->shape;
        Name any_type = shape->shards.count > 0 ? shape->shards.type : shape->gpu_type;
        if (shape->gpus.total == 0 && shape->shards.count == 0)
            continue;
        BITSET_FOREACH (node, shape->nodes, replay->layout->node_count)
            for (guint32 device = 0; device < (guint32)replay->cluster->nodes[node].gpus; device++) {
                guint number = (guint)replay->layout->nodes[node].first_device + device;
                if (replay->occupancy->device_held[number] > 0)
                    continue;
                const GpuGroup *group = node_gpu_group(&replay->cluster->nodes[node], device);
                if ((group_suits(group, any_type) || shape_count_gpus(shape, group->type) > 0) &&
                    is_open(replay, entry, node, (gint32)device)) {
                    bitset_add(story->idle_now, number);
                }
            }
    }
}

static void add_blockers(Story *story, const GArray *blockers)
{
    GPtrArray *ids = last_wait(story)->blocked_by;
    for (guint i = 0; i < blockers->len && ids->len <= MOST_BLOCKERS; i++) {
        const char *id = trace_job(story->replay->trace, g_array_index(blockers, guint32, i))->id;
        if (!g_strv_contains((const char *const *)ids->pdata, id))
            g_ptr_array_insert(ids, (gint)ids->len - 1, (gpointer)id);
    }
}

static const QueueEntry *find_waiting(const Story *story)
{
    for (guint i = 0; i < story->entries->len; i++) {
        const QueueEntry *entry = g_ptr_array_index(story->entries, i);
        const Run *run = replay_run(story->replay, entry);
        if (run->submit <= story->replay->now && (!run_started(run) || find_booting_run(entry) != NULL) &&
            !(entry->awaits & AWAITS_NOTHING_MORE))
            return entry;
    }
    return NULL;
}

/* A new wait begins with a new reason, under Priority with a new job at the front, and otherwise with a new
 * shortage. It also does when the job starts to gain age. */
static gboolean goes_on(const Story *story, const Diagnosis *diagnosis, guint32 first_blocker)
{
    return story->is_open && strcmp(last_wait(story)->reason, diagnosis->reason) == 0 &&
           diagnosis->accrual_limit == story->accrual_limit &&
           (strcmp(diagnosis->reason, "Priority") == 0 ? first_blocker == story->first_blocker
                                                       : diagnosis->shortage == story->shortage);
}

static gboolean keeps_reason(Story *story, const GpusimPass *pass, const QueueEntry *entry)
{
    Diagnosis diagnosis = {.is_brief = TRUE, .blockers = g_array_set_size(story->blockers, 0)};
    diagnose(story->replay, pass, entry, &diagnosis);
    return story->is_open && strcmp(last_wait(story)->reason, diagnosis.reason) == 0;
}

void story_observe(Story *story, const GpusimPass *pass)
{
    GpusimSchedule *schedule = story->replay->schedule;
    gint64 now = story->replay->now;
    for (guint word = 0; story->is_open && now > story->observed &&
                         word < bitset_words((guint)story->replay->layout->device_count);
         word++)
        story->idle[word] |= story->idle_now[word];
    story->observed = now;

    const QueueEntry *entry = find_waiting(story);
    if (entry == NULL) {
        close_wait(story);
        return;
    }
    find_idle_gpus(story, entry);
    gboolean is_long =
        story->instants++ >= MOST_DETAILED_INSTANTS || schedule->waits->len >= MOST_DETAILED_WAITS;
    if (is_long && keeps_reason(story, pass, entry))
        return;
    GArray *blockers = g_array_set_size(story->blockers, 0);
    Diagnosis diagnosis = {.blockers = blockers};
    diagnose(story->replay, pass, entry, &diagnosis);
    guint32 first_blocker = blockers->len > 0 ? g_array_index(blockers, guint32, 0) : NO_JOB;
    if (goes_on(story, &diagnosis, first_blocker)) {
        g_free(diagnosis.detail);
    } else {
        close_wait(story);
        Wait wait = {now,
                     now,
                     names_text(schedule->reasons, names_intern(schedule->reasons, diagnosis.reason)),
                     diagnosis.detail,
                     g_ptr_array_new(),
                     NULL};
        g_ptr_array_add(wait.blocked_by, NULL);
        g_array_append_val(schedule->waits, wait);
        story->is_open = TRUE;
        story->first_blocker = first_blocker;
        story->shortage = diagnosis.shortage;
        story->accrual_limit = diagnosis.accrual_limit;
    }
    add_blockers(story, blockers);
}

void story_finish(Story *story)
{
    if (story == NULL)
        return;
    close_wait(story);
    g_ptr_array_unref(story->entries);
    g_array_unref(story->blockers);
    g_free(story->idle);
    g_free(story->idle_now);
    g_free(story);
}
