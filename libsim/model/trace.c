#include "model/trace.h"

#include "base/hash.h"
#include "base/sized.h"

static guint hash_request(gconstpointer request)
{
    return hash_words(request, sizeof(Request));
}

static gboolean same_request(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Request)) == 0;
}

GpusimTrace *trace_new(void)
{
    GpusimTrace *trace = g_new0(GpusimTrace, 1);
    trace->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    trace->window_start = GPUSIM_NO_TIME;
    trace->history = g_array_new(FALSE, FALSE, sizeof(Job));
    trace->window_end = G_MAXINT64;
    trace->later = g_array_new(FALSE, FALSE, sizeof(Job));
    trace->tried = g_array_new(FALSE, FALSE, sizeof(Job));
    trace->tried_lines = g_ptr_array_new();
    trace->requests = g_ptr_array_new_with_free_func(g_free);
    trace->request_index = g_hash_table_new(hash_request, same_request);
    trace->names = names_new();
    trace->clusters = g_array_new(FALSE, FALSE, sizeof(Name));
    trace->ids = g_string_chunk_new(1 << 16);
    trace->warnings = warnings_new();
    trace->ignored_columns = warnings_new();
    trace->files = gpusim_file_set_new();
    return trace;
}

void gpusim_trace_free(GpusimTrace *trace)
{
    if (trace == NULL)
        return;
    g_array_unref(trace->jobs);
    g_array_unref(trace->history);
    g_array_unref(trace->later);
    g_array_unref(trace->tried);
    g_ptr_array_unref(trace->tried_lines);
    g_free(trace->by_submit);
    g_hash_table_unref(trace->request_index);
    g_ptr_array_unref(trace->requests);
    g_array_unref(trace->clusters);
    names_free(trace->names);
    g_string_chunk_free(trace->ids);
    warnings_free(trace->warnings);
    warnings_free(trace->ignored_columns);
    gpusim_file_set_free(trace->files);
    g_free(trace);
}

GpusimTrace *trace_variant_new(const GpusimTrace *original)
{
    GpusimTrace *variant = g_new(GpusimTrace, 1);
    *variant = *original;
    variant->jobs = g_array_sized_new(FALSE, FALSE, sizeof(Job), original->jobs->len);
    g_array_append_vals(variant->jobs, original->jobs->data, original->jobs->len);
    variant->names = names_new_over(original->names);
    variant->requests = g_ptr_array_new_with_free_func(g_free);
    variant->request_index = g_hash_table_new(hash_request, same_request);
    for (guint i = 0; i < original->requests->len; i++)
        trace_intern_request(variant, g_ptr_array_index(original->requests, i));
    variant->type_speeds = NULL;
    variant->paces = g_new(Pace, original->jobs->len + 1);
    for (guint i = 0; i < original->jobs->len; i++)
        variant->paces[i] = (Pace){.slowdown = 1, .stretch = 1, .core_share = 1, .gpu_share = 1};
    return variant;
}

void trace_variant_free(GpusimTrace *variant)
{
    if (variant == NULL)
        return;
    g_array_unref(variant->jobs);
    names_free(variant->names);
    g_hash_table_unref(variant->request_index);
    g_ptr_array_unref(variant->requests);
    g_free(variant->paces);
    g_clear_pointer(&variant->type_speeds, g_ptr_array_unref);
    g_free(variant);
}

guint32 trace_intern_request(GpusimTrace *trace, const Request *request)
{
    gpointer index = NULL;
    if (g_hash_table_lookup_extended(trace->request_index, request, NULL, &index))
        return GPOINTER_TO_UINT(index);

    Request *copy = g_new(Request, 1);
    *copy = *request;
    g_hash_table_insert(trace->request_index, copy, GUINT_TO_POINTER(trace->requests->len));
    g_ptr_array_add(trace->requests, copy);
    return trace->requests->len - 1;
}

void gpusim_trace_get_info(const GpusimTrace *trace, GpusimTraceInfo *info)
{
    guint count = trace->jobs->len;
    GpusimTraceInfo whole = {
        .size = sizeof whole,
        .format = trace->format,
        .has_dates = trace->has_dates,
        .records = count + trace->skipped - trace->added_tasks,
        .skipped = trace->skipped,
        .steps = trace->steps,
        .runaways = trace->runaways,
        .first_submit = count > 0 ? trace_job(trace, trace->by_submit[0])->submit : GPUSIM_NO_TIME,
        .last_submit = count > 0 ? trace_job(trace, trace->by_submit[count - 1])->submit : GPUSIM_NO_TIME,
    };
    g_autofree double *run_s = g_new0(double, trace->requests->len + 1);
    for (guint i = 0; i < count + (trace->is_queue ? trace->history->len : 0); i++) {
        const Job *job = i < count ? trace_job(trace, i) : &g_array_index(trace->history, Job, i - count);
        whole.ended += job_ended(job);
        whole.unended += i < count && !job_ended(job);
        run_s[job->request] += job_ended(job) ? (double)job->run_s : 0;
    }
    for (guint i = 0; i < trace->requests->len; i++) {
        Totals held = request_held(g_ptr_array_index(trace->requests, i));
        whole.cpu_seconds += run_s[i] * held.cpus;
        whole.gpu_seconds += run_s[i] * (double)count_gpus(held.gpus);
    }
    sized_copy(info, &whole);
}

gint64 find_replay_start(const GpusimTrace *trace)
{
    gboolean has_starts = trace->history->len > 0 || (trace->is_queue && trace->tried->len > 0);
    for (guint i = 0; i < trace->jobs->len && trace->window_start != GPUSIM_NO_TIME && !has_starts; i++)
        has_starts = trace_job(trace, i)->start != GPUSIM_NO_TIME;
    if (has_starts)
        return trace->window_start;
    return trace->jobs->len > 0 ? trace_job(trace, trace->by_submit[0])->submit : 0;
}

const char *const *gpusim_trace_get_ignored_columns(const GpusimTrace *trace)
{
    return warnings_get(trace->ignored_columns);
}

const GpusimFileSet *gpusim_trace_get_files(const GpusimTrace *trace)
{
    return trace->files;
}

const char *const *gpusim_trace_get_warnings(const GpusimTrace *trace)
{
    return warnings_get(trace->warnings);
}

const GpusimDiagnostic *const *gpusim_trace_get_diagnostics(const GpusimTrace *trace)
{
    return warnings_get_diagnostics(trace->warnings);
}
