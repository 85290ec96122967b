#include "engine/requests/reruns.h"

guint32 *match_reruns(const GpusimTrace *trace)
{
    g_autoptr(GHashTable) first_rows =
        g_hash_table_new(g_str_hash, g_str_equal); /* of jobs last seen preempted */
    guint32 *stands_for = NULL;
    for (guint i = 0; i < trace->jobs->len; i++) {
        guint32 row = trace->by_submit[i];
        const Job *job = trace_job(trace, row);
        gpointer first = NULL;
        if (g_hash_table_size(first_rows) > 0 &&
            g_hash_table_lookup_extended(first_rows, job->id, NULL, &first)) {
            if (stands_for == NULL) {
                stands_for = g_new(guint32, trace->jobs->len);
                for (guint32 each = 0; each < trace->jobs->len; each++)
                    stands_for[each] = each;
            }
            stands_for[GPOINTER_TO_UINT(first)] = row;
            stands_for[row] = G_MAXUINT32;
            if (job->fate != FATE_PREEMPTED)
                g_hash_table_remove(first_rows, job->id);
        } else if (job->fate == FATE_PREEMPTED && job->submit >= trace->window_start) {
            g_hash_table_insert(first_rows, (gpointer)job->id, GUINT_TO_POINTER(row));
        }
    }
    return stands_for;
}

void list_rows(GpusimSchedule *schedule)
{
    guint count = schedule->trace->jobs->len;
    if (schedule->earlier_runs->len == 0 && schedule->merged == 0)
        return;
    schedule->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint32 job = 0; job < count; job++) {
        const Run *run = &schedule->runs[job];
        guint place =
            schedule->rows->len + (run->state != RUN_MERGED) + attained_before(schedule, run)->stops;
        g_array_set_size(schedule->rows, place);
        for (; run != NULL && run->state != RUN_MERGED; run = schedule_earlier_run(schedule, run))
            g_array_index(schedule->rows, Row, --place) = (Row){job, run};
    }
}
