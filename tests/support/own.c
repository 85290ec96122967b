#include "tests/support/own.h"

const GpusimPolicy *own_policy(const GpusimPolicyClass *kind, const char *options)
{
    GpusimPolicyClass whole = *kind;
    whole.size = sizeof whole;
    whole.name = whole.name != NULL ? whole.name : "mine";
    g_autoptr(GError) error = NULL;
    GpusimPolicy *policy = gpusim_policy_new(&whole, options, &error);
    cr_assert_not_null(policy, "%s", error->message);
    return keep(policy, (GDestroyNotify)gpusim_policy_free);
}

static GpusimSchedule *simulate(const char *jobs, const char *lines, const GpusimPolicy *policy,
                                GError **error)
{
    return gpusim_simulate(cluster_from(NULL, LIST(lines), NULL), trace_from_text(jobs), policy, NULL, error);
}

const GpusimSchedule *replay_own(const char *jobs, const char *lines, const GpusimPolicyClass *kind,
                                 const char *options)
{
    g_autoptr(GError) error = NULL;
    GpusimSchedule *schedule = simulate(jobs, lines, own_policy(kind, options), &error);
    cr_assert_not_null(schedule, "%s", error->message);
    return keep(schedule, (GDestroyNotify)gpusim_schedule_free);
}

const char *own_fault(const char *jobs, const char *lines, const GpusimPolicyClass *kind)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimSchedule) schedule = simulate(jobs, lines, own_policy(kind, NULL), &error);
    cr_assert_null(schedule);
    cr_assert(g_error_matches(error, GPUSIM_ERROR, GPUSIM_ERROR_POLICY), "%s", error->message);
    return text_of("%s", error->message);
}
