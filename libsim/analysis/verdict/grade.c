/* The verdict of a validation: close, rough, poor or unclear. */
#include "analysis/validation.h"

#include <string.h>

enum {
    FEWEST_JOBS = 30,
    FEWEST_QUEUED = 10,
};

/* With so many starts right, the error comes from a few jobs that waited for reasons of their own. */
#define NEARLY_ALL 0.98

typedef enum {
    CLOSE,
    ROUGH,
    POOR
} Grade;

static const struct {
    const char *word, *meaning;
    double error;
    double missed; /* the share of the jobs that really ran */
} grades[] = {
    [CLOSE] = {"close", "The replay is close to the real cluster.", 0.15, 0.01},
    [ROUGH] = {"rough",
               "The replay is roughly right: trust large differences between scenarios, and not small ones.",
               0.3, 0.05},
    [POOR] = {"poor", "The replay does not match the real cluster: do not rely on its waits yet.", 0, 0},
};

static gboolean replays_enough(const GpusimValidation *of, Grade grade)
{
    return of->missed <= grades[grade].missed * (of->compared + of->missed);
}

static gboolean meets(const GpusimValidation *of, Grade grade)
{
    return of->error <= grades[grade].error && replays_enough(of, grade);
}

static gboolean errs_in_a_few_jobs(const GpusimValidation *of)
{
    return !meets(of, ROUGH) && replays_enough(of, CLOSE) && of->within[WITHIN_30_S] >= NEARLY_ALL;
}

static Grade grade_of(const GpusimValidation *of)
{
    return meets(of, CLOSE) ? CLOSE : meets(of, ROUGH) || errs_in_a_few_jobs(of) ? ROUGH : POOR;
}

gboolean validation_is_close(const GpusimValidation *validation)
{
    return grade_of(validation) == CLOSE;
}

gboolean validation_is_closer(const GpusimValidation *validation, const GpusimValidation *other)
{
    return grade_of(validation) != grade_of(other)
               ? grade_of(validation) < grade_of(other)
               : !(validation->error >= other->error) && validation->compared > 0;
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
    return has_too_few_jobs(validation) || has_no_queue(validation) ? "unclear"
                                                                    : grades[grade_of(validation)].word;
}

gboolean validation_is_poor(const GpusimValidation *validation)
{
    return validation != NULL && strcmp(gpusim_validation_get_verdict(validation), "poor") == 0;
}

char *gpusim_validation_describe(const GpusimValidation *validation)
{
    Grade grade = grade_of(validation);
    GString *text = g_string_new(NULL);
    if (validation->compared + validation->missed == 0)
        g_string_append(text, "No job has both a recorded start and an end, so there is nothing to compare.");
    else if (has_too_few_jobs(validation))
        g_string_append_printf(text, "A verdict needs %d jobs. On the %.0f here, the match is %s.",
                               FEWEST_JOBS, validation->compared + validation->missed, grades[grade].word);
    else if (has_no_queue(validation))
        g_string_append_printf(text,
                               "The waits agree, but fewer than %d jobs waited over %d s, so the queue was "
                               "hardly tested.",
                               FEWEST_QUEUED, QUEUED_S);
    else if (errs_in_a_few_jobs(validation))
        g_string_append(text, "Nearly all jobs start when they really did, but the replay is wrong about the "
                              "few that wait: do not rely on its mean wait.");
    else
        g_string_append(text, grades[grade].meaning);

    Grade bar = grade == POOR ? ROUGH : CLOSE;
    g_string_append_printf(text,
                           "\n\"%s\" takes an error over time of at most %.0f%%, and %.0f%% of the jobs that "
                           "ran replayed.",
                           grades[bar].word, 100 * grades[bar].error, 100 * (1 - grades[bar].missed));
    return g_string_free(text, FALSE);
}
