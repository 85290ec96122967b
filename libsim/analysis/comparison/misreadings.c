/* What a lower mean can hide, and where a comparison would mislead. */
#include "analysis/comparison/pairing.h"
#include "analysis/groups.h"
#include "base/duration.h"
#include "whatif/gpu-types.h"

#include <math.h>

/* Fewer jobs than this share on another type of GPU are not worth a warning. */
static const double notable_share = 0.01;

/* A group cannot keep up if, at each of the trace's last eighths, this many of its jobs and this share of
 * the work that it has had so far are waiting. A burst at the end does not count. */
enum {
    LEAST_BACKLOG_JOBS = 10,
    BACKLOG_EIGHTHS = 4
};
static const double least_backlog_share = 0.1;

/* Without what stops have cost. */
static gint64 time_at_work_s(const GpusimSchedule *schedule, guint job)
{
    gint64 seconds = 0;
    for (const Run *run = &schedule->runs[job]; run != NULL; run = schedule_earlier_run(schedule, run))
        seconds += run->end - run->start - run->wasted_s;
    return seconds;
}

static gboolean moves_at_same_speed(const Pairing *pairing, guint job)
{
    const GpusimSchedule *before = pairing->sides[BEFORE]->schedule;
    const GpusimSchedule *after = pairing->sides[AFTER]->schedule;
    if (before->runs[job].gpus == 0 || after->runs[job].gpus == 0 || before->runs[job].sites == 0 ||
        after->runs[job].sites == 0 || time_at_work_s(before, job) != time_at_work_s(after, job))
        return FALSE;
    const char *type = run_gpu_type(after, job);
    const Pace *pace = trace_pace(after->trace, trace_job(after->trace, job));
    return strcmp(run_gpu_type(before, job), type) != 0 &&
           (pace == NULL || !has_type_speed(pace, cluster_find_gpu_type(after->cluster, type)));
}

static gboolean is_new(const Run *before, const Run *after, RunState state)
{
    return after->state == state && before->state != state;
}

void count_jobs(Pairing *pairing)
{
    Figures *figures = &pairing->comparison->figures;
    figures->identical = TRUE;
    for (guint i = 0; i < pairing->replicates && figures->identical; i++)
        figures->identical =
            memcmp(pairing->sides[BEFORE]->each[i].outcomes, pairing->sides[AFTER]->each[i].outcomes,
                   pairing->jobs * sizeof(Outcome)) == 0;
    for (guint job = 0; job < pairing->jobs; job++) {
        const Run *before = &pairing->sides[BEFORE]->schedule->runs[job];
        const Run *after = &pairing->sides[AFTER]->schedule->runs[job];
        figures->newly.rejected += is_new(before, after, RUN_REJECTED);
        figures->newly.never_started +=
            is_new(before, after, RUN_NEVER_STARTED) && before->state != RUN_REJECTED;
        figures->newly.timed_out += is_new(before, after, RUN_TIMEOUT) && run_started(before);
        figures->newly.node_failed += after->lost_node && !before->lost_node;
        figures->newly.preempted += run_was_preempted(after) && !run_was_preempted(before);
        figures->identical = figures->identical && before->state == after->state;
        pairing->comparison->dropped += is_dropped(pairing, job);
        if (!ran_in_both(pairing, 0, job))
            continue;
        guint32 wait_before_s = pairing_outcome(pairing, BEFORE, 0, job).wait_s;
        guint32 wait_after_s = pairing_outcome(pairing, AFTER, 0, job).wait_s;
        figures->jobs.compared++;
        figures->jobs.sooner += wait_after_s < wait_before_s;
        figures->jobs.later += wait_after_s > wait_before_s;
        figures->jobs.other_gpu_type += moves_at_same_speed(pairing, job);
    }
    if (figures->jobs.other_gpu_type == 0)
        return;
    double moved_before = share_on_other_types(pairing->sides[BEFORE]->schedule);
    figures->moved_work = fabs(share_on_other_types(pairing->sides[AFTER]->schedule) - moved_before);
    pairing->comparison->baseline_moves_work = moved_before > 0;
}

