/* What the lines do to the jobs, one line after another. */
#include "whatif/what-if.h"

#include "whatif/cards.h"
#include "whatif/change.h"
#include "whatif/declared.h"
#include "whatif/gpu-fit.h"
#include "whatif/gpu-types.h"
#include "whatif/moves.h"
#include "whatif/places.h"
#include "whatif/selection.h"
#include "whatif/shared-cores.h"
#include "whatif/site-gpus.h"
#include "whatif/speed.h"
#include "whatif/type-speeds.h"

#include <math.h>

/* Whether a changed job has more GPUs than in the trace, or whole cards of another type. */
static gboolean gets_other_gpus(const Subject *subject)
{
    Totals before = request_held(trace_request(subject->trace, trace_job(subject->trace, subject->index)));
    Totals after = request_held(&subject->request);
    return count_gpus(after.gpus) > count_gpus(before.gpus) ||
           (after.gpus[0].type != 0 && after.gpus[0].type != before.gpus[0].type &&
            !is_mig_type(trace_text(subject->trace, after.gpus[0].type)));
}

static void change_selected(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GArray *jobs)
{
    guint slowed = 0;
    gboolean any_gets_others = FALSE;
    keep_share(schedule, what_if, seed, jobs);
    for (guint i = 0; i < jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, schedule->variant, g_array_index(jobs, guint32, i));
        apply_changes(what_if->changes, &subject);
        slowed += (guint)slow_as_changed(&subject, what_if);
        any_gets_others |= gets_other_gpus(&subject);
        subject_keep(&subject);
    }
    if (jobs->len == 0 || changes_state_speeds(what_if->changes))
        return;
    warn_about(schedule->notes, GPUSIM_KIND_WHAT_IF, what_if->text, "'%.120s' selects %u job%s.",
               what_if->text, jobs->len, plural(jobs->len));
    if (slowed > 0)
        warn(
            schedule->warnings,
            "'%.120s' leaves %u job%s with fewer GPUs or CPUs for the same work, so each runs longer; Speed= "
            "states its speed.",
            what_if->text, slowed, plural(slowed));
    if (any_gets_others && what_if->speeds[0] == 0)
        warn_as(schedule->warnings, GPUSIM_KIND_GUESS,
                "'%.120s' gives jobs other GPUs at unchanged speed; Speed= states another.", what_if->text);
}

static gint64 shifted(gint64 time, gint64 by_s)
{
    return time != GPUSIM_NO_TIME ? time + by_s : time;
}

static gint64 sooner_by_load(gint64 time, gint64 origin, double load)
{
    double since_s = round((double)(time - origin) / load);
    return time > origin ? origin + (gint64)MIN(since_s, (double)GPUSIM_UNLIMITED) : time;
}

/* The same jobs arrive closer together. Each takes its other times along, and the warm-up stays. */
static void scale_load(GpusimSchedule *schedule, const WhatIf *what_if)
{
    GpusimTrace *trace = schedule->variant;
    gint64 origin = MAX(trace->window_start, trace_job(trace, trace->by_submit[0])->submit);
    for (guint i = 0; i < trace->jobs->len; i++) {
        Job *job = &g_array_index(trace->jobs, Job, i);
        gint64 by_s = sooner_by_load(job->submit, origin, what_if->load) - job->submit;
        job->submit += by_s;
        job->eligible = shifted(job->eligible, by_s);
        job->start = shifted(job->start, by_s);
        job->end = shifted(job->end, by_s);
    }
    if (trace->window_end != G_MAXINT64)
        trace->window_end = sooner_by_load(trace->window_end, origin, what_if->load);
    trace->last_time = sooner_by_load(trace->last_time, origin, what_if->load);
    if (what_if->load != 1 && schedule->cluster->reservations->len + schedule->cluster->outages->len > 0)
        warn(schedule->warnings,
             "'%.120s' moves the arrivals, while reservations and outages keep their dates.", what_if->text);
}

