/* Times calls of the library for tools/bench/run, and prints the CPU seconds of one, in the best of a few
 * rounds.
 *
 *     library TASK POLICY JOBS CLUSTER
 *
 * replay       gpusim_simulate()
 * fixed-ranks  the same, for a policy that builds on POLICY and gives each job a fixed rank of 0
 * copy-last    making and freeing a copy at the last decision
 * copy-early   the same at the first decision with as many live jobs, or more
 * copy-most    the same at the decision with the most live jobs */
#include <gpusim/gpusim.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    REPLAYS = 3,
    ROUNDS_OF_COPIES = 20,
    COPIES = 50, /* in each round */
};

typedef struct {
    GpusimCluster *cluster;
    GpusimTrace *trace;
    GpusimPolicy *policy;
} Inputs;

static void check(const GError *error)
{
    if (error == NULL)
        return;
    g_printerr("%s\n", error->message);
    exit(1);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double time_replay(const Inputs *in)
{
    GError *error = NULL;
    double best = G_MAXDOUBLE;
    for (int round = 0; round < REPLAYS; round++) {
        double began = cpu_seconds();
        gpusim_schedule_free(gpusim_simulate(in->cluster, in->trace, in->policy, NULL, &error));
        check(error);
        best = fmin(best, cpu_seconds() - began);
    }
    return best;
}

/* Leaves decisions to the policy, and stops at the last of so many. Adds each one's live jobs to `live`. */
static GpusimSimulation *drive(const Inputs *in, guint decisions, GArray *live)
{
    GError *error = NULL;
    GpusimSimulation *simulation = gpusim_simulation_new(in->cluster, in->trace, in->policy, NULL, &error);
    while (error == NULL && gpusim_simulation_step(simulation, &error) && --decisions > 0) {
        GpusimTotals totals = {.size = sizeof totals};
        gpusim_simulation_get_totals(simulation, &totals);
        g_array_append_vals(live, &(gint64){totals.waiting + totals.running}, 1);
        gpusim_simulation_run_policy(simulation, &error);
    }
    check(error);
    return simulation;
}

static guint choose_decision(const char *task, const GArray *live)
{
    const gint64 *counts = (const gint64 *)live->data;
    guint chosen = live->len - 1;
    for (guint i = live->len; i-- > 0;)
        if (g_str_equal(task, "copy-early") ? counts[i] >= counts[live->len - 1]
                                            : g_str_equal(task, "copy-most") && counts[i] > counts[chosen])
            chosen = i;
    g_printerr("decision %u of %u, with %" G_GINT64_FORMAT " live jobs\n", chosen + 1, live->len,
               counts[chosen]);
    return chosen + 1;
}

static double time_copy(const Inputs *in, const char *task)
{
    g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(gint64));
    gpusim_simulation_free(drive(in, G_MAXUINT, live));
    g_autoptr(GpusimSimulation) simulation = drive(in, choose_decision(task, live), live);
    GError *error = NULL;
    double best = G_MAXDOUBLE;
    for (int round = 0; round < ROUNDS_OF_COPIES; round++) {
        double began = cpu_seconds();
        for (int i = 0; i < COPIES && error == NULL; i++)
            gpusim_simulation_free(gpusim_simulation_copy(simulation, &error));
        check(error);
        best = fmin(best, (cpu_seconds() - began) / COPIES);
    }
    return best;
}

static double no_rank(G_GNUC_UNUSED const GpusimPass *pass, G_GNUC_UNUSED const GpusimJobInfo *job,
                      G_GNUC_UNUSED gpointer state)
{
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        g_printerr("usage: library TASK POLICY JOBS CLUSTER\n");
        return 2;
    }
    const char *task = argv[1];
    const GpusimPolicyClass ranking = {sizeof ranking, "fixed-ranks", .base = argv[2], .rank_job = no_rank,
                                       .has_fixed_ranks = TRUE};
    GError *error = NULL;
    g_autoptr(GpusimPolicy) policy = g_str_equal(task, "fixed-ranks")
                                         ? gpusim_policy_new(&ranking, NULL, &error)
                                         : gpusim_policy_load(argv[2], &error);
    check(error);
    g_autoptr(GpusimTrace) trace = gpusim_trace_load((const char *[]){argv[3], NULL}, NULL, &error);
    check(error);
    g_autoptr(GpusimCluster) cluster =
        gpusim_cluster_load((const char *[]){argv[4], NULL}, NULL, trace, &error);
    check(error);
    Inputs in = {cluster, trace, policy};
    printf("%.9f\n", g_str_has_prefix(task, "copy-") ? time_copy(&in, task) : time_replay(&in));
    return 0;
}
