#include "analysis/summary.h"

#include "analysis/shares/shares.h"
#include "base/duration.h"
#include "base/huge-pages.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum {
    USER_MEAN,
    USER_MEDIAN,
    SHARES_DISTANCE,
    FURTHER_METRICS
};

const char *const further_metrics[] = {[USER_MEAN] = "wait.user_mean",
                                       [USER_MEDIAN] = "wait.user_median",
                                       [SHARES_DISTANCE] = "shares.distance",
                                       NULL};

struct GpusimSummary {
    char *name;
    struct {
        double read, ran, cancelled, rejected, never_started, skipped;
        double measured, timed_out, cut_off, rejected_but_ran, preempted, node_failed;
    } jobs;
    Distribution wait, turnaround, bounded_slowdown;
    Usage utilization;
    struct {
        double cpu, gpu, gpu_lost;
    } hours;
    struct {
        double count, gpu_hours, lost_all;
    } stops;
    double makespan, period, fairness;
    Usage held; /* within the period, counting for each job what jobs share */
    gsize shut_out;
    struct {
        double wait, turnaround, bounded_slowdown;
    } whole_means; /* with the waiting after the end of the window */
    double further[FURTHER_METRICS];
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
    METRIC(jobs.read),
    METRIC(jobs.ran),
    METRIC(jobs.cancelled),
    METRIC(jobs.rejected),
    METRIC(jobs.never_started),
    METRIC(jobs.skipped),
    METRIC(jobs.measured),
    METRIC(jobs.timed_out),
    METRIC(jobs.cut_off),
    METRIC(jobs.rejected_but_ran),
    METRIC(jobs.preempted),
    METRIC(jobs.node_failed),
    DISTRIBUTION(wait),
    DISTRIBUTION(turnaround),
    DISTRIBUTION(bounded_slowdown),
    METRIC(utilization.cpu),
    METRIC(utilization.memory),
    METRIC(utilization.gpu),
    METRIC(hours.cpu),
    METRIC(hours.gpu),
    METRIC(hours.gpu_lost),
    METRIC(makespan),
    METRIC(period),
    METRIC(fairness),
    METRIC(stops.count),
    METRIC(stops.gpu_hours),
    METRIC(stops.lost_all),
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
    for (gsize i = 0; i < FURTHER_METRICS; i++)
        if (strcmp(further_metrics[i], metric) == 0)
            return summary->further[i];
    return NAN;
}

const char *gpusim_summary_get_name(const GpusimSummary *summary)
{
    return summary->name;
}

double summary_get_with_whole_waits(const GpusimSummary *summary, const char *metric)
{
    GpusimSummary whole = *summary;
    whole.wait.mean = summary->whole_means.wait;
    whole.turnaround.mean = summary->whole_means.turnaround;
    whole.bounded_slowdown.mean = summary->whole_means.bounded_slowdown;
    return gpusim_summary_get(&whole, metric);
}

gsize summary_count_shut_out(const GpusimSummary *summary)
{
    return summary->shut_out;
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

static gboolean was_killed(const Run *run)
{
    return run->state == RUN_TIMEOUT || run->state == RUN_PREEMPTED || run->state == RUN_NODE_FAIL;
}

static void count_run(GpusimSummary *summary, const Run *run, const GpusimTrace *trace, const Job *job)
{
    summary->jobs.read++;
    summary->jobs.skipped += run->state == RUN_MERGED;
    summary->jobs.cancelled += run->state == RUN_CANCELLED;
    summary->jobs.rejected += run->state == RUN_REJECTED;
    summary->jobs.never_started += run->state == RUN_NEVER_STARTED;
    summary->jobs.ran += run->state == RUN_COMPLETED || was_killed(run);
    summary->jobs.timed_out += run->state == RUN_TIMEOUT;
    summary->jobs.preempted += run_was_preempted(run);
    summary->stops.lost_all += run_lost_all(run);
    summary->jobs.node_failed += run->lost_node;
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
        double share = user->run_s > 0 ? user->run_s / turnaround_of(*user) : 0;
        sum += share;
        squares += share * share;
        active += turnaround_of(*user) > 0;
    }
    return squares > 0 ? MIN(1, sum * sum / (active * squares)) : NAN;
}

