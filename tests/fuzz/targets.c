#include "targets.h"

#include "base/constraint.h"
#include "base/duration.h"
#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/timestamp.h"
#include "base/tres.h"
#include "traces/records/submit-line.h"
#include "traces/scripts.h"

#include <gpusim/gpusim.h>

/* Larger inputs are only read, so that the fuzzer's time goes to the parsers. */
enum {
    MOST_JOBS_REPLAYED = 50,
    MOST_NODES_REPLAYED = 50
};

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Under this name, the second file is read along with a slurm.conf. */
static const char first[] = "input", second[] = "gres.conf";
static const char example_cluster[] = SOURCE_ROOT "/tests/fuzz/corpus/slurm-conf/recorded";
static const char example_trace[] = SOURCE_ROOT "/tests/fuzz/corpus/tables/recorded";

typedef struct {
    const char *text; /* of the first file */
    const char *policy;
    GError *error;
} Input;

struct Target {
    const char *name;
    void (*feed)(Input *input);
};

static gboolean succeeded(const Input *input, gconstpointer result)
{
    if ((result == NULL) != (input->error != NULL && *input->error->message != '\0'))
        g_error("an input must give either a result or a message");
    return result != NULL;
}

static void replay(Input *input, const GpusimTrace *trace, const char *const *paths, const char *const *lines)
{
    g_autoptr(GpusimCluster) cluster = gpusim_cluster_load(paths, lines, trace, &input->error);
    if (!succeeded(input, cluster) || input->policy == NULL)
        return;
    GpusimClusterInfo info = {.size = sizeof info};
    gpusim_cluster_get_info(cluster, &info);
    if (info.nodes > MOST_NODES_REPLAYED)
        return;
    g_free(gpusim_cluster_to_yaml(cluster));
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(input->policy, NULL);
    GpusimSimulateOptions options = {sizeof options, .census = TRUE};
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, &options, &input->error);
    if (succeeded(input, schedule))
        gpusim_summary_free(gpusim_summarize(schedule));
}

static void replay_trace(Input *input, const char *path, const char *columns)
{
    GpusimTraceOptions options = {sizeof options, .skip_bad_rows = strlen(input->text) % 2 == 0,
                                  .columns = columns};
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(LIST(path), &options, &input->error);
    if (!succeeded(input, trace) || input->policy == NULL)
        return;
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    FILE *nowhere = fopen("/dev/null", "w");
    gpusim_trace_write_csv(trace, nowhere);
    gpusim_trace_write_swf(trace, NULL, nowhere);
    (void)fclose(nowhere);
    if (info.records <= MOST_JOBS_REPLAYED)
        replay(input, trace, info.records % 2 == 0 ? LIST(example_cluster) : NULL, NULL);
}

static void replay_example(Input *input, const char *const *paths, const char *const *lines)
{
    static GpusimTrace *trace;
    if (trace == NULL && (trace = gpusim_trace_load(LIST(example_trace), NULL, NULL)) == NULL)
        g_error("cannot read %s", example_trace);
    replay(input, trace, paths, lines);
}

static void feed_trace(Input *input)
{
    replay_trace(input, first, NULL);
}

/* A mapping or a list of columns, and then a table. */
static void feed_columns(Input *input)
{
    gboolean is_list = strpbrk(input->text, "\n/") == NULL;
    replay_trace(input, second, is_list ? input->text : first);
}

/* The #SBATCH lines of a collected folder. */
static void feed_scripts(Input *input)
{
    g_autoptr(Scripts) scripts = scripts_read(first, NULL, &input->error);
    for (const char *const *id = LIST("1", "2_3", "4+1"); succeeded(input, scripts) && *id != NULL; id++) {
        g_auto(SubmitLine) line = {0};
        submit_line_parse(&line, scripts_complete(scripts, *id, "sbatch --mem=1G job.sh"), 0);
    }
}

/* A batch script or a command line to try. One that names a path could lead out of the folder. */
static void feed_submission(Input *input)
{
    GpusimTraceOptions options = {sizeof options, .submit = LIST(first)};
    if (g_regex_match_simple("(?<![!\\w])/|\\.\\.", input->text, G_REGEX_RAW, 0))
        return;
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(NULL, &options, &input->error);
    if (!succeeded(input, trace) || input->policy == NULL)
        return;
    g_autoptr(GpusimCluster) cluster = gpusim_cluster_load(LIST(example_cluster), NULL, trace, NULL);
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(input->policy, NULL);
    g_autoptr(GpusimTryout) tryout = gpusim_try_jobs(cluster, trace, policy, NULL, &input->error);
    succeeded(input, tryout);
}

