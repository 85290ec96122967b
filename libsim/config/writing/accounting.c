/* The statements of QOS and associations. */
#include "config/writing/statements.h"

#include "base/duration.h"

#include <string.h>

static void put_limit(Statement *statement, const Key *key, const GArray *limits)
{
    g_autoptr(GString) amounts = g_string_new(NULL);
    for (guint i = 0; i < limits->len; i++) {
        const Limit *limit = &g_array_index(limits, Limit, i);
        if (limit->kind != key->code)
            continue;
        if (limit->value < 0 && *limit->tres == '\0')
            put_text(statement, key->name, "-1", NULL);
        else if (key->measure == MEASURE_TRES)
            append_tres(amounts, limit->tres, limit->value);
        else if (key->measure == MEASURE_MINUTES)
            put_duration(statement, key->name, (gint64)limit->value * MINUTE_S, -1);
        else
            put_number(statement, key->name, limit->value, -1);
    }
    put_text(statement, key->name, amounts->str, "");
}

static void put_limits(Statement *statement, const GArray *limits)
{
    const Key *key = NULL;
    for (guint i = 0; limits->len > 0 && (key = key_at(i)) != NULL; i++)
        if ((key->scopes & statement->scope) && key->measure != MEASURE_NONE && key->tres == NULL)
            put_limit(statement, key, limits);
}

/* Each period is a statement of its own, after the one that `holder` is. */
static void state_periods(GPtrArray *statements, const Statement *holder, const char *partition,
                          const GArray *dated)
{
    for (guint i = 0; dated != NULL && i < dated->len; i++) {
        const DatedLimit *period = &g_array_index(dated, DatedLimit, i);
        g_autoptr(GArray) limits =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Limit)), &period->limit, 1);
        Statement *statement = statement_add(statements, holder->scope, holder->name);
        statement->is_user = holder->is_user;
        put_text(statement, "Partition", partition, "");
        put_time(statement, "StartTime", period->from);
        put_time(statement, "EndTime", period->until);
        put_limits(statement, limits);
    }
}

static void put_used_minutes(Statement *statement, const GArray *used)
{
    if (used == NULL)
        return;
    g_autoptr(GString) amounts = g_string_new(used->len == 0 ? "cpu=0" : ""); /* known to be none */
    for (guint i = 0; i < used->len; i++)
        append_tres(amounts, g_array_index(used, TresAmount, i).tres,
                    g_array_index(used, TresAmount, i).amount);
    put_text(statement, "GrpTRESRaw", amounts->str, NULL);
}

void state_qos(const GpusimCluster *cluster, GPtrArray *statements)
{
    for (guint i = 0; i < cluster->accounting.qos->len; i++) {
        const Qos *qos = &g_array_index(cluster->accounting.qos, Qos, i);
        Statement *statement = statement_add(statements, SCOPE_QOS, qos->name);
        put_count(statement, "Priority", qos->priority, 0);
        put_number(statement, "UsageFactor", qos->usage_factor, 1);
        put_number(statement, "LimitFactor", qos->limit_factor, 0);
        put_words(statement, "Flags", SCOPE_QOS_FLAG, qos->flags);
        put_text(statement, "Preempt", qos->preempts, "");
        if (qos->preempt_mode != PREEMPT_INHERIT)
            put_words(statement, "PreemptMode", SCOPE_PREEMPT_MODE, 1U << qos->preempt_mode);
        put_count(statement, "GraceTime", qos->grace_s, 0);
        put_duration(statement, "PreemptExemptTime", qos->preempt_exempt_s, -1);
        put_limits(statement, qos->limits);
        put_used_minutes(statement, qos->used_minutes);
        state_periods(statements, statement, "", qos->dated_limits);
    }
}

static void put_association(Statement *statement, const Association *own, const Association *parent)
{
    put_text(statement, "Partition", own->partition, "");
    if (!statement->is_user && own->parent > 0)
        put_text(statement, "Parent", parent->account, NULL);
    if (own->shares == SHARES_OF_PARENT)
        put_text(statement, "Fairshare", "parent", NULL);
    else
        put_count(statement, "Fairshare", own->shares, 1);
    put_count(statement, "Priority", own->priority, parent->priority);
    put_text(statement, "DefaultQOS", own->default_qos, parent->default_qos);
    put_limits(statement, own->limits);
    put_number(statement, "RawUsage", own->usage, 0);
    put_used_minutes(statement, own->used_minutes);
}

/* The order settles ties in fair-share, so it is kept: an account is named again if more users follow. */
void state_associations(const GpusimCluster *cluster, GPtrArray *statements)
{
    static const Association above_root = {.account = "", .default_qos = ""};
    const GArray *all = cluster->accounting.associations;
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    const char *account = "";
    for (guint i = 0; i < all->len; i++) {
        const Association *own = &g_array_index(all, Association, i);
        gboolean is_user = *own->user != '\0';
        if (is_user && strcmp(account, own->account) != 0)
            statement_add(statements, SCOPE_ASSOCIATION, own->account);
        account = own->account;

        Statement *statement = statement_add(statements, SCOPE_ASSOCIATION, is_user ? own->user : account);
        statement->is_user = is_user;
        put_association(statement, own, i > 0 ? &g_array_index(all, Association, own->parent) : &above_root);
        if (is_user && !g_hash_table_add(users, (gpointer)own->user) && own->is_default)
            put_text(statement, "DefaultAccount", account, NULL);
        if (i == 0 && cluster->accounting.has_usage) /* known, even if nobody has any */
            put_text(statement, "RawUsage", "0", NULL);
        state_periods(statements, statement, own->partition, own->dated_limits);
    }
}
