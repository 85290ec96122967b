/* gpusim inspect: what was read, and what was ignored. */
#include "inputs.h"
#include "report/describe.h"
#include "report/json.h"
#include "terminal.h"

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
              page_count(page, (double)info.ended),
              page_count(page, (double)(info.records - info.ended - info.skipped)),
              page_count(page, (double)info.skipped));
    if (info.steps > 0)
        page_fact(page, "Steps", "%s rows folded into their jobs", page_count(page, (double)info.steps));
    page_fact(page, "Work", "%s CPU-hours, %s GPU-hours", page_amount(page, info.cpu_seconds / 3600),
              page_amount(page, info.gpu_seconds / 3600));
    g_autofree char *ignored = g_strjoinv(", ", (char **)gpusim_trace_get_ignored_columns(trace));
    if (*ignored != '\0')
        page_fact(page, "Ignored", "the columns %s", ignored);
}

static void print_page(const Inputs *inputs, Format format)
{
    g_autoptr(Page) page = page_new(format == FORMAT_MARKDOWN);
    if (inputs->trace != NULL) {
        describe_trace(page, inputs->trace);
        describe_records(page, inputs->trace);
    }
    describe_cluster(page, inputs->cluster, G_MAXUINT);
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
    if (options->format == FORMAT_TABLE || options->format == FORMAT_MARKDOWN) {
        print_page(&inputs, options->format);
        return TRUE;
    }

    json_auto_t *document =
        json_pack("{si so so so}", "schema", SCHEMA, "trace",
                  inputs.trace != NULL ? trace_json(inputs.trace) : json_null(), "cluster",
                  cluster_json(inputs.cluster, TRUE), "warnings",
                  strings_json((const char *const *)inputs.warnings->pdata, inputs.warnings->len));
    json_auto_t *rows = json_pack("[O]", document);
    if (options->format == FORMAT_JSON)
        print_json(document);
    else
        print_json_as_csv(rows);
    return TRUE;
}

const Command inspect_command = {
    .name = "inspect",
    .summary = "Show what was read from a trace or a cluster, and what was ignored.",
    .examples = "Examples:\n"
                "  gpusim inspect --trace jobs.sacct\n"
                "  gpusim inspect --cluster /etc/slurm/slurm.conf --format json\n",
    .takes = TAKES_TRACE | TAKES_CLUSTER | TAKES_FORMAT,
    .run = inspect,
};
