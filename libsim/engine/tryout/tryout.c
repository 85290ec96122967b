/* Each tried job is judged in the order of submission. Then each gets a replay of its own that tells its
 * waits. */
#include "base/duration.h"
#include "base/sized.h"
#include "engine/tryout/alternatives.h"
#include "engine/tryout/remarks.h"
#include "traces/memory.h"

enum {
    FAR_AHEAD_S = 20 * 365 * DAY_S
};

typedef struct {
    GpusimTriedJob answer;
    Refusal refusal;
    GpusimTrace *trace; /* of its replay */
    GpusimSchedule *schedule;
    Warnings *notes;
    GArray *alternatives;
} Tried;

struct GpusimTryout {
    Tried *jobs;
    guint count;
    GStringChunk *texts;
};

void gpusim_tryout_free(GpusimTryout *tryout)
{
    if (tryout == NULL)
        return;
    for (Tried *tried = tryout->jobs; tried < tryout->jobs + tryout->count; tried++) {
        refusal_clear(&tried->refusal);
        gpusim_schedule_free(tried->schedule);
        trace_extension_free(tried->trace);
        g_clear_pointer(&tried->notes, warnings_free);
        g_clear_pointer(&tried->alternatives, g_array_unref);
    }
    g_string_chunk_free(tryout->texts);
    g_free(tryout->jobs);
    g_free(tryout);
}

/* Takes over `text`, which may be NULL. */
static const char *keep_text(GpusimTryout *tryout, char *text)
{
    g_autofree char *owned = text;
    return text != NULL ? g_string_chunk_insert(tryout->texts, owned) : "";
}

static const Run *find_first_run(const GpusimSchedule *schedule, guint job)
{
    const Run *run = &schedule->runs[job];
    while (schedule_earlier_run(schedule, run) != NULL)
        run = schedule_earlier_run(schedule, run);
    return run;
}

/* Only backfill starts the components of a job, which show Resources until then. */
static gboolean starts_now(const GpusimSchedule *schedule, const char *id, const Run *run)
{
    for (guint i = 0; i < schedule->waits->len && strchr(id, '+') == NULL; i++) {
        const Wait *wait = &g_array_index(schedule->waits, Wait, i);
        if (wait->from < run->start && strcmp(wait->reason, "None") != 0 &&
            strcmp(wait->reason, "Priority") != 0)
            return FALSE;
    }
    return run->start - run->submit <= PASS_DELAY_S;
}

static void describe(GpusimTryout *tryout, Tried *tried, Tasks tasks)
{
    const GpusimSchedule *schedule = tried->schedule;
    const Run *run = find_first_run(schedule, tasks.first);
    const char *reason =
        tried->refusal.reason != NULL ? tried->refusal.reason : names_text(schedule->reasons, run->reason);
    gboolean starts = run_started(run);
    tried->notes = warnings_new();
    if (tried->refusal.note != NULL)
        warn(tried->notes, "%s", tried->refusal.note);
    add_remarks(schedule, tasks.first, run, tried->notes);
    tried->answer = (GpusimTriedJob){
        .size = sizeof tried->answer,
        .schedule = schedule,
        .job_id = trace_job(tried->trace, tasks.first)->id,
        .outcome = starts                       ? "starts"
                   : tried->refusal.is_rejected ? "rejected"
                                                : "pends",
        .reason = starts ? "" : reason,
        .starts_now = starts && starts_now(schedule, trace_job(tried->trace, tasks.first)->id, run),
        .tasks = tasks.count,
        .last_start = run->start,
        .cpus_from = keep_text(tryout, starts ? tell_cpus_origin(schedule, tasks.first, run) : NULL),
        .memory_from = keep_text(tryout, starts ? tell_memory_origin(schedule, tasks.first, run) : NULL),
        .limit_from = keep_text(tryout, starts ? tell_limit_origin(schedule, tasks.first, run) : NULL),
        .notes = warnings_get(tried->notes),
    };
    for (guint i = 1; i < tasks.count && tried->answer.last_start != GPUSIM_NO_TIME; i++) {
        gint64 start = find_first_run(schedule, tasks.first + i)->start;
        tried->answer.last_start = start != GPUSIM_NO_TIME ? MAX(start, tried->answer.last_start) : start;
    }
}

