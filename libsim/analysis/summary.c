#include "analysis/summary.h"

#include "base/duration.h"
#include "base/huge-pages.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

struct GpusimSummary {
    char *name;
    struct {
        double read, ran, cancelled, rejected, never_started, skipped;
        double measured, timed_out, cut_off, rejected_but_ran, preempted;
    } jobs;
    Distribution wait, turnaround, bounded_slowdown;
    Usage utilization;
    struct {
        double cpu, memory, gpu, gpu_lost;
    } hours;
    double makespan, fairness;
};

#define METRIC(member)                           \
    {                                            \
#member, offsetof(GpusimSummary, member) \
    }
/* NOLINTNEXTLINE(bugprone-macro-parentheses): offsetof() takes a member, not an expression. */
#define DISTRIBUTION(of) METRIC(of.mean), METRIC(of.p50), METRIC(of.p90), METRIC(of.p99), METRIC(of.max)

static const struct {
    const char *name;
    gsize offset;
} metrics[] = {
    METRIC(jobs.read),          METRIC(jobs.ran),
    METRIC(jobs.cancelled),     METRIC(jobs.rejected),
    METRIC(jobs.never_started), METRIC(jobs.skipped),
    METRIC(jobs.measured),      METRIC(jobs.timed_out),
    METRIC(jobs.cut_off),       METRIC(jobs.rejected_but_ran),
    METRIC(jobs.preempted),     DISTRIBUTION(wait),
    DISTRIBUTION(turnaround),   DISTRIBUTION(bounded_slowdown),
    METRIC(utilization.cpu),    METRIC(utilization.memory),
    METRIC(utilization.gpu),    METRIC(hours.cpu),
    METRIC(hours.gpu),          METRIC(hours.gpu_lost),
    METRIC(makespan),           METRIC(fairness),
};

const char *gpusim_metric_name(guint index)
{
    return index < G_N_ELEMENTS(metrics) ? metrics[index].name : NULL;
}

double gpusim_summary_get(const GpusimSummary *summary, const char *metric)
{
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (strcmp(metrics[i].name, metric) == 0)
            return G_STRUCT_MEMBER(double, summary, metrics[i].offset);
    return NAN;
}

const char *gpusim_summary_get_name(const GpusimSummary *summary)
{
    return summary->name;
}

void gpusim_summary_free(GpusimSummary *summary)
{
    if (summary != NULL)
        g_free(summary->name);
    g_free(summary);
}

/* Interpolates between neighbours, as GSL, R and NumPy do. Selecting leaves the larger values behind the
 * one found, so a higher quantile need only look from `*sorted` on. */
static double quantile(double *values, gsize count, double share, gsize *sorted)
{
    double position = share * (double)(count - 1);
    gsize below = (gsize)position;
    double low = gsl_stats_select(values + *sorted, 1, count - *sorted, below - *sorted);
    double high = below + 1 < count ? gsl_stats_min(values + below + 1, 1, count - below - 1) : low;
    *sorted = below;
    return low + (position - (double)below) * (high - low);
}

Distribution distribution_of(double *values, gsize count)
{
    Distribution distribution = {NAN, NAN, NAN, NAN, NAN};
    gsize sorted = 0;
    if (count == 0)
        return distribution;
    /* Not gsl_stats_mean(): its long doubles differ from one processor to another. */
    double sum = 0;
    for (gsize i = 0; i < count; i++)
        sum += values[i];
    distribution.mean = sum / (double)count;
    distribution.p50 = quantile(values, count, 0.5, &sorted);
    distribution.p90 = quantile(values, count, 0.9, &sorted);
    distribution.p99 = quantile(values, count, 0.99, &sorted);
    distribution.max = quantile(values, count, 1, &sorted);
    return distribution;
}

static void count_run(GpusimSummary *summary, const Run *run, const GpusimTrace *trace, const Job *job)
{
    summary->jobs.read++;
    summary->jobs.skipped += run->state == RUN_MERGED;
    summary->jobs.cancelled += run->state == RUN_CANCELLED;
    summary->jobs.rejected += run->state == RUN_REJECTED;
    summary->jobs.never_started += run->state == RUN_NEVER_STARTED;
    summary->jobs.ran +=
        run->state == RUN_COMPLETED || run->state == RUN_TIMEOUT || run->state == RUN_PREEMPTED;
    summary->jobs.timed_out += run->state == RUN_TIMEOUT;
    summary->jobs.preempted += run_was_preempted(run);
    summary->jobs.cut_off += run->cut_off;
    summary->jobs.rejected_but_ran += run->state == RUN_REJECTED && job_really_ran(trace, job);
}

