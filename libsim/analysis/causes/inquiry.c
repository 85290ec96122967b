#include "analysis/causes/inquiry.h"

#include "base/words.h"

enum {
    LATE_S = 15,
    /* A job starts within a scheduling cycle of its way being clear, so this much earlier it was not. */
    CYCLE_S = 90,
    /* Each witness costs a look at every node, so a large cluster makes do with a sample. */
    NODE_LOOKS = 20000000,
    FEWEST_SAMPLED = 1000,
};

#define LEAST_SHARE_OF_WAIT 0.03

static void cause_free(gpointer data)
{
    GpusimCause *cause = data;
    g_free(cause->kind);
    g_free(cause->finding);
    g_free(cause->change);
    g_free(cause->command);
    g_free(cause);
}

void inquiry_add_cause(Inquiry *inquiry, const char *kind, char *finding, char *change, const char *command)
{
    GpusimCause *cause = g_new0(GpusimCause, 1);
    cause->from = cause->to = GPUSIM_NO_TIME;
    cause->kind = g_strdup(kind);
    cause->finding = finding;
    cause->change = change != NULL ? change : g_strdup("");
    cause->command = g_strdup(command);
    g_ptr_array_add(inquiry->causes, cause);
}

static int compare_witnesses(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const Witness *)a)->time, ((const Witness *)b)->time);
}

static GArray *gather_witnesses(const GpusimSchedule *schedule)
{
    GArray *witnesses = g_array_new(FALSE, FALSE, sizeof(Witness));
    for (guint32 i = 0; i < schedule->trace->jobs->len; i++) {
        const Job *job = trace_job(schedule->trace, i);
        if (!run_is_compared(schedule->trace, &schedule->runs[i], job))
            continue;
        gint64 late_s = job->start - MAX(job->eligible, schedule->runs[i].start);
        Witness witness = {.job = i, .time = job->start - MIN(late_s / 2, CYCLE_S), .late_s = (double)late_s};
        if (late_s > LATE_S)
            g_array_append_val(witnesses, witness);
    }

    guint step = 1 + witnesses->len / MAX(FEWEST_SAMPLED, NODE_LOOKS / schedule->cluster->node_count);
    guint kept = 0;
    for (guint i = 0; i < witnesses->len; i += step, kept++) {
        g_array_index(witnesses, Witness, kept) = g_array_index(witnesses, Witness, i);
        g_array_index(witnesses, Witness, kept).late_s *= step;
    }
    g_array_sort(g_array_set_size(witnesses, kept), compare_witnesses);
    return witnesses;
}

static void look_for_room(Inquiry *inquiry)
{
    for (guint i = 0; i < inquiry->witnesses->len; i++) {
        Witness *witness = &g_array_index(inquiry->witnesses, Witness, i);
        record_advance(inquiry->record, witness->time);
        witness->had_room =
            !inquiry->record->is_whole ||
            record_has_room(inquiry->record, trace_job(inquiry->schedule->trace, witness->job));
    }
}

GPtrArray *gpusim_find_causes(const GpusimSchedule *schedule, const GpusimValidation *whole)
{
    g_autoptr(GArray) witnesses = gather_witnesses(schedule);
    g_autoptr(Record) record = witnesses->len > 0 ? record_new(schedule->cluster, schedule->trace) : NULL;
    Inquiry inquiry = {
        .schedule = schedule,
        .record = record,
        .witnesses = witnesses,
        .least_late_s = LEAST_SHARE_OF_WAIT * gpusim_validation_get(whole, "recorded.mean") *
                        gpusim_validation_get(whole, "jobs.compared"),
        .causes = g_ptr_array_new_with_free_func(cause_free),
    };
    gboolean is_close = validation_is_close(whole);
    find_rejections(&inquiry);
    if (record != NULL) {
        look_for_room(&inquiry);
        find_limits(&inquiry);
        if (record->is_whole && !is_close)
            find_idle_nodes(&inquiry);
    }
    if (!is_close)
        find_missing_data(&inquiry);
    return inquiry.causes;
}
