/* Eight simulations at once over one trace give what eight in a row give. ./run looks for races too. */
#include <gpusim/gpusim.h>

#include <pthread.h>

enum {
    THREADS = 8
};

typedef struct {
    const GpusimCluster *cluster;
    const GpusimTrace *trace;
    const GpusimPolicy *policy;
    gboolean is_driven;
    char *result;
    GpusimSimulation *copy; /* to go on with, or NULL */
} Work;

static const GpusimSimulateOptions observed = {.size = sizeof observed, .census = TRUE, .explain = "500"};

static gint64 half_the_limit(G_GNUC_UNUSED const GpusimPass *pass, const GpusimJobInfo *job,
                             G_GNUC_UNUSED gpointer state)
{
    return job->limit_s / 2;
}

static const GpusimPolicyClass own = {
    .size = sizeof own, .name = "own", .base = "backfill", .predict_s = half_the_limit};

static char *describe(const GpusimSchedule *schedule)
{
    g_autofree char *digest = gpusim_schedule_digest(schedule);
    g_autoptr(GpusimSummary) summary = gpusim_summarize(schedule);
    g_autoptr(GpusimCensus) census = gpusim_census_new(schedule);
    if (!(gpusim_summary_get(summary, "wait.mean") > 0))
        g_error("no job waits, so the test would show nothing");
    return g_strdup_printf("%s, mean wait %f, held idle %f", digest, gpusim_summary_get(summary, "wait.mean"),
                           gpusim_census_get(census, "idle.held"));
}

static GpusimSimulation *follow_policy(GpusimSimulation *simulation, int decisions)
{
    while (decisions-- > 0 && gpusim_simulation_step(simulation, NULL))
        gpusim_simulation_run_policy(simulation, NULL);
    return simulation;
}

static void *simulate(void *data)
{
    Work *work = data;
    if (work->copy != NULL) {
        g_autoptr(GpusimSimulation) copy = follow_policy(work->copy, 500);
        work->result = describe(gpusim_simulation_finish(copy, NULL));
        return NULL;
    }
    if (!work->is_driven) {
        g_autoptr(GpusimSchedule) schedule =
            gpusim_simulate(work->cluster, work->trace, work->policy, &observed, NULL);
        work->result = describe(schedule);
        return NULL;
    }
    g_autoptr(GpusimSimulation) simulation =
        gpusim_simulation_new(work->cluster, work->trace, work->policy, &observed, NULL);
    gpusim_simulation_step(simulation, NULL);
    GpusimJobSpec job = {sizeof job, .submit = gpusim_simulation_get_time(simulation), .run_s = 600,
                         .user = "new"};
    if (!gpusim_simulation_submit(simulation, &job, 1, NULL))
        g_error("the job was refused");
    work->result = describe(gpusim_simulation_finish(simulation, NULL));
    return NULL;
}

/* Each round loads its own inputs, so that the threads are the first to use theirs. They are POSIX threads,
 * as a detector cannot see GLib's locks. */
static void run_round(gboolean at_once, Work *works)
{
    static const char *const changes[] = {
        "PriorityType=priority/multifactor PriorityWeightFairshare=1000 PriorityWeightAge=500",
        "Jobs=30% SetSpeed=0.8", NULL};
    const GpusimTraceOptions options = {.size = sizeof options, .to = "2025-01-11"};
    g_autoptr(GpusimTrace) trace =
        gpusim_trace_load((const char *[]){EXAMPLES "/jobs.csv", NULL}, &options, NULL);
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load((const char *[]){EXAMPLES "/slurm.conf", NULL}, changes, trace, NULL);
    GpusimPolicy *policies[] = {
        gpusim_policy_load("slurm", NULL),         gpusim_policy_new(&own, NULL, NULL),
        gpusim_policy_load("priority", NULL),      gpusim_policy_load("backfill", NULL),
        gpusim_policy_load("oversubscribe", NULL), gpusim_policy_load("conservative", NULL),
    };
    GpusimSimulation *original =
        follow_policy(gpusim_simulation_new(cluster, trace, policies[0], &observed, NULL), 200);
    pthread_t threads[THREADS];
    for (gsize i = 0; i < THREADS; i++) {
        works[i] = (Work){cluster, trace, policies[i % G_N_ELEMENTS(policies)], i == THREADS - 1, NULL, NULL};
        if (i == 0 || i == 6) /* both have the first policy */
            works[i].copy = gpusim_simulation_copy(original, NULL);
        if (!at_once)
            simulate(&works[i]);
        else if (pthread_create(&threads[i], NULL, simulate, &works[i]) != 0)
            g_error("cannot start a thread");
    }
    gpusim_simulation_free(follow_policy(original, 200));
    for (gsize i = 0; i < THREADS && at_once; i++)
        pthread_join(threads[i], NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(policies); i++)
        gpusim_policy_free(policies[i]);
}

int main(void)
{
    /* In a row first, so that GLib has set up what it sets up once: a detector would take that for a race. */
    Work in_a_row[THREADS];
    Work at_once[THREADS];
    run_round(FALSE, in_a_row);
    run_round(TRUE, at_once);

    int differing = 0;
    for (int i = 0; i < THREADS; i++) {
        if (!g_str_equal(in_a_row[i].result, at_once[i].result)) {
            g_printerr("simulation %d\n  in a row: %s\n  at once:  %s\n", i, in_a_row[i].result,
                       at_once[i].result);
            differing++;
        }
        g_free(in_a_row[i].result);
        g_free(at_once[i].result);
    }
    g_print("%d of %d simulations differ on threads\n", differing, THREADS);
    return differing > 0;
}
