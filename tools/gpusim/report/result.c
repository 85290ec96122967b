#include "report/result.h"

#include <string.h>

static void grouping_clear(gpointer data)
{
    Grouping *grouping = data;
    g_free(grouping->key);
    g_ptr_array_unref(grouping->summaries);
}

static int compare_rejections(gconstpointer a, gconstpointer b)
{
    const Rejection *x = a;
    const Rejection *y = b;
    return x->jobs != y->jobs ? (x->jobs < y->jobs ? 1 : -1) : strcmp(x->reason, y->reason);
}

static void count_rejections(Result *result)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (gsize i = 0; i < gpusim_schedule_count_runs(result->schedule); i++) {
        GpusimRun run = {.size = sizeof run};
        gpusim_schedule_get_run(result->schedule, i, &run);
        if (strcmp(run.state, "rejected") != 0)
            continue;
        if (!g_hash_table_contains(places, run.reason)) {
            g_hash_table_insert(places, (gpointer)run.reason, GUINT_TO_POINTER(result->rejections->len));
            g_array_append_vals(result->rejections, &(Rejection){run.reason, 0}, 1);
        }
        g_array_index(result->rejections, Rejection,
                      GPOINTER_TO_UINT(g_hash_table_lookup(places, run.reason)))
            .jobs++;
    }
    g_array_sort(result->rejections, compare_rejections);
}

gboolean result_init(Result *result, const Replay *replay, char **by, GError **error)
{
    const GpusimSchedule *schedule = replay->schedule;
    *result = (Result){
        .inputs = &replay->inputs,
        .policy = replay->policy,
        .schedule = schedule,
        .summary = gpusim_summarize(schedule),
        .groupings = g_array_new(FALSE, FALSE, sizeof(Grouping)),
        .rejections = g_array_new(FALSE, FALSE, sizeof(Rejection)),
        .warnings = g_ptr_array_ref(replay->warnings),
    };
    g_array_set_clear_func(result->groupings, grouping_clear);
    if (gpusim_summary_get(result->summary, "jobs.rejected") > 0)
        count_rejections(result);

    for (char **key = by; key != NULL && *key != NULL; key++) {
        Grouping grouping = {.summaries = gpusim_summarize_by(schedule, *key, error)};
        if (grouping.summaries == NULL)
            return FALSE;
        grouping.key = g_strdup(*key);
        g_array_append_val(result->groupings, grouping);
    }
    return TRUE;
}

void result_clear(Result *result)
{
    gpusim_summary_free(result->summary);
    g_clear_pointer(&result->groupings, g_array_unref);
    g_clear_pointer(&result->rejections, g_array_unref);
    g_clear_pointer(&result->warnings, g_ptr_array_unref);
}
