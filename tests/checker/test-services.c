/* What must hold on random sites, whatever the policy decides. */
#include "load.h"
#include "site.h"
#include "stopper.h"

#include <criterion/criterion.h>
#include <gpusim/gpusim.h>
#include <string.h>

typedef struct {
    const SiteJob *job;
    GpusimRun run;
    gboolean on_node[SITE_NODES], on_gpu[SITE_NODES][SITE_GPUS];
} Row;

typedef struct {
    const Site *site;
    GArray *rows;
    gboolean suspends, stops;
} Record;

#define FOREACH_ROW(row, record)                               \
    for (const Row *(row) = (const Row *)(record)->rows->data; \
         (row) < (const Row *)(record)->rows->data + (record)->rows->len; (row)++)

static Row read_row(const Site *site, const GpusimSchedule *schedule, gsize index)
{
    Row row = {.job = site->jobs, .run.size = sizeof row.run};
    gpusim_schedule_get_run(schedule, index, &row.run);
    while (strcmp(row.job->id, row.run.job_id) != 0)
        row.job++;
    g_autoptr(GString) nodes = g_string_new(NULL);
    g_autoptr(GString) gpus = g_string_new(NULL);
    gpusim_schedule_append_node_list(schedule, index, nodes);
    gpusim_schedule_append_gpu_index(schedule, index, gpus);
    for (int node = 0; node < SITE_NODES; node++)
        row.on_node[node] = strchr(nodes->str, '0' + node) != NULL; /* no job has more than two */
    for (int at = 0, node = 0; at < (int)gpus->len; at++)
        if (gpus->str[at] == 'n')
            node = gpus->str[++at] - '0';
        else if (g_ascii_isdigit(gpus->str[at]))
            row.on_gpu[node][gpus->str[at] - '0'] = TRUE;
    return row;
}

static const Row *last_row_of(const Record *record, const SiteJob *job)
{
    const Row *last = NULL;
    FOREACH_ROW(row, record)
    last = row->job == job ? row : last;
    return last;
}

static const char *fault_in_fate(const Record *record, const SiteJob *job)
{
    const Row *row = last_row_of(record, job);
    if (row == NULL)
        return "is lost";
    gint64 length_s = row->run.end - row->run.start;
    if (job->cancel >= 0 || job->in_reservation || strcmp(row->run.state, "preempted") == 0)
        return NULL;
    if (strcmp(row->run.state, "completed") != 0)
        return "does not complete";
    return (record->suspends ? length_s < job->run_s : length_s != job->run_s) ? "has the wrong length"
                                                                               : NULL;
}

static const char *fault_in_start(const Record *record, const Row *row)
{
    const Site *site = record->site;
    const SiteJob *job = row->job;
    gint64 start = row->run.start;
    const Row *parent = job->parent >= 0 ? last_row_of(record, &site->jobs[job->parent]) : NULL;
    if (start < job->eligible || start < row->run.eligible || (job->cancel >= 0 && start >= job->cancel))
        return "starts when it is not eligible";
    if (parent != NULL &&
        start < (parent->run.start != GPUSIM_NO_TIME ? parent->run.end : parent->job->cancel))
        return "starts before its parent has ended";
    if (row->on_node[1] && start >= site->down_from && start < site->down_until)
        return "starts on a node that is down";
    if (site->outage_kills && row->on_node[1] && start < site->down_from && row->run.end > site->down_from)
        return "outlives its node";
    if (strcmp(row->run.state, "node_fail") == 0 &&
        !(site->outage_kills && row->run.end == site->down_from && (row->on_node[1] || job->is_component)))
        return "dies with no outage";
    if (job->in_reservation &&
        (!row->on_node[0] || start < site->reserved_from || start >= site->reserved_until))
        return "starts outside its reservation";
    if (!job->in_reservation && row->on_node[0] && start < site->reserved_until &&
        start + job->limit_s > site->reserved_from)
        return "may run into the reservation";
    return NULL;
}

/* A job of no length may have come and gone before the others of its instant started. */
static gboolean runs_beside(const Row *other, const Row *row)
{
    return other == row || (other->run.start != GPUSIM_NO_TIME && other->run.start <= row->run.start &&
                            other->run.end > row->run.start &&
                            (row->run.end > row->run.start || other->run.start < row->run.start));
}

/* Under suspension only the CPUs within one partition, or one QOS, are known to add up. */
static const char *fault_on_node(const Record *record, const Row *row, int node)
{
    int cpus = 0;
    int holders[SITE_GPUS] = {0};
    FOREACH_ROW(other, record)
    {
        if (!other->on_node[node] || !runs_beside(other, row))
            continue;
        if (!record->suspends ||
            (record->site->preempts_by_qos ? other->job->qos == row->job->qos
                                           : strcmp(other->run.partition, row->run.partition) == 0))
            cpus += other->job->node_cpus;
        for (int gpu = 0; gpu < SITE_GPUS; gpu++)
            if ((holders[gpu] += other->on_gpu[node][gpu]) > 1)
                return "shares a GPU";
    }
    return cpus > SITE_CPUS ? "takes CPUs that are not free" : NULL;
}

