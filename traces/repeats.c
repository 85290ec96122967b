#include "traces/repeats.h"

#include "base/words.h"
#include "traces/records/tasks.h"

enum {
    FARTHEST_REPEAT = 256
};

static Job *job_in_order(const GpusimTrace *trace, guint place)
{
    return &g_array_index(trace->jobs, Job, trace->by_submit[place]);
}

static gboolean in_one_dump(const Reading *reading, const Job *a, const Job *b)
{
    const Job *first = trace_job(reading->trace, 0);
    const guint *starts = (const guint *)reading->dump_starts->data;
    guint low = 0;
    for (guint high = reading->dump_starts->len; low < high;) {
        guint middle = (low + high) / 2;
        if (starts[middle] <= MIN(a, b) - first)
            low = middle + 1;
        else
            high = middle;
    }
    return low == reading->dump_starts->len || starts[low] > MAX(a, b) - first;
}

static gboolean is_unfinished(const Job *job)
{
    return job->fate == FATE_PENDING || job->fate == FATE_RUNNING;
}

/* Of two records of one submission, whether the first says nothing that the second does not. Different dumps
 * may have different columns, so between them only the times count. */
static gboolean is_covered_by(const Reading *reading, const Job *a, const Job *b)
{
    if (a->run_s == b->run_s && a->start == b->start && a->end == b->end && a->request == b->request &&
        a->fate == b->fate && a->name == b->name && a->user == b->user)
        return TRUE;
    if (!reading->has_unique_ids || (!is_unfinished(a) && in_one_dump(reading, a, b)))
        return FALSE;
    if (a->fate == FATE_PENDING)
        return TRUE;
    gboolean same_run = a->start == b->start || a->start == GPUSIM_NO_TIME;
    if (a->fate == FATE_RUNNING)
        return same_run && (job_ended(b) || (b->fate == FATE_RUNNING && b->run_s >= a->run_s));
    return same_run && a->run_s == b->run_s && a->fate == b->fate;
}

/* The record to drop, of the one at this place and those before it with its id; or NULL. */
static Job *find_repeat(const Reading *reading, guint place)
{
    Job *job = job_in_order(reading->trace, place);
    for (guint back = 1; back <= MIN(place, FARTHEST_REPEAT); back++) {
        Job *earlier = job_in_order(reading->trace, place - back);
        if (earlier->submit != job->submit || (earlier->id != NULL && strcmp(earlier->id, job->id) != 0))
            return NULL;
        if (earlier->id != NULL && is_covered_by(reading, job, earlier))
            return job;
        if (earlier->id != NULL && is_covered_by(reading, earlier, job))
            return earlier;
    }
    return NULL;
}

/* The first task that an id such as 12_4 or 12_[4-9] names, if it is of the array that `array` begins with.
 */
static gint64 first_task(const char *id, const char *array)
{
    gsize length = strcspn(array, "_") + 1;
    gint64 task = -1;
    if (strncmp(id, array, length) != 0)
        return -1;
    id += length + (id[length] == '[');
    return scan_digits(&id, &task) > 0 ? task : -1;
}

/* A row of waiting tasks is out of date if the first of them has a row of its own. Those sort before it. */
static gboolean is_outdated_range(const GpusimTrace *trace, guint place)
{
    const Job *range = job_in_order(trace, place);
    if (range->fate != FATE_PENDING || strstr(range->id, "_[") == NULL)
        return FALSE;
    gint64 first = first_task(range->id, range->id);
    while (place-- > 0 && job_in_order(trace, place)->submit == range->submit) {
        const char *id = job_in_order(trace, place)->id;
        if (id == NULL)
            continue;
        gint64 task = first_task(id, range->id);
        if (task < 0 || (task == first && strchr(id, '[') == NULL))
            return task >= 0;
        if (task < first && strchr(id, '[') == NULL)
            break;
    }
    return FALSE;
}

/* Marks the tasks that were waiting in an earlier dump, and that the row at this place shows as cancelled. */
static gint64 mark_cancelled_tasks(const GpusimTrace *trace, guint place)
{
    const Job *range = job_in_order(trace, place);
    if (range->fate != FATE_CANCELLED || strstr(range->id, "_[") == NULL)
        return 0;
    gint64 marked = 0;
    while (place-- > 0 && job_in_order(trace, place)->submit == range->submit) {
        Job *job = job_in_order(trace, place);
        gint64 task = job->id != NULL ? first_task(job->id, range->id) : 0;
        if (task < 0)
            break;
        if (job->id != NULL && job->fate == FATE_PENDING && tasks_include(range->id, task)) {
            job->id = NULL;
            marked++;
        }
    }
    return marked;
}

void mark_repeats(Reading *reading)
{
    GpusimTrace *trace = reading->trace;
    gint64 repeats = 0;
    for (guint place = 1; place < trace->jobs->len && job_in_order(trace, place)->id != NULL; place++) {
        if (reading->has_task_ranges && reading->has_unique_ids)
            repeats += mark_cancelled_tasks(trace, place);
        gboolean is_outdated =
            reading->has_task_ranges && reading->has_unique_ids && is_outdated_range(trace, place);
        Job *repeat = is_outdated ? job_in_order(trace, place) : find_repeat(reading, place);
        repeats += repeat != NULL;
        if (repeat != NULL && reading->has_unique_ids) /* other files may give all tasks of an array one id */
            repeat->id = NULL;
    }
    if (repeats > 0 && !reading->has_unique_ids)
        warn_as(trace->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "Replayed %" G_GINT64_FORMAT
                " record%s with the same id and times as another; remove any that are there by mistake.",
                repeats, plural(repeats));
    else if (repeats > 0)
        warn_as(trace->warnings, GPUSIM_KIND_DETAIL,
                "Skipped %" G_GINT64_FORMAT
                " repeated record%s; of a job that is there twice, the later state counts.",
                repeats, plural(repeats));
}
