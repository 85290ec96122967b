/* Who wins and who loses: changes in the mean wait of groups of jobs, and in fairness among users. */
#include "analysis/comparison/pairing.h"
#include "analysis/groups.h"

#include <math.h>

static const char *const keys[] = {"user", "account", "partition", "qos", "gpu-type", "size"};

typedef struct {
    double jobs;
    Service service[SIDES];
} Tally;

/* Adds the jobs of a group that are compared to a tally for each replicate and each block. */
static void tally_group(const Pairing *pairing, const Group *group, Horizon horizon, Tally *of_replicate,
                        Tally *of_block)
{
    for (guint replicate = 0; replicate < pairing->replicates; replicate++)
        for (guint i = 0; i < group->runs->len; i++) {
            guint job = g_array_index(group->runs, guint32, i);
            if (!is_compared(pairing, replicate, job))
                continue;
            Tally *block = &of_block[pairing->blocks.of_job[job]];
            of_replicate[replicate].jobs++;
            block->jobs++;
            for (int side = 0; side < SIDES; side++) {
                Service service = pairing_service(pairing, side, replicate, job, horizon);
                service_add(&of_replicate[replicate].service[side], service);
                service_add(&block->service[side], service);
            }
        }
}

static Tally tally_without(const Tally *of_block, guint blocks, guint left_out)
{
    Tally rest = {0};
    for (guint block = 0; block < blocks; block++) {
        if (block == left_out)
            continue;
        rest.jobs += of_block[block].jobs;
        for (int side = 0; side < SIDES; side++)
            service_add(&rest.service[side], of_block[block].service[side]);
    }
    return rest;
}

/* A tally for each replicate, and then one without each block. The caller frees them. */
static Tally *resample_group(const Pairing *pairing, const Group *group, Horizon horizon,
                             gboolean *has_jobs_in)
{
    Tally *tallies = g_new0(Tally, pairing->replicates + pairing->blocks.count);
    Tally of_block[MOST_BLOCKS] = {0};
    tally_group(pairing, group, horizon, tallies, of_block);
    for (guint block = 0; block < pairing->blocks.count; block++) {
        tallies[pairing->replicates + block] = tally_without(of_block, pairing->blocks.count, block);
        has_jobs_in[block] = of_block[block].jobs > 0;
    }
    return tallies;
}

/* Where the figures of such a tally belong. */
static double *place_in(Sample *sample, guint tally)
{
    return tally < sample->replicates ? sample->in_replicate[tally]
                                      : sample->without[tally - sample->replicates];
}

static double mean_wait_of(const Tally *tally, int side)
{
    return tally->service[side].wait_s / tally->jobs;
}

typedef struct {
    Sample means[HORIZONS], medians[HORIZONS], fairness[HORIZONS];
} UserSamples;

static void sample_users(const Pairing *pairing, const GArray *users, Horizon horizon, UserSamples *samples)
{
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(g_free);
    gboolean has_jobs_in[MOST_BLOCKS];
    for (guint user = 0; user < users->len; user++)
        g_ptr_array_add(tallies,
                        resample_group(pairing, &g_array_index(users, Group, user), horizon, has_jobs_in));

    Sample *fairness = &samples->fairness[horizon];
    samples->means[horizon] = samples->medians[horizon] = *fairness = empty_sample(pairing);
    fairness->more_is_better = fairness->is_share = TRUE;
    g_autofree Service *services = g_new(Service, users->len + 1);
    g_autofree double *waits = g_new(double, users->len + 1);
    for (guint i = 0; i < fairness->replicates + fairness->blocks; i++)
        for (int side = 0; side < SIDES; side++) {
            gsize active = 0;
            for (guint user = 0; user < users->len; user++) {
                const Tally *tally = (const Tally *)g_ptr_array_index(tallies, user) + i;
                services[user] = tally->service[side];
                if (tally->jobs > 0)
                    waits[active++] = mean_wait_of(tally, side);
            }
            Distribution among_users = distribution_of(waits, active);
            place_in(&samples->means[horizon], i)[side] = among_users.mean;
            place_in(&samples->medians[horizon], i)[side] = among_users.p50;
            place_in(fairness, i)[side] = fairness_of(services, users->len);
        }
}

void compare_users(Pairing *pairing)
{
    g_autoptr(GArray) users = group_runs(pairing->sides[BEFORE]->schedule, "user", NULL);
    UserSamples samples;
    for (Horizon horizon = 0; horizon < count_horizons(pairing); horizon++)
        sample_users(pairing, users, horizon, &samples);
    add_change(pairing, "wait.user_mean", join_horizons(pairing, samples.means, TRUE));
    add_change(pairing, "wait.user_median", join_horizons(pairing, samples.medians, TRUE));
    add_change(pairing, "fairness", join_horizons(pairing, samples.fairness, TRUE));
}

/* Returns how many of its jobs are compared in the plain replays. */
static gint64 sample_group(const Pairing *pairing, const Group *group, Horizon horizon, Sample *sample)
{
    gboolean has_jobs_in[MOST_BLOCKS] = {0};
    g_autofree Tally *tallies = resample_group(pairing, group, horizon, has_jobs_in);
    *sample = empty_sample(pairing);
    for (guint i = 0; i < sample->replicates + sample->blocks; i++)
        for (int side = 0; side < SIDES; side++) {
            gboolean says_nothing =
                tallies[i].jobs == 0 || (i >= sample->replicates && !has_jobs_in[i - sample->replicates]);
            place_in(sample, i)[side] = says_nothing ? NAN : mean_wait_of(&tallies[i], side);
        }
    return (gint64)tallies[0].jobs;
}

static GpusimChange change_of_group(const Pairing *pairing, const Group *group, double risk)
{
    GpusimChange change = {.size = sizeof change, .metric = "wait.mean"};
    Sample samples[HORIZONS];
    for (Horizon horizon = 0; horizon < count_horizons(pairing); horizon++)
        change.jobs = sample_group(pairing, group, horizon, &samples[horizon]);
    for (guint i = 0; i < group->runs->len; i++)
        change.dropped += is_dropped(pairing, g_array_index(group->runs, guint32, i));
    estimate_change(&change, join_horizons(pairing, samples, TRUE), risk);
    return change;
}

static void count_user(Figures *figures, const GpusimChange *change)
{
    int movement = change->dropped > 0 ? 1 : movement_of_user(change);
    figures->users.compared++;
    figures->users.gain += movement < 0;
    figures->users.lose += movement > 0;
}

/* Bonferroni's correction: each key gets an equal part of the risk, and shares it among its groups. */
void compare_groups(Pairing *pairing)
{
    GpusimComparison *comparison = pairing->comparison;
    gsize key_count = G_N_ELEMENTS(keys);
    for (gsize key = 0; key < key_count; key++) {
        g_autoptr(GArray) groups = group_runs(pairing->sides[BEFORE]->schedule, keys[key], NULL);
        for (guint i = 0; i < groups->len; i++) {
            const Group *group = &g_array_index(groups, Group, i);
            GpusimChange change = change_of_group(pairing, group, RISK / (double)key_count / groups->len);
            change.key = keys[key];
            change.group = g_string_chunk_insert(comparison->text, group->name);
            if (change.jobs + change.dropped == 0)
                continue;
            g_array_append_val(comparison->changes, change);
            if (strcmp(change.key, "user") == 0)
                count_user(&comparison->figures, &change);
        }
    }
}
