#include "analysis/advice/losses.h"

#include "base/words.h"

#include <gpusim/census.h>
#include <math.h>

#define WORTH_A_WORD 0.05

static const struct {
    const char *reason, *meaning;
    Loss loss;
} reasons[] = {
    {"Resources", "there was no room for the job", LOSS_NO_ROOM},
    {"Priority", "there was room for the job, but it was not let through", LOSS_BLOCKED},
    {"Reservation", "the job waited for its reservation", LOSS_NO_ROOM},
    {"Configuring", "the job waited for its nodes to boot", LOSS_COUNT}, /* which no remedy helps */
    {NULL, "the job was at a limit", LOSS_AT_LIMIT},
};

static const struct {
    const char *figure, *meaning;
    Loss loss;
} idle_causes[] = {
    {"idle.held", "were held for a job that was blocked", LOSS_BLOCKED},
    {"idle.stranded", "were stranded on nodes whose CPUs or memory were taken", LOSS_STRANDED},
    {"idle.limit", "were wanted by jobs at a limit", LOSS_AT_LIMIT},
};

static double figure(const GpusimCensus *census, const char *name)
{
    double value = gpusim_census_get(census, name);
    return isnan(value) ? 0 : value;
}

static int percent(double share)
{
    return (int)lround(100 * share);
}

static void weigh_reasons(const GpusimCensus *census, double shares[LOSS_COUNT], Warnings *findings)
{
    double total = 0;
    const char *name = NULL;
    for (guint i = 0; (name = gpusim_census_name(census, i)) != NULL; i++)
        total += g_str_has_prefix(name, "pending.") ? figure(census, name) : 0;
    for (guint i = 0; total > 0 && (name = gpusim_census_name(census, i)) != NULL; i++) {
        if (!g_str_has_prefix(name, "pending."))
            continue;
        const char *reason = name + strlen("pending.");
        gsize row = 0;
        while (reasons[row].reason != NULL && !same_word(reasons[row].reason, reason))
            row++;
        double share = figure(census, name) / total;
        if (reasons[row].loss < LOSS_COUNT)
            shares[reasons[row].loss] += share;
        if (share >= WORTH_A_WORD)
            warn(findings, "For %d%% of the waiting time, %s (%s).", percent(share), reasons[row].meaning,
                 reason);
    }
}

/* GPUs that nobody wants are no loss, so the shares leave them out. */
static void weigh_idle_gpus(const GpusimCensus *census, double shares[LOSS_COUNT], Warnings *findings)
{
    double total = figure(census, "idle.total");
    double wanted = total - figure(census, "idle.no_demand") - figure(census, "idle.unavailable");
    for (gsize i = 0; wanted > 0 && i < G_N_ELEMENTS(idle_causes); i++) {
        double hours = figure(census, idle_causes[i].figure);
        shares[idle_causes[i].loss] = MAX(shares[idle_causes[i].loss], hours / wanted);
        if (hours / wanted >= WORTH_A_WORD && hours / total >= 0.01)
            warn(findings, "For %d%% of the time that GPUs stood idle while jobs wanted some, they %s.",
                 percent(hours / wanted), idle_causes[i].meaning);
    }
}

void weigh_losses(const GpusimSchedule *schedule, const Profile *profile, double shares[LOSS_COUNT],
                  Warnings *findings)
{
    g_autoptr(GpusimCensus) census = gpusim_census_new(schedule);
    weigh_reasons(census, shares, findings);
    weigh_idle_gpus(census, shares, findings);
    shares[LOSS_FLOOD] = profile->is_flooded ? profile->heavy.share : 0;
    if (profile->is_flooded)
        warn(findings, "The user %s had %d%% of the waiting work.", profile->heavy.user,
             percent(profile->heavy.share));
}
