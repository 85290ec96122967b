#include "report/jobs.h"

#include "console/anonymize.h"
#include "report/csv.h"

enum {
    FLUSH_AT = 1 << 16
};

static const char header[] =
    "job_id,name,user,account,partition,qos,state,reason,submit,eligible,start,end,wait,time_limit,"
    "nodes,cpus,mem_mb,gpus,node_list,gpu_index,recorded_start\n";

/* printf() would take most of the time of a large file. GPUSIM_NO_TIME leaves the cell empty. */
static void append_number(GString *out, gint64 number)
{
    char digits[24];
    char *first = digits + sizeof digits;
    if (number == GPUSIM_NO_TIME)
        return;
    for (gint64 rest = ABS(number); rest > 0 || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0)
        *--first = '-';
    g_string_append_len(out, first, digits + sizeof digits - first);
}

static void append_hosts(GString *out, const char *hosts)
{
    g_autofree char *shown = anonymize_aliases() != NULL ? anonymized(hosts) : NULL;
    csv_append_text(out, shown != NULL ? shown : hosts);
}

static void append_row(GString *out, const GpusimSchedule *schedule, gsize index, GString *scratch)
{
    GpusimRun run = {.size = sizeof run};
    gpusim_schedule_get_run(schedule, index, &run);
    gint64 wait = run.start != GPUSIM_NO_TIME ? MAX(0, run.start - run.eligible) : GPUSIM_NO_TIME;
    gint64 limit = run.limit_s < GPUSIM_UNLIMITED ? run.limit_s : GPUSIM_NO_TIME;
    g_autofree char *reason = *run.reason != '\0' ? anonymized(run.reason) : NULL;
    const char *texts[] = {run.job_id,    run.name, run.user,  run.account,
                           run.partition, run.qos,  run.state, reason != NULL ? reason : ""};
    const gint64 numbers[] = {run.submit, run.eligible, run.start, run.end,    wait,
                              limit,      run.nodes,    run.cpus,  run.mem_mb, run.gpus};

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        csv_append_text(out, texts[i]);
        g_string_append_c(out, ',');
    }
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        append_number(out, numbers[i]);
        g_string_append_c(out, ',');
    }
    gpusim_schedule_append_node_list(schedule, index, g_string_truncate(scratch, 0));
    append_hosts(out, scratch->str);
    gpusim_schedule_append_gpu_index(schedule, index, g_string_truncate(scratch, 0));
    append_hosts(g_string_append_c(out, ','), scratch->str);
    append_number(g_string_append_c(out, ','), run.recorded_start);
    g_string_append_c(out, '\n');
}

void write_jobs(Output *output, const GpusimSchedule *schedule)
{
    g_autoptr(GString) out = g_string_new(header);
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (gsize i = 0; i < gpusim_schedule_count_runs(schedule); i++) {
        append_row(out, schedule, i, scratch);
        if (out->len >= FLUSH_AT) {
            output_write(output, out->str, out->len);
            g_string_truncate(out, 0);
        }
    }
    output_write(output, out->str, out->len);
}
