#include "model/accounting.h"

#include "base/words.h"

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