static const char *fault_in_counts(const Record *record, const Row *row)
{
    gint64 user_gpus = 0;
    int user_jobs = 0;
    int licenses = 0;
    int tasks = 0;
    FOREACH_ROW(other, record)
    {
        if (!runs_beside(other, row))
            continue;
        user_gpus += other->job->user == row->job->user ? other->run.gpus : 0;
        user_jobs += other->job->user == row->job->user;
        licenses += other->job->has_license;
        tasks += other->job->is_task;
    }
    return user_gpus > record->site->user_gpus || user_jobs > record->site->user_jobs ? "breaks a limit"
           : licenses > SITE_LICENSES ? "takes a licence that is not free"
           : tasks > SITE_THROTTLE    ? "breaks its throttle"
                                      : NULL;
}

static int highest_tier(const char *partitions)
{
    return strstr(partitions, "high") != NULL ? 3 : strstr(partitions, "mid") != NULL ? 2 : 1;
}

static gboolean may_preempt(const Site *site, const SiteJob *job, const Row *victim)
{
    gboolean shares_a_node = strcmp(job->partitions, "mid") != 0 || victim->on_node[1] || victim->on_node[2];
    return shares_a_node &&
           (site->preempts_by_qos ? job->qos == victim->job->qos + 1
                                  : highest_tier(job->partitions) > highest_tier(victim->run.partition));
}

static gboolean waits_within(const Row *row, gint64 from, gint64 until)
{
    gint64 left = row->run.start != GPUSIM_NO_TIME ? row->run.start
                  : row->job->cancel >= 0          ? row->job->cancel
                                                   : G_MAXINT64;
    return from <= until && row->run.submit <= until && row->job->eligible <= until && left >= from;
}

/* A victim is chosen after its exemption, and ends within 30 s of the end of its grace time. */
static const char *fault_in_preemption(const Record *record, const Row *row)
{
    const Site *site = record->site;
    const Row *next = row != last_row_of(record, row->job) ? row + 1 : NULL;
    gboolean requeues = strcmp(site->preempt_mode, "REQUEUE") == 0;
    if (strcmp(row->run.state, "preempted") != 0)
        return next != NULL && strcmp(row->run.state, "node_fail") != 0 ? "runs again for no reason" : NULL;
    if (record->stops)
        return next == NULL ? "is lost after a stop" : NULL;
    if (!requeues && strcmp(site->preempt_mode, "CANCEL") != 0)
        return "is evicted though the mode does not allow it";
    if ((next != NULL) != requeues)
        return requeues ? "is not requeued" : "is requeued though it was to be cancelled";
    if (next != NULL && next->run.start != GPUSIM_NO_TIME && next->run.start <= row->run.end + 120)
        return "runs again too soon";

    gboolean has_grace = site->preempts_by_qos ? row->job->qos == 0 : strcmp(row->run.partition, "low") == 0;
    gint64 latest = row->run.end - (has_grace ? site->grace_s : 0);
    gint64 earliest = MAX(row->run.start + site->exempt_s, latest < row->run.end ? latest - 29 : latest);
    if (earliest > latest)
        return "is evicted within its exemption or its grace time";
    FOREACH_ROW(other, record)
    {
        if (may_preempt(site, other->job, row) && waits_within(other, earliest, latest))
            return NULL;
    }
    return "is evicted though no job that may preempt it waits";
}

static char *find_breach(const Record *record)
{
    for (const SiteJob *job = record->site->jobs; job < record->site->jobs + record->site->job_count; job++)
        if (fault_in_fate(record, job) != NULL)
            return g_strdup_printf("job %s %s", job->id, fault_in_fate(record, job));
    FOREACH_ROW(row, record)
    {
        if (row->run.start == GPUSIM_NO_TIME)
            continue;
        const char *fault = fault_in_start(record, row);
        for (int node = 0; node < SITE_NODES && fault == NULL; node++)
            fault = row->on_node[node] ? fault_on_node(record, row, node) : NULL;
        fault = fault != NULL ? fault : fault_in_counts(record, row);
        fault = fault != NULL ? fault : fault_in_preemption(record, row);
        if (fault != NULL)
            return g_strdup_printf("job %s %s", row->job->id, fault);
    }
    return NULL;
}

static gboolean is_same(const Record *record, const GpusimSchedule *schedule)
{
    gboolean same = gpusim_schedule_count_runs(schedule) == record->rows->len;
    for (guint i = 0; i < record->rows->len && same; i++) {
        const Row *own = &g_array_index(record->rows, Row, i);
        Row other = read_row(record->site, schedule, i);
        same = own->run.start == other.run.start && own->run.end == other.run.end &&
               memcmp(own->on_node, other.on_node, sizeof other.on_node) == 0 &&
               memcmp(own->on_gpu, other.on_gpu, sizeof other.on_gpu) == 0;
    }
    return same;
}

