/* Qualities of service. */
#include "config/building/build.h"

#include "base/duration.h"
#include "base/words.h"
#include "config/draft/tres-values.h"

static void drop_periods(GArray *dated, const Limit *limit)
{
    for (guint i = dated != NULL ? dated->len : 0; i-- > 0;)
        if (limit_replaces(limit, &g_array_index(dated, DatedLimit, i).limit))
            g_array_remove_index(dated, i);
}

/* In a site's files, an undated value holds outside the periods. As a change it holds throughout. */
void apply_limit(GpusimCluster *cluster, const Item *item, GArray *limits, GArray **dated, GError **error)
{
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(Limit));
    DatedLimit period = {0};
    read_limits(cluster, item, given, error);
    if (item->period != NULL)
        read_period((Values){item->period, error}, &period.from, &period.until);
    if (item->period != NULL && entry_get(item->period, "StartTime") == NULL)
        period.from = G_MININT64;
    for (guint i = 0; i < given->len; i++) {
        period.limit = g_array_index(given, Limit, i);
        if (item->period != NULL) {
            *dated = *dated != NULL ? *dated : g_array_new(FALSE, FALSE, sizeof(DatedLimit));
            g_array_append_val(*dated, period);
            continue;
        }
        limit_set(limits, period.limit);
        if (changes_site(item->origin))
            drop_periods(*dated, &period.limit);
    }
}

static Qos read_qos(GpusimCluster *cluster, Values values)
{
    const char *preempts = value_text(values, "Preempt", "");
    Qos qos = {.name = keep_in_lower_case(cluster, values.entry->name)};
    qos.priority = (gint64)MIN(value_number(values, "Priority", 0), G_MAXUINT32);
    qos.usage_factor = value_number(values, "UsageFactor", 1);
    if (!is_one_of(value_text(values, "LimitFactor", ""), "-1|-1.000000"))
        qos.limit_factor = value_number(values, "LimitFactor", 0);
    qos.used_minutes = value_used_minutes(cluster, values);
    qos.flags = value_words(values, "Flags", SCOPE_QOS_FLAG, cluster->warnings);
    qos.preempts = keep_in_lower_case(cluster, is_one_of(preempts, "-1|''") ? "" : preempts);
    qos.preempt_mode = value_preempt_mode(cluster, values);
    qos.grace_s = value_duration(values, "GraceTime", 1, 0);
    qos.preempt_exempt_s = value_duration(values, "PreemptExemptTime", MINUTE_S, -1);
    qos.limits = g_array_new(FALSE, FALSE, sizeof(Limit));
    for (guint i = 0; i < values.entry->items->len; i++)
        apply_limit(cluster, &g_array_index(values.entry->items, Item, i), qos.limits, &qos.dated_limits,
                    values.error);
    return qos;
}

typedef enum {
    UNSEEN,
    ON_PATH,
    CLEARED
} Mark;

/* Whether following Preempt= from a QOS comes back to one on the way. */
/* NOLINTNEXTLINE(misc-no-recursion): each QOS is entered once, and their number is limited */
static gboolean leads_into_loop(const Qos *all, GHashTable *by_name, Mark *marks, const Qos *qos)
{
    if (marks[qos - all] != UNSEEN)
        return marks[qos - all] == ON_PATH;
    marks[qos - all] = ON_PATH;
    g_auto(GStrv) names = g_strsplit(qos->preempts, ",", -1);
    for (char **name = names; *name != NULL; name++) {
        const Qos *victim = g_hash_table_lookup(by_name, *name);
        if (victim != NULL && victim != qos && leads_into_loop(all, by_name, marks, victim))
            return TRUE;
    }
    marks[qos - all] = CLEARED;
    return FALSE;
}

static const Qos *find_preemption_loop(const GArray *list)
{
    const Qos *all = (const Qos *)list->data;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree Mark *marks = g_new0(Mark, list->len);
    for (guint i = 0; i < list->len; i++)
        g_hash_table_insert(by_name, (gpointer)all[i].name, (gpointer)&all[i]);
    for (guint i = 0; i < list->len; i++)
        if (leads_into_loop(all, by_name, marks, &all[i]))
            return &all[i];
    return NULL;
}

gboolean build_qos(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    for (guint i = 0; i < draft->qos->len && *error == NULL; i++) {
        Qos qos = read_qos(cluster, (Values){g_ptr_array_index(draft->qos, i), error});
        g_array_append_val(cluster->accounting.qos, qos);
    }
    const Qos *looping = *error == NULL ? find_preemption_loop(cluster->accounting.qos) : NULL;
    if (looping != NULL)
        return fail(
            error,
            "QOS %s: Preempt=%s leads into a loop of QOS that preempt each other, which Slurm refuses too; "
            "Preempt=-1 clears the list of one of them",
            looping->name, looping->preempts);
    return *error == NULL;
}
