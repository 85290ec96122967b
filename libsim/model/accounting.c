#include "model/accounting.h"

#include "base/words.h"

#include <string.h>

int accounting_find_qos(const Accounting *accounting, const char *name)
{
    for (guint i = 0; i < accounting->qos->len; i++)
        if (same_word(g_array_index(accounting->qos, Qos, i).name, name))
            return (int)i;
    return -1;
}

QosFlags accounting_join_flags(const Accounting *accounting)
{
    QosFlags flags = 0;
    for (guint i = 0; i < accounting->qos->len; i++)
        flags |= g_array_index(accounting->qos, Qos, i).flags;
    return flags;
}

gboolean qos_preempts(const Qos *qos, const Qos *victim)
{
    return qos != NULL && victim != NULL && qos != victim &&
           word_index(qos->preempts, ',', victim->name) >= 0;
}

gboolean limit_replaces(const Limit *limit, const Limit *old)
{
    return old->kind == limit->kind && (*limit->tres == '\0' || strcmp(old->tres, limit->tres) == 0);
}

void limit_set(GArray *limits, Limit limit)
{
    for (guint i = limits->len; i-- > 0;)
        if (limit_replaces(&limit, &g_array_index(limits, Limit, i)))
            g_array_remove_index(limits, i);
    if (limit.value >= 0)
        g_array_append_val(limits, limit);
}

GArray *limits_in_force(const GArray *limits, const GArray *dated, gint64 time)
{
    GArray *in_force =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Limit)), limits->data, limits->len);
    for (guint i = 0; dated != NULL && i < dated->len; i++) {
        const DatedLimit *each = &g_array_index(dated, DatedLimit, i);
        if (each->from <= time && time < each->until)
            limit_set(in_force, each->limit);
    }
    return in_force;
}

gint64 dated_limits_next_change(const GArray *dated, gint64 time)
{
    gint64 next = G_MAXINT64;
    for (guint i = 0; dated != NULL && i < dated->len; i++) {
        const DatedLimit *each = &g_array_index(dated, DatedLimit, i);
        if (each->until > time)
            next = MIN(next, each->from > time ? each->from : each->until);
    }
    return next;
}

gint64 accounting_next_change(const Accounting *accounting, gint64 time)
{
    gint64 next = G_MAXINT64;
    for (guint i = 0; i < accounting->qos->len; i++) {
        gint64 own = dated_limits_next_change(g_array_index(accounting->qos, Qos, i).dated_limits, time);
        next = MIN(next, own);
    }
    for (guint i = 0; i < accounting->associations->len; i++) {
        gint64 own = dated_limits_next_change(
            g_array_index(accounting->associations, Association, i).dated_limits, time);
        next = MIN(next, own);
    }
    return next;
}
