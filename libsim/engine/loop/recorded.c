#include "engine/loop/recorded.h"

#include "model/record.h"

#include <string.h>

enum {
    IDLE_NODES_NAMED = 4
};

static void copy_run(GpusimSchedule *schedule, guint index)
{
    const Job *job = trace_job(schedule->trace, index);
    const Request *request = trace_request(schedule->trace, job);
    Totals totals = job_ran(job) ? request_held(request) : request_totals(request);
    Run *run = &schedule->runs[index];
    schedule_init_run(schedule, index, &totals);
    if (job->start == GPUSIM_NO_TIME) {
        if (run->state == RUN_NEVER_STARTED && run->reason == 0)
            run->reason =
                names_intern(schedule->reasons, job_ran(job) ? "the trace does not say when it started"
                                                             : "still pending when the trace was taken");
        return;
    }
    run->start = job->start;
    run->end = job->start + job->run_s;
    run->state = (guint8)run_state_of(job->fate);
    schedule->busy.cpu += (double)run->cpus * (double)job->run_s;
    schedule->busy.gpu += (double)run->gpus * (double)job->run_s;
    double within_s = overlap_s(schedule->period, run->start, run->end);
    schedule->busy_in_period.cpu += (double)run->cpus * within_s;
    schedule->busy_in_period.gpu += (double)run->gpus * within_s;
}

gboolean follow_record(GpusimSchedule *schedule, GError **error)
{
    const GpusimTrace *trace = schedule->trace;
    gint64 started = 0;
    gint64 unknown = 0;
    gint64 early = 0;
    schedule->follows_record = TRUE;
    schedule->period = find_covered_period(trace);
    for (guint i = 0; i < trace->jobs->len; i++) {
        const Job *job = trace_job(trace, i);
        copy_run(schedule, i);
        started += job->start != GPUSIM_NO_TIME;
        unknown += job->start == GPUSIM_NO_TIME && job_ran(job);
        early += job->start != GPUSIM_NO_TIME && job->start < job->eligible;
    }
    if (started == 0 && unknown > 0)
        return fail(
            error,
            "the policy recorded needs start times, which the trace does not have; add Start to sacct's "
            "fields, or choose another policy");
    if (schedule->cluster->what_ifs != NULL)
        warn_as(schedule->warnings, GPUSIM_KIND_NO_EFFECT,
                "The policy recorded shows the jobs as they really ran, so no what-if changes them.");
    if (unknown > 0)
        warn(schedule->warnings,
             "%" G_GINT64_FORMAT " of the jobs have no recorded start, and count as never started.", unknown);
    if (early > 0)
        warn(schedule->warnings,
             "%" G_GINT64_FORMAT " of the jobs are recorded as starting before they were eligible, and "
             "count as not waiting; if the clocks changed, give --timezone.",
             early);
    return TRUE;
}

static void append_idle_gpus(GString *out, Record *record, const Job *job)
{
    const Bitset *usable = record_usable_nodes(record, job);
    guint named = 0;
    BITSET_FOREACH (node, usable, record->cluster->node_count) {
        gint32 idle = record_idle_gpus(record, job, node);
        if (idle > 0 && named++ < IDLE_NODES_NAMED)
            g_string_append_printf(out, "%s%d on %s", named == 1 ? " Idle GPUs of its kind at first: " : ", ",
                                   idle, record->cluster->nodes[node].name);
    }
    if (named > 0)
        g_string_append(out, named > IDLE_NODES_NAMED ? " and more." : ".");
}

static Wait begin_wait(GpusimSchedule *schedule, gint64 from, const char *reason, const char *detail)
{
    return (Wait){.from = from,
                  .to = from,
                  .reason = names_text(schedule->reasons, names_intern(schedule->reasons, reason)),
                  .detail = g_strdup(detail),
                  .blocked_by = g_ptr_array_new(),
                  .idle_gpus = g_strdup("")};
}

static void end_wait(GpusimSchedule *schedule, Wait wait, gint64 to)
{
    wait.to = to;
    g_ptr_array_add(wait.blocked_by, NULL);
    g_array_append_val(schedule->waits, wait);
}

/* Adds the jobs that have just ended on nodes that this one could use. */
static void add_leavers(GPtrArray *ids, Record *record, const Job *job, gint64 now)
{
    const Bitset *usable = record_usable_nodes(record, job);
    for (guint i = record->applied; i > 0 && g_array_index(record->events, Event, i - 1).time == now; i--) {
        Event event = g_array_index(record->events, Event, i - 1);
        const Job *other = trace_job(record->trace, event.subject);
        const GArray *nodes = record_nodes(record, other->node_list);
        gboolean was_in_the_way = FALSE;
        for (guint place = 0; place < nodes->len; place++)
            was_in_the_way |= bitset_has(usable, g_array_index(nodes, guint, place));
        if (event.kind == JOB_ENDS && was_in_the_way)
            g_ptr_array_insert(ids, 0, (gpointer)other->id);
    }
}

/* Tells the wait from `now` for as long as there is room or there is none, and returns when that ends. */
static gint64 tell_spell(GpusimSchedule *schedule, Record *record, const Job *job, gint64 now, gint64 end)
{
    gboolean room = record_has_room(record, job);
    g_autoptr(GString) detail =
        g_string_new(room ? "There was room for it. The trace does not say whether priority, a limit, a "
                            "reservation, an outage or the scheduler's delay held it."
                          : "The jobs in the trace left no room for it on the nodes that it could use.");
    g_autofree char *shortage = room ? NULL : record_name_shortage(record, job);
    if (shortage != NULL)
        g_string_append_printf(detail, " At first it lacked %s.", shortage);
    append_idle_gpus(detail, record, job);
    Wait wait = begin_wait(schedule, now, room ? "Unknown" : "Resources", detail->str);
    do {
        now = record->applied < record->events->len
                  ? MIN(end, g_array_index(record->events, Event, record->applied).time)
                  : end;
        record_advance(record, now);
    } while (now < end && record_has_room(record, job) == room);
    if (!room && (now < end || job->start == now))
        add_leavers(wait.blocked_by, record, job, now);
    end_wait(schedule, wait, now);
    return now;
}

static void tell_waits(GpusimSchedule *schedule, const Job *job)
{
    gint64 end = job->start != GPUSIM_NO_TIME  ? job->start
                 : job->fate == FATE_CANCELLED ? job->end
                 : job->fate == FATE_PENDING   ? schedule->trace->last_time
                                               : GPUSIM_NO_TIME;
    if (job->eligible == GPUSIM_NO_TIME || end <= job->eligible)
        return;
    g_autoptr(Record) record = record_new(schedule->cluster, schedule->trace);
    const Bitset *usable = record_usable_nodes(record, job);
    if (!record->is_whole || bitset_count(usable, schedule->cluster->node_count) == 0) {
        const char *detail = record->is_whole ? "No node of this configuration could have held it."
                                              : "The trace does not say on which of these nodes jobs ran, so "
                                                "it does not show what was free.";
        end_wait(schedule, begin_wait(schedule, job->eligible, "Unknown", detail), end);
        return;
    }
    record_advance(record, job->eligible);
    for (gint64 now = job->eligible; now < end;)
        now = tell_spell(schedule, record, job, now, end);
}

void explain_record(GpusimSchedule *schedule, const char *job_id)
{
    const GpusimTrace *trace = schedule->trace;
    for (guint i = 0; job_id != NULL && i < trace->jobs->len; i++)
        if (strcmp(trace_job(trace, trace->by_submit[i])->id, job_id) == 0)
            tell_waits(schedule, trace_job(trace, trace->by_submit[i]));
}
