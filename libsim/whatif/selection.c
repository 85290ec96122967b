#include "whatif/selection.h"

#include "base/duration.h"
#include "base/quantity.h"
#include "base/words.h"
#include "whatif/change.h"
#include "whatif/subject.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const char *id_of(const Subject *subject)
{
    return subject->job.id;
}

static const char *name_of(const Subject *subject)
{
    return trace_text(subject->trace, subject->job.name);
}

static const char *class_of(const Subject *subject)
{
    return trace_text(subject->trace, subject->request.job_class);
}

static const char *user_of(const Subject *subject)
{
    return trace_text(subject->trace, subject->job.user);
}

static const char *account_of(const Subject *subject)
{
    return trace_text(subject->trace, subject->job.account);
}

static const char *qos_of(const Subject *subject)
{
    return subject->job.qos != 0 ? trace_text(subject->trace, subject->job.qos) : "normal";
}

/* The type that it asks for, or else the one that it got. */
static const char *gpu_type_of(const Subject *subject)
{
    Name asked = subject->request.gpus[0].type;
    return trace_text(subject->trace, asked != 0 ? asked : subject->request.held.gpus[0].type);
}

static double gpus_of(const Subject *subject)
{
    Totals held = request_held(&subject->request);
    return (double)count_gpus(held.gpus);
}

static double cpus_of(const Subject *subject)
{
    return request_held(&subject->request).cpus;
}

static double nodes_of(const Subject *subject)
{
    gint32 nodes = request_held(&subject->request).nodes;
    return MAX(1, nodes);
}

static double known(double figure)
{
    return figure > 0 ? figure : NAN;
}

static double mem_of(const Subject *subject)
{
    return known((double)request_held(&subject->request).mem_mb);
}

static double limit_of(const Subject *subject)
{
    return (double)subject_limit_s(subject);
}

static double run_time_of(const Subject *subject)
{
    return job_ended(&subject->job) ? (double)subject->job.run_s : NAN;
}

static double gpu_mem_of(const Subject *subject)
{
    return known(subject->job.gpu_mem_mb);
}

static double gpu_use_of(const Subject *subject)
{
    return known(subject->job.gpu_use);
}

static double gpu_fraction_of(const Subject *subject)
{
    return known(subject->request.gpu_milli / 1000.0);
}

static gboolean read_count(const char *text, double *number)
{
    gint64 count = 0;
    gboolean ok = parse_count(text, &count);
    *number = (double)count;
    return ok;
}

static gboolean read_size(const char *text, double *number)
{
    gint64 mb = 0;
    gboolean ok = parse_size(text, &mb);
    *number = (double)mb;
    return ok;
}

static gboolean read_time(const char *text, double *number)
{
    gint64 seconds = 0;
    gboolean ok = parse_duration(text, MINUTE_S, &seconds) || parse_slurm_limit(text, &seconds);
    *number = (double)seconds;
    return ok;
}

static gboolean read_fraction(const char *text, double *number)
{
    return parse_factor(text, 0, 1, number);
}

/* A test is of a name or of a figure. A figure that the trace lacks is NAN, and passes no test. */
typedef struct {
    const char *name, *aliases;
    const char *(*text_of)(const Subject *subject);
    double (*figure_of)(const Subject *subject);
    gboolean (*read)(const char *text, double *number);
    const char *expected;
} TestKind;

#define A_COUNT read_count, "a whole number"
#define A_SIZE read_size, "a size such as 10G"
#define A_TIME read_time, "a time such as 30:00, 2h or 1-0"

static const TestKind kinds[] = {
    {"Partition", "Partitions|PartitionName", .text_of = subject_partitions},
    {"User", "Users", .text_of = user_of},
    {"Account", "Accounts", .text_of = account_of},
    {"QOS", "", .text_of = qos_of},
    {"Name", "JobName", .text_of = name_of},
    {"Class", "JobClass|JobType", .text_of = class_of},
    {"JobId", "Id", .text_of = id_of},
    {"GPUType", "", .text_of = gpu_type_of},
    {"GPUs", "GPUCount", NULL, gpus_of, A_COUNT},
    {"CPUs", "", NULL, cpus_of, A_COUNT},
    {"Nodes", "", NULL, nodes_of, A_COUNT},
    {"Mem", "", NULL, mem_of, A_SIZE},
    {"TimeLimit", "Time", NULL, limit_of, A_TIME},
    {"RunTime", "Elapsed", NULL, run_time_of, A_TIME},
    {"GPUMem", "", NULL, gpu_mem_of, A_SIZE},
    {"GPUUtil", "GPUUse", NULL, gpu_use_of, parse_use, "a percentage such as 40%"},
    {"GPUFraction", "", NULL, gpu_fraction_of, read_fraction, "a share such as 0.5"},
};

