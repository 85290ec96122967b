#include "traces/memory.h"

#include "base/duration.h"
#include "base/gpu-speeds.h"
#include "base/quantity.h"
#include "base/timestamp.h"
#include "base/words.h"
#include "traces/records/measured-use.h"
#include "traces/records/resources.h"

#include <math.h>

gboolean job_specs_check_size(const GpusimJobSpec *jobs, gsize count, GError **error)
{
    return count == 0 || jobs->size >= offsetof(GpusimJobSpec, sbatch_options) + sizeof(char *) ||
           fail(error, "the first job's `size` is not set to sizeof(GpusimJobSpec)");
}

GpusimJobSpec job_spec_at(const GpusimJobSpec *jobs, gsize index)
{
    GpusimJobSpec job = {0};
    memcpy(&job, (const char *)jobs + index * jobs->size, MIN(jobs->size, sizeof job));
    job.size = sizeof job;
    return job;
}

static const char *or_empty(const char *text)
{
    return text != NULL ? text : "";
}

static gboolean check_ranges(const GpusimJobSpec *spec, GError **error)
{
    const struct {
        const char *name;
        gint64 value, most;
    } numbers[] = {
        {"submit", spec->submit, MAX_TIME},
        {"run_s", spec->run_s, MAX_DURATION_S},
        {"limit_s", spec->limit_s == GPUSIM_UNLIMITED ? 0 : spec->limit_s, MAX_DURATION_S},
        {"nodes", spec->nodes, MAX_COUNT},
        {"cpus", spec->cpus, MAX_COUNT},
        {"gpus", spec->gpus, MAX_COUNT},
        {"mem_mb", spec->mem_mb, MAX_MEM_MB},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (numbers[i].value < 0 || numbers[i].value > numbers[i].most)
            return fail(error, "%s is %" G_GINT64_FORMAT " (expected 0 to %" G_GINT64_FORMAT ")",
                        numbers[i].name, numbers[i].value, numbers[i].most);
    return isfinite(spec->priority) || fail(error, "priority is not a number");
}

/* It goes the way of a row of a file, so that the two mean the same. */
static gboolean read_spec_request(GpusimTrace *trace, const GpusimJobSpec *spec, Request *request,
                                  GError **error)
{
    Fields fields = {0};
    for (Field field = 0; field < FIELD_COUNT; field++)
        fields.text[field] = "";
    const struct {
        Field field;
        const char *name;
        gint64 value;
    } amounts[] = {{FIELD_NODES, "nodes", spec->nodes},
                   {FIELD_CPUS, "cpus", spec->cpus},
                   {FIELD_MEM, "mem", spec->mem_mb},
                   {FIELD_GPUS, "gpus", spec->gpus}};
    char digits[G_N_ELEMENTS(amounts)][24];
    for (gsize i = 0; i < G_N_ELEMENTS(amounts); i++) {
        g_snprintf(digits[i], sizeof digits[i], "%" G_GINT64_FORMAT, amounts[i].value);
        fields.text[amounts[i].field] = amounts[i].value > 0 ? digits[i] : "";
        fields.column[amounts[i].field] = amounts[i].value > 0 ? amounts[i].name : NULL;
    }
    g_autofree char *line =
        spec->sbatch_options != NULL ? g_strconcat("sbatch ", spec->sbatch_options, NULL) : NULL;
    fields.text[FIELD_SUBMIT_LINE] = or_empty(line);
    fields.column[FIELD_SUBMIT_LINE] = "sbatch_options";
    fields.text[FIELD_PARTITION] = or_empty(spec->partition);
    fields.column[FIELD_PARTITION] = "partition";
    fields.text[FIELD_GPU_TYPE] = or_empty(spec->gpu_type);
    fields.column[FIELD_GPU_TYPE] = "gpu_type";
    fields.text[FIELD_CLASS] = or_empty(spec->job_class);
    return read_request(trace, &fields, 0, FALSE, request, &(guint32){0}, error);
}

static gboolean add_job(GpusimTrace *trace, const GpusimJobSpec *spec, GError **error)
{
    g_autofree char *id = *or_empty(spec->job_id) != '\0'
                              ? g_utf8_make_valid(spec->job_id, -1)
                              : g_strdup_printf("%" G_GINT64_FORMAT, trace->jobs->len + trace->skipped + 1);
    Request request;
    if (!check_ranges(spec, error) || !read_spec_request(trace, spec, &request, error)) {
        g_prefix_error(error, "job %.80s: ", id);
        return FALSE;
    }
    Job job = {
        .id = g_string_chunk_insert(trace->ids, id),
        .submit = spec->submit,
        .eligible = spec->submit,
        .start = GPUSIM_NO_TIME,
        .end = GPUSIM_NO_TIME,
        .run_s = spec->run_s,
        .limit_s = spec->limit_s == GPUSIM_UNLIMITED ? LIMIT_OF_PARTITION
                   : spec->limit_s > 0               ? spec->limit_s
                                                     : LIMIT_UNSTATED,
        .priority = spec->priority,
        .request = trace_intern_request(trace, &request),
        .name = names_intern(trace->names, or_empty(spec->name)),
        .user = names_intern(trace->names, or_empty(spec->user)),
        .account = names_intern(trace->names, or_empty(spec->account)),
        .qos = names_intern(trace->names, or_empty(spec->qos)),
    };
    if (!read_gpu_speeds(trace, or_empty(spec->gpu_speed), &job))
        return fail(error, "job %.80s: gpu_speed: cannot read \"%.80s\" (expected %s)", id, spec->gpu_speed,
                    GPU_SPEEDS_FORM);
    g_array_append_val(trace->jobs, job);
    trace->has_limits |= job.limit_s != LIMIT_UNSTATED;
    trace->has_priorities |= job.priority != 0;
    trace->last_time = MAX(trace->last_time, job.submit);
    return TRUE;
}

static int compare_submit_times(gconstpointer a, gconstpointer b, gpointer trace)
{
    return COMPARE(trace_job(trace, *(const guint32 *)a)->submit,
                   trace_job(trace, *(const guint32 *)b)->submit);
}

void trace_order_added(GpusimTrace *trace, guint first)
{
    trace->by_submit = g_renew(guint32, trace->by_submit, trace->jobs->len + 1);
    for (guint32 i = first; i < trace->jobs->len; i++)
        trace->by_submit[i] = i;
    g_qsort_with_data(trace->by_submit, (gint)trace->jobs->len, sizeof(guint32), compare_submit_times, trace);
}

static gboolean add_jobs(GpusimTrace *trace, const GpusimJobSpec *jobs, gsize count, GError **error)
{
    guint first = trace->jobs->len;
    if (count > MAX_JOBS - first)
        return fail(error, "more than %d jobs; replay a shorter period", MAX_JOBS);
    for (gsize i = 0; i < count; i++) {
        GpusimJobSpec spec = job_spec_at(jobs, i);
        if (!add_job(trace, &spec, error))
            return FALSE;
    }
    trace_order_added(trace, first);
    return TRUE;
}

GpusimTrace *gpusim_trace_new(const GpusimJobSpec *jobs, gsize count, GError **error)
{
    g_autoptr(GpusimTrace) trace = trace_new();
    trace->format = "memory";
    return job_specs_check_size(jobs, count, error) && add_jobs(trace, jobs, count, error)
               ? g_steal_pointer(&trace)
               : NULL;
}

GpusimTrace *trace_extension_new(const GpusimTrace *original, const GpusimJobSpec *jobs, gsize count,
                                 GError **error)
{
    GpusimTrace *extension = trace_variant_new(original);
    g_clear_pointer(&extension->paces, g_free);
    extension->ids = g_string_chunk_new(1024);
    extension->warnings = warnings_new();
    extension->by_submit = g_new(guint32, original->jobs->len + 1);
    for (guint i = 0; i < original->jobs->len; i++)
        extension->by_submit[i] = original->by_submit[i];
    if (!add_jobs(extension, jobs, count, error)) {
        trace_extension_free(extension);
        return NULL;
    }
    if (original->jobs->len > 0) { /* the limits and lengths of its jobs may follow from these */
        extension->has_limits = original->has_limits;
        extension->last_time = original->last_time;
    }
    return extension;
}

void trace_extension_free(GpusimTrace *extension)
{
    if (extension == NULL)
        return;
    g_string_chunk_free(extension->ids);
    warnings_free(extension->warnings);
    g_free(extension->by_submit);
    trace_variant_free(extension);
}