static void add_hours(GpusimSummary *summary, TimeRange period, const Run *run, gboolean is_lost)
{
    double length_s = (double)(run->end - run->start);
    summary->hours.cpu += run->cpus * length_s;
    summary->hours.gpu += run->gpus * length_s;
    double wasted_s = MIN(run->wasted_s, length_s);
    summary->hours.gpu_lost += run->gpus * (is_lost ? length_s : wasted_s);
    summary->stops.count += run->was_stopped;
    summary->stops.gpu_hours += run->gpus * wasted_s;
    double within_s = overlap_s(period, run->start, run->end);
    summary->held.cpu += run->cpus * within_s;
    summary->held.memory += (double)run->mem_mb * within_s;
    summary->held.gpu += run->gpus * within_s;
}

static double share_of(double part, double whole)
{
    return whole > 0 ? MIN(1, part / whole) : 0;
}

static Usage utilization_of(const GpusimSchedule *schedule, double memory_mb_s, double period_s)
{
    Usage capacity = {0};
    for (const Node *node = schedule->cluster->nodes;
         node < schedule->cluster->nodes + schedule->cluster->node_count; node++) {
        capacity.cpu += node->down ? 0 : node->cpus - node->system_cpus;
        capacity.memory += node->down ? 0 : node->mem_mb - node->system_mem_mb;
        capacity.gpu += node->down ? 0 : node->gpus;
    }
    return (Usage){share_of(schedule->busy_in_period.cpu, capacity.cpu * period_s),
                   share_of(memory_mb_s, capacity.memory * period_s),
                   share_of(schedule->busy_in_period.gpu, capacity.gpu * period_s)};
}

/* The runs that are summed up. */
typedef struct {
    const GpusimSchedule *schedule;
    const guint32 *indices;
    gsize count;
} Selection;

static gsize index_at(const Selection *selection, gsize place)
{
    return selection->indices != NULL ? selection->indices[place] : place;
}

static void sum_up_use(GpusimSummary *summary, const Selection *selection, const GpusimSummary *whole)
{
    const GpusimSchedule *schedule = selection->schedule;
    gint64 first_submit = G_MAXINT64;
    gint64 last_end = G_MININT64;
    for (gsize place = 0; place < selection->count; place++) {
        gsize index = index_at(selection, place);
        const Run *run = &schedule->runs[index];
        count_run(summary, run, schedule->trace, trace_job(schedule->trace, index));
        summary->shut_out += !run_started(run) && job_is_shut_out(schedule, index);
        for (const Run *each = run; each != NULL; each = schedule_earlier_run(schedule, each)) {
            if (!run_started(each))
                continue;
            add_hours(summary, schedule->period, each, was_killed(run) || !run_started(run));
            first_submit = MIN(first_submit, MAX(each->submit, schedule->trace->window_start));
            last_end = MAX(last_end, each->end);
        }
    }
    summary->stops.gpu_hours /= HOUR_S;
    summary->hours.cpu /= HOUR_S;
    summary->hours.gpu /= HOUR_S;
    summary->hours.gpu_lost /= HOUR_S;
    summary->makespan = last_end >= first_submit ? (double)(last_end - first_submit) : 0;
    if (whole == NULL) {
        gint64 end = schedule->period.to != G_MAXINT64 ? schedule->period.to : last_end;
        summary->period = overlap_s(schedule->period, G_MININT64, end);
        summary->utilization = utilization_of(schedule, summary->held.memory, summary->period);
        return;
    }
    summary->period = whole->period;
    summary->utilization =
        (Usage){whole->utilization.cpu * share_of(summary->held.cpu, whole->held.cpu),
                whole->utilization.memory * share_of(summary->held.memory, whole->held.memory),
                whole->utilization.gpu * share_of(summary->held.gpu, whole->held.gpu)};
}