/* Without a date the replay begins in 1970, long before the reservations of a real cluster. */
static gboolean check_date(GpusimSchedule *schedule, guint job, GError **error)
{
    const GArray *reservations = schedule->cluster->reservations;
    gboolean lie_far_ahead = FALSE;
    for (guint i = 0; i < reservations->len && !schedule->trace->has_dates; i++)
        lie_far_ahead |= g_array_index(reservations, Reservation, i).start > FAR_AHEAD_S;
    if (lie_far_ahead && find_first_run(schedule, job)->start > FAR_AHEAD_S)
        return fail(error, "the job waits for its reservation, and no date is known; give the time of "
                           "submission with --from");
    if (lie_far_ahead)
        warn_as(schedule->warnings, GPUSIM_KIND_DOUBTFUL_INPUT,
                "No date is known, so the reservations are in nobody's way; --from gives the time of "
                "submission.");
    return TRUE;
}

static gboolean replay_for(GpusimTryout *tryout, Prober *prober, guint index, GError **error)
{
    Tried *tried = &tryout->jobs[index];
    Tasks tasks = {0};
    tried->trace = extend_with_tried(prober, index, prober->trace->tried_lines->pdata[index], &tasks);
    GpusimSimulateOptions options = prober->options;
    options.explain = trace_job(tried->trace, tasks.first)->id;
    tried->schedule = gpusim_simulate(prober->cluster, tried->trace, prober->policy, &options, error);
    if (tried->schedule == NULL || !check_date(tried->schedule, tasks.first, error))
        return FALSE;
    prober->job_count = tried->trace->jobs->len;
    describe(tryout, tried, tasks);
    tried->alternatives =
        find_alternatives(prober, index, find_first_run(tried->schedule, tasks.first), tryout->texts, error);
    return tried->alternatives != NULL;
}

/* Slurm takes all the components of a job, or none. */
static void reject_other_components(GpusimTryout *tryout, const Prober *prober, guint rejected)
{
    const char *id = g_array_index(prober->trace->tried, Job, rejected).id;
    for (guint i = 0; i < tryout->count && strchr(id, '+') != NULL; i++) {
        if (prober->is_rejected[i] ||
            strncmp(g_array_index(prober->trace->tried, Job, i).id, id, strcspn(id, "+") + 1) != 0)
            continue;
        refusal_clear(&tryout->jobs[i].refusal);
        tryout->jobs[i].refusal = (Refusal){g_strdup_printf("its component %s is rejected", id), TRUE, NULL};
        prober->is_rejected[i] = TRUE;
    }
}

static gboolean judge_all(GpusimTryout *tryout, const Prober *prober, GError **error)
{
    for (guint i = 0; i < tryout->count; i++) {
        Probe probe;
        if (!probe_job(prober, i, prober->trace->tried_lines->pdata[i], 0, &probe, error))
            return FALSE;
        tryout->jobs[i].refusal = probe.refusal;
        prober->is_rejected[i] = probe.refusal.is_rejected;
    }
    for (guint i = 0; i < tryout->count; i++)
        if (prober->is_rejected[i])
            reject_other_components(tryout, prober, i);
    return TRUE;
}

GpusimTryout *gpusim_try_jobs(const GpusimCluster *cluster, const GpusimTrace *trace,
                              const GpusimPolicy *policy, const GpusimSimulateOptions *options,
                              GError **error)
{
    guint count = trace->tried->len;
    g_autoptr(GpusimTryout) tryout = g_new(GpusimTryout, 1);
    *tryout = (GpusimTryout){g_new0(Tried, count + 1), count, g_string_chunk_new(1024)};
    GpusimSimulateOptions given = {.size = sizeof given};
    sized_copy(&given, options);
    g_autofree gboolean *is_rejected = g_new0(gboolean, count + 1);
    Prober prober = {cluster,
                     trace,
                     policy,
                     {sizeof given, .seed = given.seed, .is_cancelled = given.is_cancelled,
                      .cancel_data = given.cancel_data},
                     .is_rejected = is_rejected};
    if (!judge_all(tryout, &prober, error))
        return NULL;
    for (guint i = 0; i < count; i++)
        if (!replay_for(tryout, &prober, i, error))
            return NULL;
    return g_steal_pointer(&tryout);
}

gboolean gpusim_tryout_get_job(const GpusimTryout *tryout, gsize index, GpusimTriedJob *job)
{
    if (index < tryout->count)
        sized_copy(job, &tryout->jobs[index].answer);
    return index < tryout->count;
}

gboolean gpusim_tryout_get_alternative(const GpusimTryout *tryout, gsize job, gsize index,
                                       GpusimAlternative *alternative)
{
    if (job >= tryout->count || index >= tryout->jobs[job].alternatives->len)
        return FALSE;
    sized_copy(alternative, &g_array_index(tryout->jobs[job].alternatives, GpusimAlternative, index));
    return TRUE;
}
