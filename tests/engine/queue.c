/* The queue against its definition: each pass meets every waiting job once, in order of priority and then of
 * submission. The plain mode shares the queue, so it cannot show this. */
#include "tests/support/random-site.h"
#include "tests/support/replay.h"

#include <gpusim/controller.h>

static gint64 passes, disorders, omissions;

typedef struct {
    GHashTable *left_waiting; /* the entries that the last pass met and did not start */
    GHashTable *submits;      /* when each entry was first submitted; a requeue keeps its place */
} Seen;

static void begin(G_GNUC_UNUSED GpusimSetup *setup, gpointer state)
{
    ((Seen *)state)->left_waiting = g_hash_table_new(NULL, NULL);
    ((Seen *)state)->submits = g_hash_table_new(NULL, NULL);
}

static void end(gpointer state)
{
    g_hash_table_unref(((Seen *)state)->left_waiting);
    g_hash_table_unref(((Seen *)state)->submits);
}

/* Tiers differ between partitions and for jobs in reservations, so order is compared within each. */
static gboolean is_out_of_order(const GpusimPass *pass, GHashTable *submits, const GpusimJob *ahead,
                                const GpusimJob *behind)
{
    if (gpusim_pass_get_fact(pass, ahead, GPUSIM_JOB_PARTITION) !=
            gpusim_pass_get_fact(pass, behind, GPUSIM_JOB_PARTITION) ||
        gpusim_pass_get_fact(pass, ahead, GPUSIM_JOB_RESERVATION) !=
            gpusim_pass_get_fact(pass, behind, GPUSIM_JOB_RESERVATION))
        return FALSE;
    GpusimJobInfo a = {.size = sizeof a};
    GpusimJobInfo b = {.size = sizeof b};
    gpusim_pass_get_job(pass, ahead, &a);
    gpusim_pass_get_job(pass, behind, &b);
    if (a.priority != b.priority)
        return a.priority < b.priority;

    /* The trace is in order of submission, but within one second the lower job id goes first. */
    gint64 later_id = g_ascii_strtoll(a.job_id, NULL, 10) - g_ascii_strtoll(b.job_id, NULL, 10);
    return g_hash_table_lookup(submits, ahead) == g_hash_table_lookup(submits, behind) && later_id != 0
               ? later_id > 0
               : a.number >= b.number;
}

static void check_and_start(GpusimPass *pass, gpointer state)
{
    GHashTable *left_waiting = ((Seen *)state)->left_waiting;
    GHashTable *submits = ((Seen *)state)->submits;
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (const GpusimJob *job; (job = gpusim_pass_next(pass)) != NULL;) {
        GpusimJobInfo info = {.size = sizeof info};
        gpusim_pass_get_job(pass, job, &info);
        if (!g_hash_table_contains(submits, job))
            g_hash_table_insert(submits, (gpointer)job, GSIZE_TO_POINTER(info.submit));
        for (guint i = 0; i < jobs->len; i++)
            disorders += is_out_of_order(pass, submits, jobs->pdata[i], job);
        g_ptr_array_add(jobs, (gpointer)job);
        g_hash_table_remove(left_waiting, job);
    }
    GHashTableIter unmet;
    g_hash_table_iter_init(&unmet, left_waiting);
    for (gpointer job; g_hash_table_iter_next(&unmet, &job, NULL);)
        omissions += gpusim_pass_get_fact(pass, job, GPUSIM_JOB_WAITING) &&
                     !gpusim_pass_get_fact(pass, job, GPUSIM_JOB_LIMITED);
    g_hash_table_remove_all(left_waiting);
    for (guint i = 0; i < jobs->len; i++)
        if (gpusim_pass_get_fact(pass, jobs->pdata[i], GPUSIM_JOB_WAITING) &&
            !gpusim_pass_try_start(pass, jobs->pdata[i]))
            g_hash_table_add(left_waiting, jobs->pdata[i]);
    passes += jobs->len > 10;
}

Test(queue_order, every_pass_meets_all_waiting_jobs_by_priority)
{
    static const GpusimPolicyClass checking = {.size = sizeof checking,
                                               .name = "checking",
                                               .state_size = sizeof(Seen),
                                               .begin = begin,
                                               .schedule = check_and_start,
                                               .end = end};
    g_autoptr(GpusimPolicy) policy = gpusim_policy_new(&checking, NULL, NULL);
    for (guint32 seed = 1; seed <= 45; seed++) {
        RandomSite site = random_site(seed);
        const GpusimTrace *trace = trace_from_text(site.jobs);
        g_autoptr(GpusimSchedule) schedule =
            gpusim_simulate(cluster_from(NULL, LIST(site.lines), trace), trace, policy, NULL, NULL);
        cr_assert_not_null(schedule);
    }
    cr_expect_gt(passes, 1000);
    cr_expect_eq(disorders, 0);
    cr_expect_eq(omissions, 0);
}
