#include "traces/records/measured-use.h"

#include "base/duration.h"
#include "base/gpu-speeds.h"
#include "base/quantity.h"

#include <math.h>

/* 0 stands for unknown, so anything above it is at least 1. */
static guint8 whole_percent(double percent)
{
    return percent > 0 ? (guint8)CLAMP(round(percent), 1, 100) : 0;
}

/* From sacct's TotalCPU, as in 12:34.567. Slurm does not count the time of processes that were killed, so the
 * figure of a job that did not complete is too low. */
static double percent_by_cpu_time(const GpusimTrace *trace, const char *text, const Job *job)
{
    g_autofree char *whole = g_strndup(text, strcspn(text, "."));
    gint64 cpu_s = 0;
    if (job->fate != FATE_COMPLETED || job->failed || job->run_s == 0 || !parse_duration(whole, 1, &cpu_s))
        return 0;
    return 100 * (double)cpu_s / (double)job->run_s / MAX(1, request_held(trace_request(trace, job)).cpus);
}

/* Up to 1 the figure may be a fraction, and above 100 a sum over CPUs, so neither is trusted. */
static guint8 read_cpu_use(const GpusimTrace *trace, const Fields *fields, const Job *job)
{
    const char *at = fields->text[FIELD_CPU_USE];
    double percent = 0;
    if (!is_absent(at) && scan_number(&at, &percent))
        return percent > 1 && percent <= 100 ? whole_percent(percent) : 0;
    at = fields->text[FIELD_CPU_TIME];
    return is_absent(at) ? 0 : whole_percent(percent_by_cpu_time(trace, at, job));
}

gboolean read_gpu_speeds(GpusimTrace *trace, const char *text, Job *job)
{
    if (is_absent(text))
        return TRUE;
    job->gpu_speeds = names_intern(trace->names, text);
    trace->has_gpu_speeds = TRUE;
    return parse_gpu_speeds(text, NULL, NULL);
}

gboolean read_measured_use(GpusimTrace *trace, const Fields *fields, Job *job, GError **error)
{
    const char *at = fields->text[FIELD_GPU_USE];
    double percent = 0;
    gint64 mb = 0;
    if (!is_absent(at) && (!scan_number(&at, &percent) || at[strspn(at, " %")] != '\0' || percent > 100))
        return fields_refuse(fields, FIELD_GPU_USE, "a percentage of one GPU, from 0 to 100", error);
    if (!is_absent(fields->text[FIELD_GPU_MEM]) && !parse_size(fields->text[FIELD_GPU_MEM], &mb))
        return fields_refuse(fields, FIELD_GPU_MEM, "a size such as 16G, or a number of MiB", error);
    if (!read_gpu_speeds(trace, fields->text[FIELD_GPU_SPEEDS], job))
        return fields_refuse(fields, FIELD_GPU_SPEEDS, GPU_SPEEDS_FORM, error);
    job->gpu_use = whole_percent(percent);
    job->cpu_use = read_cpu_use(trace, fields, job);
    job->gpu_mem_mb = (guint32)MIN(mb, G_MAXINT32);
    return TRUE;
}

/* The value that follows `key` in a TRES list, or "". */
static const char *value_of(const char *list, const char *key)
{
    const char *found = strstr(list, key);
    return found != NULL ? found + strlen(key) : "";
}

static gint64 count_in(const char *text, gint64 otherwise)
{
    gint64 count = 0;
    return scan_digits(&text, &count) > 0 && count > 0 ? count : otherwise;
}

static double percent_in(const char *list)
{
    return (double)count_in(value_of(list, "gres/gpuutil="), 0);
}

/* Usage without a unit, as under --noconvert, is in bytes. */
static double megabytes_in(const char *list)
{
    const char *value = value_of(list, "gres/gpumem=");
    g_autofree char *size = g_strndup(value, strcspn(value, ","));
    double bytes = 0;
    gint64 mb = 0;
    if (parse_number(size, &bytes))
        return ldexp(bytes, -20);
    return parse_size(size, &mb) ? (double)mb : 0;
}

/* Slurm sums both figures over the GPUs of a task. Without NTasks, each node is taken to run one task. */
static double gpus_per_task(const GpusimTrace *trace, const Fields *step, const Job *job)
{
    Totals held = request_held(trace_request(trace, job));
    const char *tres = step->text[FIELD_ALLOC_TRES];
    gint64 nodes = MAX(1, held.nodes);
    gint64 gpus = count_in(value_of(tres, "gres/gpu="), 0);
    if (gpus > 0)
        nodes = count_in(value_of(tres, "node="), 1);
    else
        gpus = count_gpus(held.gpus);
    return MAX(1, (double)gpus / (double)MAX(nodes, count_in(step->text[FIELD_STEP_TASKS], 1)));
}

void add_step_gpu_use(const GpusimTrace *trace, const Fields *step, Job *job)
{
    const char *mean = step->text[FIELD_USAGE_MEAN];
    const char *peak = step->text[FIELD_USAGE_PEAK];
    if (strstr(mean, "gres/gpu") == NULL && strstr(peak, "gres/gpu") == NULL)
        return;
    double percent = percent_in(mean) > 0 ? percent_in(mean) : percent_in(peak);
    double mb = MAX(megabytes_in(peak), megabytes_in(mean));
    double gpus = gpus_per_task(trace, step, job);
    job->gpu_use = MAX(job->gpu_use, whole_percent(percent / gpus));
    job->gpu_mem_mb = (guint32)CLAMP(ceil(mb / gpus), job->gpu_mem_mb, G_MAXINT32);
}
