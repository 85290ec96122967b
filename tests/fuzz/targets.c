#include "targets.h"

#include "base/constraint.h"
#include "base/duration.h"
#include "base/hostlist.h"
#include "base/quantity.h"
#include "base/timestamp.h"
#include "base/tres.h"
#include "traces/records/submit-line.h"

#include <gpusim/gpusim.h>

/* Larger inputs are only read, so that the fuzzer's time goes to the parsers. */
enum {
    MOST_JOBS_REPLAYED = 50,
    MOST_NODES_REPLAYED = 50
};

#define ONE(text) ((const char *[]){text, NULL})

static const char *const example_cluster = SOURCE_ROOT "/tests/fuzz/corpus/slurm-conf/recorded";
static const char *const example_trace = SOURCE_ROOT "/tests/fuzz/corpus/sacct/recorded";

static void expect_result_or_message(gconstpointer result, const GError *error)
{
    if ((result == NULL) != (error != NULL && *error->message != '\0'))
        g_error("an input must give either a result or a message");
}

static void replay(const GpusimTrace *trace, const char *const *paths, const char *const *lines)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimCluster) cluster = gpusim_cluster_load(paths, lines, trace, &error);
    expect_result_or_message(cluster, error);
    GpusimClusterInfo info = {.size = sizeof info};
    if (cluster != NULL)
        gpusim_cluster_get_info(cluster, &info);
    if (cluster == NULL || info.nodes > MOST_NODES_REPLAYED)
        return;
    g_free(gpusim_cluster_to_yaml(cluster));
    g_autoptr(GpusimPolicy) policy = gpusim_policy_load(info.from_slurm_conf ? "slurm" : "backfill", NULL);
    g_autoptr(GpusimSchedule) schedule = gpusim_simulate(cluster, trace, policy, NULL, &error);
    expect_result_or_message(schedule, error);
    if (schedule != NULL)
        gpusim_summary_free(gpusim_summarize(schedule));
}

static void replay_trace(const char *path, const GpusimTraceOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GpusimTrace) trace = gpusim_trace_load(ONE(path), options, &error);
    expect_result_or_message(trace, error);
    GpusimTraceInfo info = {.size = sizeof info};
    if (trace != NULL)
        gpusim_trace_get_info(trace, &info);
    if (trace != NULL && info.records <= MOST_JOBS_REPLAYED)
        replay(trace, NULL, NULL);
}

static void replay_example(const char *const *paths, const char *const *lines)
{
    static GpusimTrace *trace;
    if (trace == NULL && (trace = gpusim_trace_load(ONE(example_trace), NULL, NULL)) == NULL)
        g_error("cannot read %s", example_trace);
    replay(trace, paths, lines);
}

static void feed_trace(const char *text, const char *path)
{
    replay_trace(path,
                 &(GpusimTraceOptions){sizeof(GpusimTraceOptions), .skip_bad_rows = strlen(text) % 2 == 0});
}

static void feed_cluster(G_GNUC_UNUSED const char *text, const char *path)
{
    replay_example(ONE(path), NULL);
}

/* For a listing that adds to a cluster's nodes. */
static void feed_addition(G_GNUC_UNUSED const char *text, const char *path)
{
    replay_example((const char *[]){example_cluster, path, NULL}, NULL);
}

static void feed_lines(const char *text, G_GNUC_UNUSED const char *path)
{
    replay_example(ONE(example_cluster), ONE(text));
}

static void feed_resources(GArray *(*parse)(char *), const char *text)
{
    g_autofree char *copy = g_strdup(text);
    g_autoptr(GArray) resources = parse(copy);
    (void)resources;
}

static void feed_values(const char *text, G_GNUC_UNUSED const char *path)
{
    gint64 value = 0;
    parse_count(text, &value);
    parse_size(text, &value);
    parse_slurm_limit(text, &value);
    if (parse_duration(text, MINUTE_S, &value))
        g_free(format_slurm_duration(value));
    g_auto(Calendar) calendar = {.order = find_date_order(text, strlen(text))};
    parse_timestamp(&calendar, text, &value);
    constraint_matches(text, "a,b");
    feed_resources(tres_parse, text);
    feed_resources(gres_parse, text);
    g_auto(SubmitLine) line = {0};
    submit_line_parse(&line, text, 1);
    gpusim_requirement_free(gpusim_requirement_parse(text, NULL));

    g_autoptr(GPtrArray) hosts = hostlist_expand(text, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    if (hosts != NULL)
        hostlist_append(list, (const char *const *)hosts->pdata, hosts->len);
}

/* Formats are told by content, so those of a kind differ only in their corpus. */
static const Target targets[] = {
    {"values", feed_values},
    {"sacct", feed_trace},
    {"slurm-conf", feed_cluster},
    {"cluster-yaml", feed_cluster},
    {"cluster-listings", feed_cluster},
    {"accounting-listings", feed_addition},
    {"lines", feed_lines},
    {"csv", feed_trace},
    {"swf", feed_trace},
};

const Target *find_target(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}