static gboolean has_backlog_at(const GpusimSchedule *schedule, const Group *group, gint64 time)
{
    double work = 0;
    double work_left = 0;
    guint jobs_left = 0;
    for (guint i = 0; i < group->runs->len; i++) {
        double own = 0;
        double own_left = 0;
        gboolean has_arrived = FALSE;
        gboolean waits = FALSE;
        for (const Run *run = &schedule->runs[g_array_index(group->runs, guint32, i)];
             run != NULL && run_started(run); run = schedule_earlier_run(schedule, run)) {
            own += (double)(run->end - run->start) * run->cpus;
            own_left += run->start > time ? (double)(run->end - run->start) * run->cpus : 0;
            has_arrived |= run->eligible <= time;
            waits |= run->eligible <= time && time < run->start;
        }
        work += has_arrived ? own : 0;
        work_left += waits ? own_left : 0;
        jobs_left += (guint)waits;
    }
    return jobs_left >= LEAST_BACKLOG_JOBS && work_left > least_backlog_share * work;
}

static gboolean has_backlog(const GpusimSchedule *schedule, const Group *group, gint64 first, gint64 last)
{
    for (int eighth = 0; eighth < BACKLOG_EIGHTHS; eighth++)
        if (!has_backlog_at(schedule, group, last - (last - first) / 8 * eighth))
            return FALSE;
    return TRUE;
}

/* The cluster as a whole may have room while a part of it, or a limit, cannot keep up. Jobs that all arrive
 * within a day are a batch, which is meant to queue. The caller frees the group's name. */
static char *find_backlog(const GpusimSchedule *schedule)
{
    static const char *const keys[][2] = {{"partition", "the partition"}, {"gpu-type", "the GPU type"}};
    const GpusimTrace *trace = schedule->trace;
    if (trace->jobs->len == 0)
        return NULL;
    gint64 first = MAX(trace->window_start, trace_job(trace, trace->by_submit[0])->submit);
    gint64 last = trace_job(trace, trace->by_submit[trace->jobs->len - 1])->submit;
    for (gsize key = 0; key < G_N_ELEMENTS(keys) && last - first >= DAY_S; key++) {
        g_autoptr(GArray) groups = group_runs(schedule, keys[key][0], NULL);
        for (guint i = 0; i < groups->len; i++) {
            const Group *group = &g_array_index(groups, Group, i);
            if (has_backlog(schedule, group, first, last))
                return groups->len > 1 ? g_strjoin(" ", keys[key][1], group->name, NULL)
                                       : g_strdup("the cluster");
        }
    }
    return NULL;
}

static void warn_of_backlog(Pairing *pairing)
{
    g_autofree char *after = find_backlog(pairing->sides[AFTER]->schedule);
    g_autofree char *before = after == NULL ? find_backlog(pairing->sides[BEFORE]->schedule) : NULL;
    pairing->comparison->figures.backlog = after != NULL || before != NULL;
    if (after != NULL)
        warn_as(pairing->comparison->warnings, GPUSIM_KIND_MISLEADING,
                "Over %.0f%% of the work of %s is waiting throughout the end of the trace, so a longer "
                "trace may show longer waits.",
                100 * least_backlog_share, after);
}

void warn_of_misreadings(Pairing *pairing)
{
    warn_of_backlog(pairing);
    const GpusimComparison *comparison = pairing->comparison;
    const Figures *figures = &comparison->figures;
    if (comparison->dropped > 0)
        warn_as(
            comparison->warnings, GPUSIM_KIND_MISLEADING,
            "%.0f of the jobs that ran in the baseline do not run here. They are left out of the waits on "
            "both "
            "sides, but the room that they leave shortens the waits of the others.",
            comparison->dropped);
    if (figures->jobs.other_gpu_type > notable_share * figures->jobs.compared)
        warn_as(
            comparison->warnings, GPUSIM_KIND_GUESS,
            "%.0f of the jobs move to another type of GPU and run just as long there. If the types differ in "
            "speed, so would the result.",
            figures->jobs.other_gpu_type);
}
