/* gpusim inspect: what was read and ignored, and how fit it is for a replay. */
#include "console/terminal.h"
#include "report/describe.h"
#include "report/json.h"
#include "scenarios/inputs.h"

/* The figures by name, and the doubts in order. */
typedef struct {
    json_t *figures;
    GPtrArray *doubts;
} Fitness;

static void note_finding(const char *name, double value, const char *doubt, gpointer data)
{
    Fitness *fitness = data;
    json_object_set_new(fitness->figures, name, number_json(value));
    if (doubt != NULL)
        g_ptr_array_add(fitness->doubts, g_strdup(doubt));
}

static json_t *trace_json(const GpusimTrace *trace)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    return json_pack(
        "{ss sI sI sI sI so so so so so}", "format", info.format, "jobs", (json_int_t)info.records,
        "jobs_ended", (json_int_t)info.ended, "skipped", (json_int_t)info.skipped, "steps",
        (json_int_t)info.steps, "cpu_seconds", number_json(info.cpu_seconds), "gpu_seconds",
        number_json(info.gpu_seconds), "first_submit",
        info.first_submit != GPUSIM_NO_TIME ? json_integer(info.first_submit) : json_null(), "last_submit",
        info.last_submit != GPUSIM_NO_TIME ? json_integer(info.last_submit) : json_null(), "ignored_columns",
        strings_json(gpusim_trace_get_ignored_columns(trace), G_MAXSIZE));
}

static void describe_records(Page *page, const GpusimTrace *trace)
{
    GpusimTraceInfo info = {.size = sizeof info};
    gpusim_trace_get_info(trace, &info);
    page_fact(page, "Records", "%s ran to an end, %s did not, %s skipped",
              page_count(page, (double)info.ended), page_count(page, (double)info.unended),
              page_count(page, (double)info.skipped));
    if (info.steps > 0)
        page_fact(page, "Steps", "%s rows folded into their jobs", page_count(page, (double)info.steps));
    page_fact(page, "Work", "%s CPU-hours, %s GPU-hours", page_amount(page, info.cpu_seconds / 3600),
              page_amount(page, info.gpu_seconds / 3600));
    g_autofree char *ignored = g_strjoinv(", ", (char **)gpusim_trace_get_ignored_columns(trace));
    if (*ignored != '\0')
        page_fact(page, "Ignored", "the columns %s", ignored);
}

static void print_page(const Inputs *inputs, const GPtrArray *doubts, Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    if (inputs->trace != NULL) {
        describe_trace(page, inputs->trace);
        describe_records(page, inputs->trace);
    }
    describe_cluster(page, inputs->cluster, G_MAXUINT);
    if (inputs->trace != NULL && doubts->len == 0)
        page_fact(page, "Fitness", "nothing found that would spoil a replay");
    page_list(page, "Fitness for a replay", (const char *const *)doubts->pdata, doubts->len);
    if (format == FORMAT_MARKDOWN)
        page_list(page, "Warnings", (const char *const *)inputs->warnings->pdata, inputs->warnings->len);
    page_print(page);
}

static gboolean inspect(const Options *options, GError **error)
{
    g_auto(Inputs) inputs = {0};
    if (options->traces == NULL && options->clusters == NULL && options->changes == NULL)
        return usage_error(error, "nothing to inspect; give --trace FILE, --cluster PATH or both");
    if (!inputs_load(&inputs, options, error))
        return FALSE;
    say_warnings(inputs.warnings);
    json_auto_t *figures = json_object();
    g_autoptr(GPtrArray) doubts = g_ptr_array_new_with_free_func(g_free);
    if (inputs.trace != NULL)
        gpusim_assess_fitness(inputs.cluster, inputs.trace, note_finding, &(Fitness){figures, doubts});
    if (options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN) {
        print_page(&inputs, doubts, options->format);
        return TRUE;
    }

    json_object_set_new(figures, "doubts", strings_json((const char *const *)doubts->pdata, doubts->len));
    json_auto_t *document = json_pack(
        "{si so so sO so}", "schema", SCHEMA, "trace",
        inputs.trace != NULL ? trace_json(inputs.trace) : json_null(), "cluster",
        cluster_json(inputs.cluster, TRUE), "fitness", inputs.trace != NULL ? figures : json_null(),
        "warnings", strings_json((const char *const *)inputs.warnings->pdata, inputs.warnings->len));
    json_auto_t *rows = json_pack("[O]", document);
    if (options->format == FORMAT_JSON)
        print_json(document);
    else
        print_json_as_csv(rows);
    return TRUE;
}

const Command inspect_command = {
    .name = "inspect",
    .summary = "Show what was read and ignored, and how fit a trace is for a replay.",
    .examples = "Examples:\n"
                "  gpusim inspect --trace jobs.sacct\n"
                "  gpusim inspect --cluster /etc/slurm/slurm.conf --format json\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_FORMAT,
    .run = inspect,
};
