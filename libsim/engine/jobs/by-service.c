/* Jobs with as many GPUs gain service at the same rate, and so keep their order. There is a line of jobs for
 * each rate, and nothing is ever sorted: a listing merges the lines. */
#include "engine/jobs/by-service.h"

#include "engine/jobs/state.h"

typedef struct {
    gint64 service_s; /* in a line, as of the origin, which may make it negative */
    const QueueEntry *entry;
} Served;

typedef struct {
    gint64 rate;
    GArray *jobs; /* of Served, the most served first */
    guint next;   /* in a listing */
} Line;

struct ByService {
    gint64 origin;
    GArray *lines;
};

void by_service_free(ByService *list)
{
    for (guint i = 0; i < list->lines->len; i++)
        g_array_unref(g_array_index(list->lines, Line, i).jobs);
    g_array_unref(list->lines);
    g_free(list);
}

static GArray *line_of(ByService *list, const Run *run)
{
    for (guint i = 0; i < list->lines->len; i++)
        if (g_array_index(list->lines, Line, i).rate == service_rate(run))
            return g_array_index(list->lines, Line, i).jobs;
    Line line = {.rate = service_rate(run), .jobs = g_array_new(FALSE, FALSE, sizeof(Served))};
    g_array_append_val(list->lines, line);
    return line.jobs;
}

static Served served_of(const Replay *replay, const RunningJob *running)
{
    const Run *run = running->run;
    return (Served){attained_before(replay->schedule, run)->service_s +
                        service_rate(run) * (replay->jobs->by_service->origin - run->start),
                    running->entry};
}

static gboolean goes_before(Served a, Served b)
{
    return a.service_s != b.service_s ? a.service_s > b.service_s : a.entry < b.entry;
}

static guint find_place(const GArray *jobs, Served job)
{
    guint low = 0;
    for (guint high = jobs->len; low < high;) {
        guint middle = (low + high) / 2;
        if (goes_before(g_array_index(jobs, Served, middle), job))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void by_service_add(Replay *replay, const RunningJob *running)
{
    GArray *jobs = line_of(replay->jobs->by_service, running->run);
    Served job = served_of(replay, running);
    g_array_insert_val(jobs, find_place(jobs, job), job);
}

void by_service_remove(Replay *replay, const RunningJob *running)
{
    GArray *jobs = line_of(replay->jobs->by_service, running->run);
    g_array_remove_index(jobs, find_place(jobs, served_of(replay, running)));
}

static void begin_list(Replay *replay)
{
    replay->jobs->by_service = g_new(ByService, 1);
    *replay->jobs->by_service = (ByService){replay->now, g_array_new(FALSE, FALSE, sizeof(Line))};
    guint number = 0;
    for (const RunningJob *running; (running = next_running_job(replay, NULL, &number)) != NULL;)
        if (!running->is_booting)
            by_service_add(replay, running);
}

void by_service_rewind(Replay *replay)
{
    if (replay->jobs->by_service == NULL)
        begin_list(replay);
    const GArray *lines = replay->jobs->by_service->lines;
    for (guint i = 0; i < lines->len; i++)
        g_array_index(lines, Line, i).next = 0;
}

const QueueEntry *by_service_next(Replay *replay, gint64 least_s)
{
    const ByService *list = replay->jobs->by_service;
    Line *first = NULL;
    Served most = {0};
    for (guint i = 0; i < list->lines->len; i++) {
        Line *line = &g_array_index(list->lines, Line, i);
        if (line->next == line->jobs->len)
            continue;
        Served job = g_array_index(line->jobs, Served, line->next);
        job.service_s += line->rate * (replay->now - list->origin);
        if (first == NULL || goes_before(job, most)) {
            most = job;
            first = line;
        }
    }
    if (first == NULL || most.service_s < least_s)
        return NULL;
    first->next++;
    return most.entry;
}
