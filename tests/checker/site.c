#include "site.h"

static int up_to(GRand *random, int most)
{
    return g_rand_int_range(random, 0, most + 1);
}

static gboolean one_in(GRand *random, int count)
{
    return up_to(random, count - 1) == 0;
}

static void draw_job(Site *site, GRand *random, int index)
{
    static const char *const partitions[] = {"low", "low", "mid", "high", "high,low"};
    SiteJob *job = &site->jobs[index];
    job->user = up_to(random, 2);
    job->qos = up_to(random, 2);
    job->submit = index > 0 ? job[-1].submit + 20 * up_to(random, 2) : 0;
    job->eligible = job->submit + (one_in(random, 8) ? 90 : 0);
    job->run_s = one_in(random, 8) ? 0 : 10 * up_to(random, 30);
    job->limit_s = 60 + 60 * up_to(random, 5);
    job->cancel = one_in(random, 8) ? job->eligible + 20 * up_to(random, 10) : -1;
    job->parent = index > 0 && one_in(random, 6) ? up_to(random, index - 1) : -1;
    job->nodes = 1 + one_in(random, 4);
    job->node_cpus = 1 + up_to(random, SITE_CPUS - 1);
    job->node_gpus = one_in(random, 2) ? up_to(random, 2 / job->nodes) : 0;
    job->partitions = partitions[up_to(random, G_N_ELEMENTS(partitions) - 1)];
    job->has_license = one_in(random, 5);
    job->in_reservation = job->nodes == 1 && one_in(random, 10);
    g_snprintf(job->id, sizeof job->id, "%d", 100 + index);
}

/* Makes the jobs from `first` on into tasks or components of one. */
static void join_jobs(Site *site, int first, int count, char separator)
{
    for (int i = 0; i < count && first + count <= site->job_count; i++) {
        SiteJob *job = &site->jobs[first + i];
        job->submit = job->eligible = site->jobs[first].submit;
        job->user = separator == '+' ? 3 + i : site->jobs[first].user;
        job->cancel = job->parent = -1;
        job->nodes = 1;
        job->in_reservation = FALSE;
        job->is_task = separator == '_';
        job->is_component = separator == '+';
        g_snprintf(job->id, sizeof job->id, "%d%c%d", 100 + first, separator, i);
    }
}

void site_draw(Site *site, guint32 seed)
{
    static const char *const modes[] = {"OFF", "CANCEL", "REQUEUE", "SUSPEND,GANG"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    *site = (Site){.seed = seed, .preempt_mode = modes[seed % G_N_ELEMENTS(modes)]};
    site->multifactor = one_in(random, 2);
    site->grace_s = one_in(random, 3) ? 25 : 0;
    site->exempt_s = one_in(random, 3) ? 60 : 0;
    site->preempts_by_qos = one_in(random, 2);
    site->user_gpus = 2 + up_to(random, 4);
    site->user_jobs = 1 + up_to(random, 5);
    site->user_submissions = 2 + up_to(random, 12);
    site->reserved_from = 20 * up_to(random, 40);
    site->reserved_until = site->reserved_from + 20 + 20 * up_to(random, 30);
    site->down_from = 20 * up_to(random, 40);
    site->down_until = site->down_from + 20 + 20 * up_to(random, 20);
    site->outage_kills = seed % 2 == 0;
    site->job_count = 1 + up_to(random, SITE_MOST_JOBS - 1);
    for (int i = 0; i < site->job_count; i++)
        draw_job(site, random, i);
    join_jobs(site, 5, 5, '_');
    join_jobs(site, 20, 2, '+');
    for (SiteJob *job = site->jobs; job < site->jobs + site->job_count; job++) {
        /* A job left behind by its reservation stays queued, and must keep no other waiting. */
        if (job->in_reservation)
            job->user = 10 + (int)(job - site->jobs);
        if (job->parent >= 0 &&
            (site->jobs[job->parent].in_reservation || site->jobs[job->parent].is_component))
            job->parent = -1;
        if (job->parent >= 0)
            job->eligible = job->submit;
    }
}

char *site_write_lines(const Site *site)
{
    return g_strdup_printf(
        "NodeName=n[0-%d] CPUs=%d Gres=gpu:%d; Licenses=l:%d; PartitionName=low Nodes=ALL GraceTime=%d;"
        "PartitionName=mid Nodes=n[1-2] PriorityTier=2; PartitionName=high Nodes=ALL PriorityTier=3;"
        "PreemptType=preempt/%s; PreemptMode=%s; %s"
        "QOS=normal MaxTRESPerUser=gres/gpu=%d MaxJobsPerUser=%d MaxSubmitJobsPerUser=%d;"
        "PartitionName=low QOS=normal; PartitionName=mid QOS=normal; PartitionName=high QOS=normal;"
        "QOS=q0 GraceTime=%d; QOS=q1 Preempt=q0; QOS=q2 Preempt=q1; PreemptExemptTime=%d;"
        "ReservationName=r Nodes=n0 StartTime=%d EndTime=%d; DownNodes=n1 StartTime=%d EndTime=%d State=%s",
        SITE_NODES - 1, SITE_CPUS, SITE_GPUS, SITE_LICENSES, site->grace_s,
        g_str_equal(site->preempt_mode, "OFF") ? "none"
        : site->preempts_by_qos                ? "qos"
                                               : "partition_prio",
        site->preempt_mode,
        site->multifactor ? "PriorityWeightFairshare=900; PriorityWeightAge=900; PriorityMaxAge=9;" : "",
        site->user_gpus, site->user_jobs, site->user_submissions, site->grace_s, site->exempt_s / 60,
        site->reserved_from, site->reserved_until, site->down_from, site->down_until,
        site->outage_kills ? "DOWN" : "DRAIN");
}

char *site_write_trace(const Site *site, const int *order)
{
    GString *out =
        g_string_new("JobID|User|QOS|Partition|Submit|Eligible|State|Start|End|Timelimit|SubmitLine\n");
    for (int row = 0; row < site->job_count; row++) {
        const SiteJob *job = &site->jobs[order != NULL ? order[row] : row];
        g_string_append_printf(out, "%s|u%d|q%d|%s|%d|%d|", job->id, job->user, job->qos, job->partitions,
                               job->submit, job->eligible);
        if (job->cancel >= 0)
            g_string_append_printf(out, "CANCELLED|None|%d", job->cancel);
        else
            g_string_append_printf(out, "COMPLETED|%d|%d", job->eligible, job->eligible + job->run_s);
        g_string_append_printf(out, "|%d|sbatch -N%d -c%d%s%s", job->limit_s / 60, job->nodes, job->node_cpus,
                               job->has_license ? " -L l" : "",
                               job->in_reservation ? " --reservation=r" : "");
        if (job->node_gpus > 0)
            g_string_append_printf(out, " --gres=gpu:%d", job->node_gpus);
        if (job->is_task)
            g_string_append_printf(out, " -a 0-4%%%d", SITE_THROTTLE);
        if (job->parent >= 0)
            g_string_append_printf(out, " -d afterany:%s", site->jobs[job->parent].id);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}