double fairness_of(const Service *users, gsize count)
{
    double sum = 0;
    double squares = 0;
    double active = 0;
    for (gsize i = 0; i < count; i++) {
        const Service *user = &users[i];
        double share = user->turnaround_s > 0 ? user->run_s / user->turnaround_s : 0;
        sum += share;
        squares += share * share;
        active += user->turnaround_s > 0;
    }
    return squares > 0 ? MIN(1, sum * sum / (active * squares)) : NAN;
}

static void add_hours(GpusimSummary *summary, const Run *run, gboolean is_lost)
{
    double length_s = (double)(run->end - run->start);
    summary->hours.cpu += run->cpus * length_s;
    summary->hours.memory += (double)run->mem_mb * length_s;
    summary->hours.gpu += run->gpus * length_s;
    summary->hours.gpu_lost += is_lost ? run->gpus * length_s : 0;
}

static double share_of(double part, double whole)
{
    return whole > 0 ? MIN(1, part / whole) : 0;
}

static Usage utilization_of(const GpusimSchedule *schedule, double makespan)
{
    Usage capacity = {0};
    for (const Node *node = schedule->cluster->nodes;
         node < schedule->cluster->nodes + schedule->cluster->node_count; node++) {
        capacity.cpu += node->down ? 0 : node->cpus - node->system_cpus;
        capacity.memory += node->down ? 0 : node->mem_mb - node->system_mem_mb;
        capacity.gpu += node->down ? 0 : node->gpus;
    }
    return (Usage){share_of(schedule->busy.cpu, capacity.cpu * makespan),
                   share_of(schedule->busy.memory, capacity.memory * makespan),
                   share_of(schedule->busy.gpu, capacity.gpu * makespan)};
}

GpusimSummary *summarize_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                              const char *name, const GpusimSummary *whole)
{
    GpusimSummary *summary = g_new0(GpusimSummary, 1);
    g_autofree double *waits = prefer_huge_pages(g_new(double, 3 * count + 1));
    double *turnarounds = waits + count;
    double *slowdowns = turnarounds + count;
    gsize user_count = whole == NULL ? names_count(schedule->trace->names) : 0;
    g_autofree Service *users = g_new0(Service, user_count);
    gsize measured = 0;
    gint64 first_submit = G_MAXINT64;
    gint64 last_end = G_MININT64;

    for (gsize i = 0; i < count; i++) {
        const Run *run = &schedule->runs[indices != NULL ? indices[i] : i];
        const Job *job = trace_job(schedule->trace, indices != NULL ? indices[i] : i);
        count_run(summary, run, schedule->trace, job);
        if (!run_started(run))
            continue;
        for (const Run *each = run; each != NULL; each = schedule_earlier_run(schedule, each)) {
            add_hours(summary, each, each != run || run->state == RUN_TIMEOUT || run->state == RUN_PREEMPTED);
            first_submit = MIN(first_submit, MAX(each->submit, schedule->trace->window_start));
        }
        last_end = MAX(last_end, run->end);
        if (!run_is_measured(schedule->trace, run, job))
            continue;
        Service service = service_of(schedule, run);
        waits[measured] = service.turnaround_s - service.run_s;
        turnarounds[measured] = service.turnaround_s;
        slowdowns[measured] = slowdown_of(job, service.turnaround_s);
        if (users != NULL)
            service_add(&users[job->user], service);
        measured++;
    }

    summary->name = g_strdup(name);
    summary->jobs.measured = (double)measured;
    summary->wait = distribution_of(waits, measured);
    summary->turnaround = distribution_of(turnarounds, measured);
    summary->bounded_slowdown = distribution_of(slowdowns, measured);
    summary->makespan = last_end >= first_submit ? (double)(last_end - first_submit) : 0;
    summary->hours.cpu /= HOUR_S;
    summary->hours.memory /= HOUR_S;
    summary->hours.gpu /= HOUR_S;
    summary->hours.gpu_lost /= HOUR_S;
    summary->fairness = fairness_of(users, user_count);
    if (whole == NULL)
        summary->utilization = utilization_of(schedule, summary->makespan);
    else
        summary->utilization =
            (Usage){whole->utilization.cpu * share_of(summary->hours.cpu, whole->hours.cpu),
                    whole->utilization.memory * share_of(summary->hours.memory, whole->hours.memory),
                    whole->utilization.gpu * share_of(summary->hours.gpu, whole->hours.gpu)};
    return summary;
}

GpusimSummary *gpusim_summarize(const GpusimSchedule *schedule)
{
    GpusimSummary *summary = summarize_runs(schedule, NULL, schedule->trace->jobs->len, "", NULL);
    summary->jobs.skipped += (double)schedule->trace->skipped;
    summary->jobs.read += (double)schedule->trace->skipped;
    return summary;
}
