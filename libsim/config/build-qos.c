/* Qualities of service. */
#include "config/build.h"

#include "base/duration.h"
#include "base/words.h"
#include "config/tres-values.h"

static Qos read_qos(GpusimCluster *cluster, Values values)
{
    const char *preempts = value_text(values, "Preempt", "");
    Qos qos = {.name = keep_in_lower_case(cluster, values.entry->name)};
    qos.priority = (gint64)MIN(value_number(values, "Priority", 0), G_MAXUINT32);
    qos.usage_factor = value_number(values, "UsageFactor", 1);
    qos.flags = value_words(values, "Flags", SCOPE_QOS_FLAG, cluster->warnings);
    qos.preempts = keep_in_lower_case(cluster, is_one_of(preempts, "-1|''") ? "" : preempts);
    qos.preempt_mode = value_preempt_mode(cluster, values);
    qos.grace_s = value_duration(values, "GraceTime", 1, 0);
    qos.preempt_exempt_s = value_duration(values, "PreemptExemptTime", MINUTE_S, -1);
    qos.limits = g_array_new(FALSE, FALSE, sizeof(Limit));
    for (guint i = 0; i < values.entry->items->len; i++)
        apply_limit(cluster, &g_array_index(values.entry->items, Item, i), qos.limits, values.error);
    return qos;
}

/* Takes away, for as long as there is one, a QOS that preempts none of the rest. Any that stay lead into a
 * loop. */
static const Qos *find_preemption_loop(const GArray *all)
{
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (*g_array_index(all, Qos, i).preempts != '\0')
            g_ptr_array_add(rest, &g_array_index(all, Qos, i));
    for (guint i = 0; i < rest->len;) {
        const Qos *qos = g_ptr_array_index(rest, i);
        gboolean preempts = FALSE;
        for (guint j = 0; j < rest->len && !preempts; j++)
            preempts = j != i &&
                       word_index(qos->preempts, ',', ((const Qos *)g_ptr_array_index(rest, j))->name) >= 0;
        if (!preempts)
            g_ptr_array_remove_index(rest, i);
        i = preempts ? i + 1 : 0;
    }
    return rest->len > 0 ? g_ptr_array_index(rest, 0) : NULL;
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
