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

gboolean build_qos(GpusimCluster *cluster, const Draft *draft, GError **error)
{
    for (guint i = 0; i < draft->qos->len && *error == NULL; i++) {
        Qos qos = read_qos(cluster, (Values){g_ptr_array_index(draft->qos, i), error});
        g_array_append_val(cluster->accounting.qos, qos);
    }
    return *error == NULL;
}
