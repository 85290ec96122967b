#include "analysis/check/version-1.h"

#include "analysis/digest.h"
#include "base/words.h"

#include <gpusim/digest.h>
#include <gpusim/release.h>

/* What a cluster's YAML has gained since version 1: global settings that no replay followed, the settings of
 * partitions that replays did not follow then, and scripts that a listing numbers. */
#define NOTED_LINE \
    "  (SLURM_VERSION|SlurmctldParameters|MaxArraySize|MaxTasksPerNode|InactiveLimit|MessageTimeout): .*\\n"
#define NEWLY_NOTED "^settings:\\n(" NOTED_LINE ")+(?! )|^" NOTED_LINE
#define NEWLY_MODELLED ", (RootOnly|ReqResv): YES"
#define NEWLY_READ "^  (Prolog|Epilog)(Slurmctld)?: .*\\n"

static gboolean has_cluster_without(const GpusimBaseline *baseline, const GpusimCluster *cluster,
                                    const char *pattern)
{
    g_autofree char *yaml = gpusim_cluster_to_yaml(cluster);
    g_auto(GStrv) parts =
        g_regex_split_simple(pattern, yaml, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NO_AUTO_CAPTURE, 0);
    g_autofree char *rest = g_strjoinv("", parts);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, rest, -1);
    return baseline_has_digest(baseline, "cluster", digest);
}

static gboolean has_trace(const GpusimBaseline *baseline, const GpusimTrace *trace)
{
    g_autofree char *digest = digest_without_topology(trace);
    return baseline_has_digest(baseline, "trace", digest);
}

/* Version 1 misread these: it took a row of waiting array tasks for one job, and lost parts of the requests
 * in a queue's listing. */
static gboolean has_unfinished_jobs(const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->jobs->len; i++)
        if (!job_ended(trace_job(trace, i)) && trace_job(trace, i)->fate < FATE_CANCELLED)
            return TRUE;
    return FALSE;
}

static json_t *measure_finished_jobs(const GpusimReplicates *replicates)
{
    const GpusimTrace *trace = replicates->schedule->trace;
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autofree Replicate *each = g_new(Replicate, replicates->count);
    for (guint i = 0; i < replicates->count; i++) {
        each[i] = replicates->each[i];
        each[i].outcomes = g_new0(Outcome, trace->jobs->len + 1);
        g_ptr_array_add(copies, each[i].outcomes);
        for (guint job = 0; job < trace->jobs->len; job++) {
            Outcome outcome = replicates->each[i].outcomes[job];
            if (outcome.state != RUN_NEVER_STARTED && job_ended(trace_job(trace, job)) &&
                trace_job(trace, job)->submit >= trace->window_start)
                each[i].outcomes[job] = outcome;
        }
    }
    GpusimReplicates finished = *replicates;
    finished.each = each;
    return measure_figures(&finished);
}

/* Version 1 knew no release's defaults, and no earlier occurrences of a listed reservation. The copy shares
 * all that `cluster` points to but its reservations, which the caller frees. */
static GpusimCluster restate_cluster(const GpusimCluster *cluster, gboolean *differs)
{
    GpusimCluster as_then = *cluster;
    *differs = FALSE;
    as_then.lacks_select_type = as_then.lacks_priority_type = FALSE;
    as_then.reservations = g_array_new(FALSE, FALSE, sizeof(Reservation));
    for (guint i = 0; i < cluster->reservations->len; i++) {
        Reservation reservation = g_array_index(cluster->reservations, Reservation, i);
        *differs |= reservation.moved_s != 0;
        reservation.start += reservation.moved_s;
        reservation.end += reservation.moved_s;
        reservation.is_listed = FALSE;
        g_array_append_val(as_then.reservations, reservation);
    }
    return as_then;
}

/* Version 1 knew only Slurm 22.05, and its figures can be held only against that release. */
static gboolean follows_later_release(const GpusimSchedule *schedule)
{
    return schedule->release.schedules && schedule->release.source != RELEASE_BY_OPTION &&
           schedule->release.release != RELEASE_22_05;
}

gboolean restate_for_version_1(Restatement *now, const GpusimScenario *scenario,
                               const GpusimReplicates *replicates, const GpusimCheckOptions *options,
                               GError **error)
{
    const GpusimBaseline *baseline = options->baseline;
    /* --to dropped the later jobs, but the end of a collected folder did not. */
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Job));
    g_autoptr(LongerTrace) longer = trace_with_later_arrivals(scenario->trace);
    GpusimTrace open_ended = *scenario->trace;
    open_ended.window_end = G_MAXINT64;
    open_ended.later = none;
    if (longer != NULL) {
        longer->window_end = G_MAXINT64;
        longer->later = none;
    }
    const GpusimTrace *trace = longer != NULL && has_trace(baseline, longer) ? longer : &open_ended;

    g_autoptr(GpusimPolicy) old_policy = follows_later_release(replicates->schedule)
                                             ? gpusim_policy_with_release(scenario->policy, "22.05", NULL)
                                             : NULL;
    gboolean has_other_calendar = FALSE;
    GpusimCluster cluster = restate_cluster(scenario->cluster, &has_other_calendar);
    G_GNUC_UNUSED g_autoptr(GArray) reservations = cluster.reservations;
    g_autoptr(GPtrArray) again = NULL;
    if (scenario->trace->window_end != G_MAXINT64 || old_policy != NULL || has_other_calendar ||
        replicates->schedule->own_cluster != NULL) {
        GpusimScenario as_then = {sizeof as_then, &cluster, trace,
                                  old_policy != NULL ? old_policy : scenario->policy};
        GpusimReplicateOptions how = {.size = sizeof how,
                                      .replicates = replicates->count,
                                      .seed = replicates->seed,
                                      .threads = options->threads};
        if ((again = gpusim_replicate((const GpusimScenario *[]){&as_then, NULL}, &how, error)) == NULL)
            return FALSE;
        replicates = again->pdata[0];
    }
    g_autofree char *schedule = gpusim_schedule_digest(replicates->schedule);
    *now = (Restatement){
        .figures = measure_finished_jobs(replicates),
        .may_be_same_trace = has_unfinished_jobs(trace),
        .is_same_trace = has_trace(baseline, trace),
        .is_same_cluster = has_cluster_without(baseline, &cluster, NEWLY_NOTED),
        .is_same_schedule = baseline_has_digest(baseline, "schedule", schedule),
        .may_be_same_cluster =
            has_cluster_without(baseline, &cluster, NEWLY_NOTED "|" NEWLY_MODELLED) ||
            has_cluster_without(baseline, &cluster, NEWLY_NOTED "|" NEWLY_MODELLED "|" NEWLY_READ),
    };
    return TRUE;
}

json_t *with_present_aliases(const GpusimBaseline *baseline, GpusimAliases *aliases)
{
    json_t *groups = json_object();
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(json_object_get(baseline->document, "groups"), name, entry)
    {
        g_auto(GStrv) parts = g_strsplit(name, "=", 2);
        gboolean is_renamed =
            aliases != NULL && g_strv_length(parts) == 2 && is_one_of(parts[0], "partition|qos");
        g_autofree char *present =
            is_renamed ? g_strjoin("=", parts[0], gpusim_aliases_get(aliases, parts[0], parts[1]), NULL)
                       : g_strdup(name);
        json_object_set(groups, present, entry);
    }
    json_t *document = json_copy(baseline->document);
    json_object_set_new(document, "groups", groups);
    return document;
}