typedef struct {
    const TestKind *kind;
    char *text;
    Operator relation;
    double number;
    char **patterns; /* in lower case */
} Test;

static void test_clear(gpointer data)
{
    Test *test = data;
    g_free(test->text);
    g_strfreev(test->patterns);
}

GArray *tests_new(void)
{
    GArray *tests = g_array_new(FALSE, FALSE, sizeof(Test));
    g_array_set_clear_func(tests, test_clear);
    return tests;
}

const char *test_name(guint index)
{
    return index < G_N_ELEMENTS(kinds) ? kinds[index].name : NULL;
}

static const TestKind *kind_of(const Term *term)
{
    for (const TestKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        if (term_has_key(term, kind->name) || term_has_key(term, kind->aliases))
            return kind;
    return NULL;
}

gboolean is_test(const Term *term)
{
    return kind_of(term) != NULL;
}

gboolean tests_add(GArray *tests, const Term *term, GError **error)
{
    Test test = {.kind = kind_of(term), .relation = term->relation};
    if (test.kind->text_of == NULL && !test.kind->read(term->value, &test.number))
        return term_refuse(term, test.kind->expected, error);
    if (test.kind->text_of != NULL && term->relation > IS_NOT)
        return fail(error, "%.60s: %s is a name, so it takes = or !=", term->text, test.kind->name);
    g_autofree char *lower = g_ascii_strdown(term->value, -1);
    test.patterns = g_strsplit(lower, ",", -1);
    test.text = g_strdup(term->text);
    g_array_append_val(tests, test);
    return TRUE;
}

static gboolean compares(const Test *test, double figure)
{
    const gboolean holds[] = {
        [IS] = figure == test->number,
        [IS_NOT] = figure != test->number,
        [BELOW] = figure<test->number, [AT_MOST] = figure <= test->number, [ABOVE] = figure> test->number,
        [AT_LEAST] = figure >= test->number,
    };
    return !isnan(figure) && holds[test->relation];
}

/* The text may be a list, as a job's partitions are. */
static gboolean matches(const Test *test, const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    for (char **pattern = test->patterns; *pattern != NULL; pattern++)
        if (word_index(lower, ',', *pattern) >= 0 ||
            (g_utf8_validate(*pattern, -1, NULL) && g_pattern_match_simple(*pattern, lower)))
            return TRUE;
    return FALSE;
}

/* `seen` holds the answer for each text so far. */
static gboolean passes(const Test *test, const Subject *subject, GHashTable *seen)
{
    if (test->kind->text_of == NULL)
        return compares(test, test->kind->figure_of(subject));
    gpointer text = (gpointer)test->kind->text_of(subject);
    gpointer answer = NULL;
    if (!g_hash_table_lookup_extended(seen, text, NULL, &answer))
        g_hash_table_insert(seen, text,
                            answer = GINT_TO_POINTER(matches(test, text) == (test->relation == IS)));
    return GPOINTER_TO_INT(answer);
}

/* Why no job at all passes a test, or NULL if one does. The caller frees it. */
static char *explain_failure(GpusimSchedule *schedule, const Test *test)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Suggestion suggestion = {.typed = test->patterns[0]};
    gboolean is_given = FALSE;
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, schedule->variant, i);
        guint known_before = g_hash_table_size(seen);
        if (passes(test, &subject, seen))
            return NULL;
        if (g_hash_table_size(seen) > known_before && *test->kind->text_of(&subject) != '\0') {
            suggestion_consider(&suggestion, test->kind->text_of(&subject));
            is_given = TRUE;
        }
        is_given |= test->kind->figure_of != NULL && !isnan(test->kind->figure_of(&subject));
    }
    if (!is_given)
        return g_strdup_printf("the trace gives no job's %s.", test->kind->name);
    g_autofree char *hint = suggestion_or(&suggestion, ".");
    return g_strdup_printf("none has %.60s%s", test->text, hint);
}