static gboolean adds_up(const Site *site, const GpusimSchedule *schedule)
{
    static const char *const parts[] = {"jobs.ran", "jobs.cancelled", "jobs.rejected", "jobs.never_started",
                                        "jobs.skipped"};
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    double sum = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        sum += gpusim_summary_get(summary, parts[i]);
    return sum == site->job_count && gpusim_summary_get(summary, "jobs.read") == sum;
}

/* Returns how many runs were preempted. */
static int check_site(const Site *site, const char *spec)
{
    g_autofree char *lines = site_write_lines(site);
    g_autofree char *jobs = site_write_trace(site, NULL);
    g_autoptr(GpusimTrace) trace = load_trace(jobs);
    g_autoptr(GpusimCluster) cluster = load_cluster(lines, trace);
    gboolean stops = g_str_equal(spec, stopper_policy.name);
    g_autoptr(GpusimPolicy) policy =
        stops ? gpusim_policy_new(&stopper_policy, NULL, NULL) : gpusim_policy_load(spec, NULL);
    GpusimSimulateOptions options = {.size = sizeof options, .seed = site->seed};
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, &options, NULL);
    options.explain = site->jobs[site->seed % (guint)site->job_count].id;
    g_autoptr(GpusimSchedule) explained = gpusim_simulate(cluster, trace, policy, &options, NULL);

    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    Record record = {site, rows, g_str_has_suffix(spec, "slurm") && *site->preempt_mode == 'S', stops};
    int preempted = 0;
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        Row row = read_row(site, schedule, i);
        g_array_append_val(rows, row);
        preempted += strcmp(row.run.state, "preempted") == 0;
    }
    g_autofree char *breach = !is_same(&record, explained) ? g_strdup("explaining a job changes the schedule")
                              : !adds_up(site, schedule)   ? g_strdup("the counts of jobs do not add up")
                                                           : find_breach(&record);
    if (breach != NULL) {
        g_printerr("%s\n%s\n", lines, jobs); /* too long for Criterion's log */
        cr_assert_fail("seed %u, %s: %s", site->seed, spec, breach);
    }
    return preempted;
}

static int check_sites(const char *spec, guint32 count)
{
    int preempted = 0;
    for (guint32 seed = 1; seed <= count; seed++) {
        Site site;
        site_draw(&site, seed);
        preempted += check_site(&site, spec);
    }
    return preempted;
}

Test(services, hold_under_slurm)
{
    cr_expect_gt(check_sites("slurm", 400), 100);
}

Test(services, wrongful_evictions_are_noticed)
{
    Site site = {
        .preempt_mode = "CANCEL", .grace_s = 25, .jobs = {{.partitions = "low"}, {.partitions = "high"}}};
    const Row both[] = {
        {&site.jobs[0], {.state = "preempted", .partition = "low", .start = 0, .end = 150}, {TRUE}, {{0}}},
        {&site.jobs[1],
         {.state = "completed", .partition = "high", .submit = 100, .start = 150},
         {TRUE},
         {{0}}},
    };
    g_autoptr(GArray) rows = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Row)), both, 2);
    Record record = {&site, rows, FALSE, FALSE};
    const Row *victim = &g_array_index(rows, Row, 0);
    cr_expect_null(fault_in_preemption(&record, victim));
    site.grace_s = 51;
    cr_expect(strstr(fault_in_preemption(&record, victim), "no job that may preempt") != NULL);
    site.exempt_s = 100;
    cr_expect(strstr(fault_in_preemption(&record, victim), "within its exemption") != NULL);
    site.preempt_mode = "REQUEUE";
    cr_expect_str_eq(fault_in_preemption(&record, victim), "is not requeued");
}

Test(services, hold_when_a_policy_stops_jobs)
{
    cr_expect_gt(check_sites("stopper", 60), 300);
}

Test(services, hold_under_backfill)
{
    cr_expect_eq(check_sites("backfill", 200), 0);
}

Test(services, hold_under_conservative)
{
    cr_expect_eq(check_sites("conservative", 200), 0);
}

Test(services, hold_under_maui)
{
    cr_expect_eq(check_sites("maui", 200), 0);
}

Test(services, hold_under_priority)
{
    cr_expect_eq(check_sites("priority", 200), 0);
}

Test(services, hold_where_a_policy_ranks_placements)
{
    cr_expect_eq(check_sites(BUILD_ROOT "/examples/whole-nodes.so:patience=2", 30), 0);
    cr_expect_gt(check_sites(BUILD_ROOT "/examples/whole-nodes.so:base=slurm", 30), 0);
}