static void sum_up_waits(GpusimSummary *summary, const Selection *selection, gsize user_count)
{
    const GpusimSchedule *schedule = selection->schedule;
    Horizon horizon = horizon_of_means(schedule->trace);
    g_autofree double *waits = prefer_huge_pages(g_new(double, 3 * selection->count + 1));
    double *turnarounds = waits + selection->count;
    double *slowdowns = turnarounds + selection->count;
    g_autofree Service *users = g_new0(Service, user_count);
    gsize measured = 0;
    gsize started = 0;
    double wait_sum_s = 0;
    double turnaround_sum_s = 0;
    double slowdown_sum = 0;
    for (gsize place = 0; place < selection->count; place++) {
        gsize index = index_at(selection, place);
        if (!job_is_measured(schedule, index))
            continue;
        const Job *job = trace_job(schedule->trace, index);
        Service whole = service_of(schedule, index, UNTIL_START);
        Service counted = horizon == UNTIL_START ? whole : service_of(schedule, index, horizon);
        waits[measured++] = whole.wait_s;
        wait_sum_s += counted.wait_s;
        if (users != NULL)
            service_add(&users[job->user], counted);
        if (!run_started(&schedule->runs[index]))
            continue;
        turnarounds[started] = turnaround_of(whole);
        slowdowns[started++] = slowdown_of(job, whole);
        turnaround_sum_s += turnaround_of(counted);
        slowdown_sum += slowdown_of(job, counted);
    }
    summary->jobs.measured = (double)measured;
    summary->wait = distribution_of(waits, measured);
    summary->whole_means.wait = summary->wait.mean;
    summary->wait.mean = measured > 0 ? wait_sum_s / (double)measured : NAN;
    summary->turnaround = distribution_of(turnarounds, started);
    summary->whole_means.turnaround = summary->turnaround.mean;
    summary->turnaround.mean = started > 0 ? turnaround_sum_s / (double)started : NAN;
    summary->bounded_slowdown = distribution_of(slowdowns, started);
    summary->whole_means.bounded_slowdown = summary->bounded_slowdown.mean;
    summary->bounded_slowdown.mean = started > 0 ? slowdown_sum / (double)started : NAN;
    summary->fairness = fairness_of(users, user_count);
}

GpusimSummary *summarize_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                              const char *name, const GpusimSummary *whole)
{
    GpusimSummary *summary = g_new0(GpusimSummary, 1);
    Selection selection = {schedule, indices, count};
    summary->name = g_strdup(name);
    for (gsize i = 0; i < FURTHER_METRICS; i++)
        summary->further[i] = NAN;
    sum_up_use(summary, &selection, whole);
    sum_up_waits(summary, &selection, whole == NULL ? names_count(schedule->trace->names) : 0);
    return summary;
}

GpusimSummary *gpusim_summarize(const GpusimSchedule *schedule)
{
    GpusimSummary *summary = summarize_runs(schedule, NULL, schedule->trace->jobs->len, "", NULL);
    summary->jobs.skipped += (double)schedule->trace->skipped;
    summary->jobs.read += (double)schedule->trace->skipped;
    return summary;
}

static Distribution distribution_among_users(const GpusimSchedule *schedule)
{
    guint names = names_count(schedule->trace->names);
    g_autofree double *waits = g_new0(double, names);
    g_autofree guint *jobs = g_new0(guint, names);
    for (guint i = 0; i < schedule->trace->jobs->len; i++) {
        if (!job_is_measured(schedule, i))
            continue;
        Name user = trace_job(schedule->trace, i)->user;
        waits[user] += service_of(schedule, i, UNTIL_START).wait_s;
        jobs[user]++;
    }
    gsize users = 0;
    for (guint name = 0; name < names; name++)
        if (jobs[name] > 0)
            waits[users++] = waits[name] / jobs[name];
    return distribution_of(waits, users);
}

GpusimSummary *summarize_further(const GpusimSchedule *schedule)
{
    GpusimSummary *summary = gpusim_summarize(schedule);
    Distribution among_users = distribution_among_users(schedule);
    summary->further[USER_MEAN] = among_users.mean;
    summary->further[USER_MEDIAN] = among_users.p50;
    summary->further[SHARES_DISTANCE] = shares_distance(schedule);
    return summary;
}