static gboolean follow_line(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GError **error)
{
    if (what_if->kind == WHAT_IF_LOAD)
        scale_load(schedule, what_if);
    if (!(what_if->kind & WHAT_IF_SELECTS))
        return TRUE;
    g_autoptr(GArray) jobs = select_jobs(schedule, what_if, error);
    if (jobs == NULL || jobs->len == 0)
        return jobs != NULL;
    if (what_if->kind != WHAT_IF_JOBS)
        return move_jobs(schedule, what_if, seed, jobs, error);
    change_selected(schedule, what_if, seed, jobs);
    return TRUE;
}

/* As with -N 1-4: it held more than its least number of nodes, and so more than it asked for. */
static gboolean grew_with_its_nodes(const Request *request)
{
    return request->held.nodes > MAX(1, request->nodes_min) && request->held.cpus > request->cpus;
}

/* Whether a change may leave such a job with fewer nodes. */
static gboolean may_narrow_jobs(const GpusimCluster *cluster, const GpusimTrace *trace)
{
    for (guint i = 0; i < trace->requests->len && cluster_site(cluster) != cluster; i++)
        if (grew_with_its_nodes(g_ptr_array_index(trace->requests, i)))
            return TRUE;
    return FALSE;
}

static void slow_narrowed_jobs(GpusimSchedule *schedule)
{
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, schedule->variant, i);
        if (grew_with_its_nodes(&subject.request)) {
            slow_for_fewer_nodes(&subject);
            subject_keep(&subject);
        }
    }
}

static gboolean needs_variant(const GpusimCluster *cluster, const GpusimTrace *trace, guint jobs_per_gpu)
{
    gboolean has_new_limit = FALSE;
    for (guint i = 0; i < cluster->partition_count; i++)
        has_new_limit |= cluster->partitions[i].has_new_limit;
    return trace->jobs->len > 0 &&
           (cluster->what_ifs != NULL || trace->has_gpu_speeds || has_new_limit ||
            may_crowd_cores(cluster, trace) || may_have_new_devices(cluster, trace) ||
            may_narrow_jobs(cluster, trace) || (jobs_per_gpu > 1 && knows_gpu_memory(trace)));
}

/* What a run time already holds is read from the jobs as they were recorded. */
static void begin_variant(GpusimSchedule *schedule)
{
    schedule->trace = schedule->variant = trace_variant_new(schedule->original);
    note_recorded_core_shares(schedule);
    note_site_gpus(schedule->cluster, schedule->variant);
    if (schedule->cluster->other_type_speed > 0)
        note_own_gpu_types(schedule);
}

gboolean what_if_change_jobs(GpusimSchedule *schedule, guint32 seed, GError **error)
{
    guint jobs_per_gpu = schedule->jobs_per_gpu;
    const GPtrArray *what_ifs = schedule->cluster->what_ifs;
    if (needs_variant(schedule->cluster, schedule->trace, jobs_per_gpu))
        begin_variant(schedule);
    for (guint i = 0; schedule->variant != NULL && what_ifs != NULL && i < what_ifs->len; i++) {
        const WhatIf *what_if = g_ptr_array_index(what_ifs, i);
        if (!follow_line(schedule, what_if, seed, error)) {
            g_prefix_error(error, "%s: ", what_if->place);
            return FALSE;
        }
    }
    if (schedule->variant != NULL) {
        if (!use_declared_devices(schedule, seed, error))
            return FALSE;
        apply_type_speeds(schedule);
        keep_jobs_off_unfit_gpus(schedule);
        if (may_narrow_jobs(schedule->cluster, schedule->trace))
            slow_narrowed_jobs(schedule);
    }
    if (jobs_per_gpu > 1 && knows_gpu_memory(schedule->trace))
        count_gpu_places(schedule, jobs_per_gpu);
    else if (jobs_per_gpu > 1)
        warn(schedule->notes,
             "GPU memory is not checked: jobs that share a GPU here might not fit on it together.");
    return TRUE;
}
