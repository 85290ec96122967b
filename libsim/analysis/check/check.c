/* The order of the checks, and what is compared with a baseline. */
#include "analysis/check/figures.h"
#include "analysis/check/settings.h"
#include "analysis/check/version-1.h"
#include "base/sized.h"

#include <gpusim/digest.h>

static void restate(Restatement *now, const GpusimScenario *scenario, const GpusimReplicates *replicates,
                    const GpusimBaseline *baseline)
{
    g_autofree char *trace = digest_with_window(scenario->trace);
    g_autofree char *cluster = gpusim_cluster_digest(scenario->cluster);
    g_autofree char *schedule = gpusim_schedule_digest(replicates->schedule);
    now->figures = measure_figures(replicates);
    now->is_same_trace = baseline_has_digest(baseline, "trace", trace);
    now->is_same_cluster = now->may_be_same_cluster = baseline_has_digest(baseline, "cluster", cluster);
    now->is_same_schedule = baseline_has_digest(baseline, "schedule", schedule);
}

/* A plug-in may have changed under its name. */
static gboolean is_same_built_in_policy(const GpusimScenario *scenario, const GpusimBaselineInfo *info)
{
    const char *spec = gpusim_policy_get_spec(scenario->policy);
    return strcmp(spec, info->policy) == 0 && strchr(spec, '/') == NULL && strstr(spec, ".so") == NULL;
}

static double count_rejected(const json_t *document)
{
    return member_number(json_object_get(json_object_get(document, "metrics"), "jobs.rejected"), "value");
}

/* A job that a lowered MaxTime or MaxWall would reject looks just like one that an operator extended. */
static void check_extensions(Checkup *checkup, const json_t *before, const json_t *after, guint presumed)
{
    double were_over =
        (double)json_integer_value(json_object_get(before, "extended")) + count_rejected(before);
    if (presumed > 0 && presumed + count_rejected(after) > were_over)
        checkup_add_plain(checkup, "setting", "MaxTime", FALSE,
                          "more jobs than in the baseline have a time limit above MaxTime or MaxWall, and "
                          "would be rejected");
}

static gboolean check_against_baseline(Checkup *checkup, const GpusimScenario *scenario,
                                       const GpusimReplicates *replicates, const GpusimCheckOptions *options,
                                       GError **error)
{
    const GpusimBaseline *baseline = options->baseline;
    GpusimBaselineInfo info = {.size = sizeof info};
    gpusim_baseline_get_info(baseline, &info);
    if (replicates->count < 2)
        return fail(error, "a check against a baseline takes at least two replicates");
    if (info.anonymized != (scenario->trace->aliases != NULL))
        return fail(
            error,
            "the baseline was written %s --anonymize, so its groups have other names; check it that way too",
            info.anonymized ? "with" : "without");
    Restatement now = {0};
    if (!info.is_outdated)
        restate(&now, scenario, replicates, baseline);
    else if (!restate_for_version_1(&now, scenario, replicates, options, error))
        return FALSE;
    json_auto_t *figures = now.figures;
    if (!now.is_same_trace && !now.may_be_same_trace)
        return fail(
            error,
            "the trace has changed since the baseline was written, so their figures cannot be compared. Give "
            "the "
            "same trace, read with the same --from, --to and --timezone; or, with the configuration that "
            "is in force, write a new baseline with --update");

    checkup->result.is_same_cluster = now.may_be_same_cluster;
    checkup->result.is_same_schedule = now.is_same_schedule;
    if (!options->accepts_settings && info.is_outdated)
        check_unrecorded_settings(checkup, replicates->schedule, !now.may_be_same_cluster);
    else if (!options->accepts_settings)
        check_changed_settings(checkup, baseline->document, replicates->schedule);
    if (options->exact)
        checkup_add_plain(
            checkup, "schedule", "--exact", now.is_same_schedule,
            now.is_same_schedule
                ? "the schedule is the same"
                : "the schedule has changed; diff two outputs of gpusim run --jobs to see where");
    gboolean is_same_setup = now.is_same_cluster && is_same_built_in_policy(scenario, &info);
    if (!now.is_same_trace)
        checkup_add_plain(
            checkup, "setting", "trace", is_same_setup,
            is_same_setup ? "the trace has changed or is now read differently, but the set-up is unchanged"
                          : "not checked: The trace has changed or is now read differently, so the baseline "
                            "cannot show that this change is harmless.");
    gboolean is_other_release = info.is_outdated || strcmp(info.written_by, gpusim_version()) != 0;
    json_auto_t *before = info.is_outdated ? with_present_aliases(baseline, scenario->trace->aliases)
                                           : json_incref(baseline->document);
    check_extensions(checkup, before, figures, replicates->schedule->presumed_extensions);
    check_figures(checkup, before, figures, options->tolerance, is_other_release && is_same_setup);
    return TRUE;
}

GpusimCheckup *gpusim_check(const GpusimScenario *scenario, const GpusimReplicates *replicates,
                            const GpusimCheckOptions *options, GError **error)
{
    GpusimCheckOptions how = {.size = sizeof how};
    sized_copy(&how, options);
    Checkup *checkup = checkup_new();
    g_autoptr(GpusimCheckup) result = &checkup->result;
    check_configuration(checkup, scenario->cluster);
    if (how.baseline != NULL && !check_against_baseline(checkup, scenario, replicates, &how, error))
        return NULL;
    if (how.baseline == NULL && !how.accepts_settings)
        check_unrecorded_settings(checkup, replicates->schedule, FALSE);
    return g_steal_pointer(&result);
}
