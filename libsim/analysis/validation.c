#include "analysis/validation.h"

#include "analysis/groups.h"
#include "analysis/summary.h"
#include "base/duration.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_JOBS = 30,
    /* A shorter wait may be the scheduler's own delay, and shows nothing of the queue. */
    QUEUED_S = 30,
    FEWEST_QUEUED = 10,
};

static const gint64 margins_s[] = {5, 30, 300, HOUR_S};

struct GpusimValidation {
    char *name;
    double compared, missed, queued;
    Distribution recorded, simulated, gap;
    double within[G_N_ELEMENTS(margins_s)];
};

#define AT(member) offsetof(GpusimValidation, member)

static const struct {
    const char *name;
    gsize offset;
} metrics[] = {
    {"jobs.compared", AT(compared)},
    {"jobs.missed", AT(missed)},
    {"jobs.queued", AT(queued)},
    {"recorded.mean", AT(recorded.mean)},
    {"recorded.p50", AT(recorded.p50)},
    {"recorded.p90", AT(recorded.p90)},
    {"recorded.p99", AT(recorded.p99)},
    {"recorded.max", AT(recorded.max)},
    {"simulated.mean", AT(simulated.mean)},
    {"simulated.p50", AT(simulated.p50)},
    {"simulated.p90", AT(simulated.p90)},
    {"simulated.p99", AT(simulated.p99)},
    {"simulated.max", AT(simulated.max)},
    {"gap.mean", AT(gap.mean)},
    {"gap.p50", AT(gap.p50)},
    {"gap.p90", AT(gap.p90)},
    {"gap.p99", AT(gap.p99)},
    {"gap.max", AT(gap.max)},
    {"within.5s", AT(within[0])},
    {"within.30s", AT(within[1])},
    {"within.5m", AT(within[2])},
    {"within.1h", AT(within[3])},
};

/* Each tolerance is a share of the recorded figure, or a number of seconds if that is more. */
typedef struct {
    const char *word, *meaning;
    double mean, mean_s, p90, p90_s;
    double missed; /* the share of the jobs that really ran */
} Grade;

static const Grade grades[] = {
    {"close", "The replay is close to the real cluster.", 0.1, 5, 0.2, 30, 0.01},
    {"rough", "The replay is roughly right: trust large differences between scenarios, and not small ones.",
     0.3, 30, 0.5, 60, 0.05},
    {"poor", "The replay does not match the real cluster: do not rely on its waits yet.", 0, 0, 0, 0, 0},
};

static gboolean is_near(double simulated, double recorded, double share, double seconds)
{
    return fabs(simulated - recorded) <= MAX(share * recorded, seconds);
}

static const Grade *grade_of(const GpusimValidation *of)
{
    const Grade *grade = grades;
    for (; grade + 1 < grades + G_N_ELEMENTS(grades); grade++)
        if (is_near(of->simulated.mean, of->recorded.mean, grade->mean, grade->mean_s) &&
            is_near(of->simulated.p90, of->recorded.p90, grade->p90, grade->p90_s) &&
            of->missed <= grade->missed * (of->compared + of->missed))
            break;
    return grade;
}

gboolean validation_is_close(const GpusimValidation *validation)
{
    return grade_of(validation) == grades;
}

static gboolean has_too_few_jobs(const GpusimValidation *validation)
{
    return validation->compared + validation->missed < FEWEST_JOBS;
}

static gboolean has_no_queue(const GpusimValidation *validation)
{
    return validation->queued < FEWEST_QUEUED && validation_is_close(validation);
}

const char *gpusim_validation_get_verdict(const GpusimValidation *validation)
{
    return has_too_few_jobs(validation) || has_no_queue(validation) ? "unclear" : grade_of(validation)->word;
}

gboolean validation_is_poor(const GpusimValidation *validation)
{
    return validation != NULL && strcmp(gpusim_validation_get_verdict(validation), "poor") == 0;
}

char *gpusim_validation_describe(const GpusimValidation *validation)
{
    const Grade *grade = grade_of(validation);
    GString *text = g_string_new(NULL);
    if (validation->compared + validation->missed == 0)
        g_string_append(text, "No job has both a recorded start and an end, so there is nothing to compare.");
    else if (has_too_few_jobs(validation))
        g_string_append_printf(text, "A verdict needs %d jobs. On the %.0f here, the match is %s.",
                               FEWEST_JOBS, validation->compared + validation->missed, grade->word);
    else if (has_no_queue(validation))
        g_string_append_printf(text,
                               "The waits agree, but fewer than %d jobs waited over %d s, so the queue was "
                               "hardly tested.",
                               FEWEST_QUEUED, QUEUED_S);
    else
        g_string_append(text, grade->meaning);

    const Grade *bar = grade == grades ? grade : grade - 1;
    g_string_append_printf(
        text,
        "\n\"%s\" takes a mean wait within %.0f%% or %.0f s, a p90 within %.0f%% or %.0f s, "
        "and %.0f%% of the jobs that ran replayed.",
        bar->word, 100 * bar->mean, bar->mean_s, 100 * bar->p90, bar->p90_s, 100 * (1 - bar->missed));
    return g_string_free(text, FALSE);
}