static void feed_cluster(Input *input)
{
    replay_example(input, LIST(first), NULL);
}

static void feed_two_cluster_files(Input *input)
{
    replay_example(input, LIST(first, second), NULL);
}

/* For a listing that adds to a cluster's nodes. */
static void feed_addition(Input *input)
{
    replay_example(input, LIST(example_cluster, first), NULL);
}

static void feed_lines(Input *input)
{
    replay_example(input, LIST(example_cluster), LIST(input->text));
}

static void feed_study(Input *input)
{
    g_autoptr(GpusimStudy) study = gpusim_study_load(first, &input->error);
    GpusimStudyPoint point = {.size = sizeof point};
    if (succeeded(input, study) && gpusim_study_get_point(study, 0, &point))
        replay_example(input, LIST(example_cluster), point.lines);
}

static void feed_baseline(Input *input)
{
    g_autoptr(GpusimBaseline) baseline = gpusim_baseline_load(first, &input->error);
    if (succeeded(input, baseline))
        g_free(gpusim_baseline_to_json(baseline));
}

static void feed_resources(GArray *(*parse)(char *), const char *text)
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GArray) resources = parse(copy);
    (void)resources;
}

static void feed_values(Input *input)
{
    const char *text = input->text;
    gint64 value = 0;
    parse_count(text, &value);
    parse_size(text, &value);
    parse_slurm_limit(text, &value);
    if (parse_duration(text, MINUTE_S, &value))
        g_free(format_slurm_duration(value));
    g_auto(Calendar) calendar = {.order = find_date_order(text, strlen(text))};
    calendar.point_order = find_year_order(text, strlen(text));
    calendar.has_compact_dates = is_compact_date(text);
    parse_timestamp(&calendar, text, &value);
    constraint_matches(text, "a,b");
    feed_resources(tres_parse, text);
    feed_resources(gres_parse, text);
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, text, 1);
    gpusim_requirement_free(gpusim_requirement_parse(text, NULL));
    for (const GpusimPolicyClass *const *kind = gpusim_builtin_policies(); *kind != NULL; kind++)
        gpusim_policy_free(gpusim_policy_new(*kind, text, NULL));

    g_autoptr(GPtrArray) hosts = hostlist_expand(text, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    if (hosts != NULL)
        hostlist_append(list, (const char *const *)hosts->pdata, hosts->len);
}

/* Formats are told by content, so those of a kind differ only in their corpus. */
static const Target targets[] = {
    {"values", feed_values},
    {"tables", feed_trace},
    {"fixed-width", feed_trace},
    {"sacct-json", feed_trace},
    {"swf", feed_trace},
    {"pbs", feed_trace},
    {"scontrol-jobs", feed_trace},
    {"columns", feed_columns},
    {"scripts", feed_scripts},
    {"submit", feed_submission},
    {"slurm-conf", feed_cluster},
    {"cluster-yaml", feed_cluster},
    {"cluster-listings", feed_two_cluster_files},
    {"accounting-listings", feed_addition},
    {"speed-table", feed_addition},
    {"maui", feed_two_cluster_files},
    {"lines", feed_lines},
    {"commands", feed_lines},
    {"study", feed_study},
    {"baseline", feed_baseline},
};

const Target *find_target(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

static void store(const char *path, const char *bytes, gsize size)
{
    FILE *file = fopen(path, "w");
    if (file == NULL || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        g_error("cannot write %s", path);
}

/* The fuzzer must not wander through the machine's files. */
static gboolean may_include_other_folder(const char *bytes, gsize size)
{
    for (gsize i = 0; i + strlen("include") < size; i++)
        if (g_ascii_strncasecmp(bytes + i, "include", strlen("include")) == 0)
            return memchr(bytes, '/', size) != NULL;
    return FALSE;
}

char *target_feed(const Target *target, const char *bytes, gsize size, const char *policy)
{
    if (size == 0 || may_include_other_folder(bytes, size))
        return NULL;
    const char *form_feed = memchr(bytes, '\f', size);
    gsize length = form_feed != NULL ? (gsize)(form_feed - bytes) : size;
    gsize rest = MIN(length + 1, size);
    store(first, bytes, length);
    store(second, bytes + rest, size - rest);

    g_autofree char *text = g_strndup(bytes, length);
    Input input = {text, policy, NULL};
    target->feed(&input);
    g_autoptr(GError) error = input.error;
    return error != NULL ? g_strdup(error->message) : NULL;
}
