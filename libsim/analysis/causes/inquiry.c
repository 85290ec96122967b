#include "analysis/causes/cause.h"

#include <string.h>

/* A cause with less of the waiting is not worth a reader's time, and beside a close replay is likely chance.
 */
#define LEAST_SHARE 0.01
#define LEAST_SHARE_IF_CLOSE 0.1

enum {
    MOST_SHOWN_OF_A_KIND = 5
};

Inquiry *inquiry_new(const GpusimSchedule *schedule)
{
    Inquiry *inquiry = g_new(Inquiry, 1);
    Record *record = record_new(schedule->cluster, schedule->trace);
    *inquiry =
        (Inquiry){.schedule = schedule,
                  .record = record,
                  .real = history_new(schedule, record),
                  .replayed = history_new(schedule, NULL),
                  .limits = causes_new(),
                  .stops = causes_new(),
                  .contradictions = causes_new(),
                  .limited_jobs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    find_clock_rules(inquiry);
    find_usable_sizes(inquiry);
    find_room(inquiry);
    find_limits(inquiry);
    find_stops(inquiry);
    find_broken_limits(inquiry);
    find_rejections(inquiry);

    return inquiry;
}

void inquiry_free(Inquiry *inquiry)
{
    record_free(inquiry->record);
    history_free(inquiry->real);
    history_free(inquiry->replayed);
    g_hash_table_unref(inquiry->limited_jobs);
    g_array_unref(inquiry->boundaries);
    g_ptr_array_unref(inquiry->limits);
    g_ptr_array_unref(inquiry->stops);
    g_ptr_array_unref(inquiry->contradictions);
    g_free(inquiry);
}

static double find_waiting_beside_idle_s(const History *history, double part)
{
    double waited_s = 0;
    for (const Stay *stay = history->stays; stay < history->stays + history->count; stay++)
        if (stay_is_witness(history, stay) &&
            stay->busy + stay->freed < part * history->pools[stay->pool].node_count)
            waited_s += (double)(stay->start - stay->ready);
    return waited_s;
}

double find_unexplained_share(const Inquiry *inquiry, double part)
{
    return inquiry_share(inquiry, find_waiting_beside_idle_s(inquiry->real, part) -
                                      find_waiting_beside_idle_s(inquiry->replayed, part));
}

static void add_largest(GPtrArray *shown, GPtrArray *found, const GpusimCluster *cluster, double least_share)
{
    causes_rank(found);
    for (guint i = 0; i < MIN(found->len, MOST_SHOWN_OF_A_KIND); i++) {
        const GpusimCause *cause = found->pdata[i];
        if (cause->share < least_share)
            break;
        GpusimCause *copy = causes_add_copy(shown, cause);
        g_autofree char *enforcing =
            strcmp(cause->kind, "limit") == 0 ? lines_to_enforce(cluster, cause->change) : g_strdup("");
        g_free(copy->change);
        copy->change = g_strconcat(enforcing, cause->change, NULL);
    }
}

GPtrArray *gpusim_find_causes(const GpusimSchedule *schedule, const GpusimValidation *whole)
{
    g_autoptr(Inquiry) inquiry = inquiry_new(schedule);
    GPtrArray *causes = causes_new();
    double least_share =
        strcmp(gpusim_validation_get_verdict(whole), "close") == 0 ? LEAST_SHARE_IF_CLOSE : LEAST_SHARE;
    for (guint i = 0; i < inquiry->contradictions->len; i++)
        causes_add_copy(causes, inquiry->contradictions->pdata[i]);
    add_largest(causes, inquiry->limits, schedule->cluster, least_share);
    add_largest(causes, inquiry->stops, schedule->cluster, least_share);
    if (!validation_is_close(whole)) {
        g_autoptr(GPtrArray) away = causes_new();
        if (inquiry->record->is_whole)
            find_idle_nodes(inquiry, away);
        else
            find_absences(inquiry, 2, 1, away);
        add_largest(causes, away, schedule->cluster, least_share);
        g_autoptr(GPtrArray) rules = causes_new();
        list_clock_rules(inquiry, (ClockReach){1, TRUE}, rules);
        add_largest(causes, rules, schedule->cluster, least_share);
        find_queue_order(inquiry, causes);
        find_turnaround(inquiry, causes);
        find_former_nodes(inquiry, causes);
        find_missing_data(inquiry, causes);
    }
    causes_rank(causes);
    return causes;
}