/* How far the mean wait is off, as a ratio that treats too long and too short alike. */
static double misfit_of(const GpusimValidation *of)
{
    return fabs(log((of->simulated.mean + QUEUED_S) / (of->recorded.mean + QUEUED_S)));
}

gboolean validation_is_closer(const GpusimValidation *validation, const GpusimValidation *other)
{
    return grade_of(validation) != grade_of(other)
               ? grade_of(validation) < grade_of(other)
               : !(misfit_of(validation) >= misfit_of(other)) && validation->compared > 0;
}

/* Compares the runs with these indices, or with NULL the first `count`. */
static GpusimValidation *compare_runs(const GpusimSchedule *schedule, const guint32 *indices, gsize count,
                                      const char *name)
{
    const GpusimTrace *trace = schedule->trace;
    GpusimValidation *validation = g_new0(GpusimValidation, 1);
    g_autofree double *recorded = g_new(double, 3 * count + 1);
    double *simulated = recorded + count;
    double *gaps = simulated + count;
    gsize compared = 0;
    for (gsize i = 0; i < count; i++) {
        const Run *run = &schedule->runs[indices != NULL ? indices[i] : i];
        const Job *job = trace_job(trace, indices != NULL ? indices[i] : i);
        validation->missed += job_ended(job) && job->submit >= trace->window_start &&
                              (run->state == RUN_REJECTED || run->state == RUN_NEVER_STARTED);
        if (!run_is_compared(trace, run, job))
            continue;
        gint64 gap = ABS(run->start - job->start);
        recorded[compared] = (double)MAX(0, job->start - job->eligible);
        simulated[compared] = (double)MAX(0, run->start - run->eligible);
        validation->queued += recorded[compared] > QUEUED_S;
        gaps[compared++] = (double)gap;
        for (gsize margin = 0; margin < G_N_ELEMENTS(margins_s); margin++)
            validation->within[margin] += gap <= margins_s[margin];
    }
    validation->name = g_strdup(name);
    validation->compared = (double)compared;
    validation->recorded = distribution_of(recorded, compared);
    validation->simulated = distribution_of(simulated, compared);
    validation->gap = distribution_of(gaps, compared);
    for (gsize margin = 0; margin < G_N_ELEMENTS(margins_s); margin++)
        validation->within[margin] = compared > 0 ? validation->within[margin] / (double)compared : NAN;
    return validation;
}

GpusimValidation *gpusim_validate(const GpusimSchedule *schedule, GError **error)
{
    const GpusimTrace *trace = schedule->trace;
    for (guint i = 0; i < trace->jobs->len; i++)
        if (trace_job(trace, i)->start != GPUSIM_NO_TIME)
            return compare_runs(schedule, NULL, trace->jobs->len, "");
    set_input_error(
        error,
        "the trace has no recorded starts to compare with; make one with: "
        "sacct -a -X -D -P -S now-30days -o JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,"
        "Elapsed,Timelimit,State,ReqTRES,AllocTRES,NodeList,Constraints,SubmitLine");
    return NULL;
}

GPtrArray *gpusim_validate_by(const GpusimSchedule *schedule, const char *key, GError **error)
{
    g_autoptr(GArray) groups = group_runs(schedule, key, error);
    if (groups == NULL)
        return NULL;
    GPtrArray *validations = g_ptr_array_new_with_free_func((GDestroyNotify)gpusim_validation_free);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        g_ptr_array_add(validations, compare_runs(schedule, (const guint32 *)group->runs->data,
                                                  group->runs->len, group->name));
    }
    return validations;
}

void gpusim_validation_free(GpusimValidation *validation)
{
    if (validation != NULL)
        g_free(validation->name);
    g_free(validation);
}

const char *gpusim_validation_get_name(const GpusimValidation *validation)
{
    return validation->name;
}

const char *gpusim_validation_metric_name(guint index)
{
    return index < G_N_ELEMENTS(metrics) ? metrics[index].name : NULL;
}

double gpusim_validation_get(const GpusimValidation *validation, const char *metric)
{
    for (gsize i = 0; i < G_N_ELEMENTS(metrics); i++)
        if (strcmp(metrics[i].name, metric) == 0)
            return G_STRUCT_MEMBER(double, validation, metrics[i].offset);
    return NAN;
}