/* A job may name a partition that the cluster has lost, and a rule may send it elsewhere. */
static gboolean check_partitions(const GpusimSchedule *schedule, const Test *test, GError **error)
{
    for (char **name = test->patterns; *name != NULL; name++) {
        gboolean exists =
            strpbrk(*name, "*?") != NULL || cluster_find_partition(schedule->cluster, *name) >= 0;
        Suggestion suggestion = {.typed = *name};
        for (guint i = 0; i < schedule->trace->requests->len && !exists; i++) {
            const Request *request = g_ptr_array_index(schedule->trace->requests, i);
            exists = word_index(trace_text(schedule->trace, request->partitions), ',', *name) >= 0;
            suggestion_consider(&suggestion, trace_text(schedule->trace, request->partitions));
        }
        for (guint i = 0; i < schedule->cluster->partition_count; i++)
            suggestion_consider(&suggestion, schedule->cluster->partitions[i].name);
        g_autofree char *hint = suggestion_or(&suggestion, "; gpusim inspect lists them");
        if (!exists)
            return fail(error, "there is no partition %.60s%s", *name, hint);
    }
    return TRUE;
}

static void apply_test(GpusimSchedule *schedule, const WhatIf *what_if, const Test *test, GArray *jobs)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint32 *indices = (guint32 *)jobs->data;
    guint kept = 0;
    for (guint i = 0; i < jobs->len; i++) {
        Subject subject = subject_of(schedule->cluster, schedule->variant, indices[i]);
        if (passes(test, &subject, seen))
            indices[kept++] = indices[i];
    }
    if (kept == 0 && jobs->len > 0 && !changes_state_speeds(what_if->changes)) {
        g_autofree char *cause = explain_failure(schedule, test);
        if (cause == NULL)
            cause = g_strdup_printf("none that passes the tests before it has %.60s.", test->text);
        warn_about(schedule->warnings, GPUSIM_KIND_NO_EFFECT, what_if->text, "'%.120s' selects no job: %s",
                   what_if->text, cause);
    }
    g_array_set_size(jobs, kept);
}

GArray *select_jobs(GpusimSchedule *schedule, const WhatIf *what_if, GError **error)
{
    g_autoptr(GArray) jobs = g_array_sized_new(FALSE, FALSE, sizeof(guint32), schedule->trace->jobs->len);
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++)
        g_array_append_val(jobs, i);
    for (guint i = 0; i < what_if->tests->len; i++) {
        const Test *test = &g_array_index(what_if->tests, Test, i);
        if (test->kind->text_of == subject_partitions && !check_partitions(schedule, test, error))
            return NULL;
        apply_test(schedule, what_if, test, jobs);
    }
    return g_steal_pointer(&jobs);
}

double job_lot(const Job *job, guint64 seed)
{
    guint64 hash = seed;
    for (const char *at = job->id;; at++) {
        hash = (hash + (guchar)*at + 1) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);
        hash = (hash ^ hash >> 31) * G_GUINT64_CONSTANT(0xBF58476D1CE4E5B9);
        if (*at == '\0')
            return ldexp((double)(hash >> 11), -53);
    }
}

void keep_share(GpusimSchedule *schedule, const WhatIf *what_if, guint32 seed, GArray *jobs)
{
    guint32 *indices = (guint32 *)jobs->data;
    guint wanted = (guint)round(what_if->share * jobs->len);
    if (wanted == jobs->len)
        return;
    guint64 both_seeds = (guint64)what_if->seed << 32 | seed;
    g_autofree double *lots = g_new(double, jobs->len);
    for (guint i = 0; i < jobs->len; i++)
        lots[i] = job_lot(trace_job(schedule->trace, indices[i]), both_seeds);
    double first_out = gsl_stats_select(lots, 1, jobs->len, wanted);
    guint kept = 0;
    for (guint i = 0; i < jobs->len; i++)
        if (job_lot(trace_job(schedule->trace, indices[i]), both_seeds) < first_out)
            indices[kept++] = indices[i];
    if (kept == 0)
        warn_about(schedule->warnings, GPUSIM_KIND_NO_EFFECT, what_if->text,
                   "'%.120s' selects no job: its share of %u rounds to none.", what_if->text, jobs->len);
    g_array_set_size(jobs, kept);
}
