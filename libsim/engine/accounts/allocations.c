#include "engine/accounts/allocations.h"

#include "base/duration.h"
#include "engine/accounts/decay.h"

/* Usage from further back than this counts for too little to warn of. */
#define HALF_LIVES_THAT_MATTER 3

static void add_listed(const Limits *limits, const Check *check, const GArray *used_minutes)
{
    limits_counter(limits, check)->is_listed |= used_minutes != NULL;
    for (guint i = 0; used_minutes != NULL && i < used_minutes->len; i++) {
        const TresAmount *used = &g_array_index(used_minutes, TresAmount, i);
        if (tres_equal(tres_named(limits->clients->cluster, used->tres), check->tres))
            limits_counter(limits, check)->used_s += used->amount * MINUTE_S;
    }
}

/* An account without a figure of its own has the sum of the nearest figures below it. */
static void add_listed_below(const Limits *limits, const Check *check, const Association *account)
{
    const Clients *clients = limits->clients;
    for (guint i = 1; i < clients->associations->len; i++) {
        const Association *listed = clients_association(clients, i);
        if (listed->used_minutes == NULL)
            continue;
        const Association *above = clients_association(clients, (guint)listed->parent);
        while (above > account && above->used_minutes == NULL)
            above = clients_association(clients, (guint)above->parent);
        if (above == account)
            add_listed(limits, check, listed->used_minutes);
    }
}

void allocation_open(Limits *limits, const Check *check, const Qos *qos, const Association *association)
{
    g_array_append_vals(limits->allocations,
                        &(Check){.counter = check->counter, .rule = g_strdup(check->rule)}, 1);
    if (check->kind == LIMIT_GROUP_WALL) /* Slurm lists no used wall time */
        return;
    add_listed(limits, check, qos != NULL ? qos->used_minutes : association->used_minutes);
    if (qos == NULL && !limits_counter(limits, check)->is_listed && *association->user == '\0' &&
        limits->clients->cluster->accounting.has_used_minutes)
        add_listed_below(limits, check, association);
}

/* When the first of the trace's jobs before the replay started. */
static gint64 find_history_start(const GpusimTrace *trace, gint64 now)
{
    gint64 first = now;
    for (guint i = 0; i < trace->history->len; i++)
        if (g_array_index(trace->history, Job, i).start != GPUSIM_NO_TIME)
            first = MIN(first, g_array_index(trace->history, Job, i).start);
    return first;
}

void allocations_begin(Limits *limits, gint64 now, Warnings *warnings)
{
    const PriorityRules *rules = &limits->clients->cluster->priority;
    if (limits->allocations->len == 0 || !rules->multifactor) /* without which nothing is counted as used */
        return;
    limits->next_reset = next_reset(rules->reset, now);
    gint64 known_from = find_history_start(limits->clients->trace, now);
    gboolean reaches_reset = known_from <= last_reset(rules->reset, now) + DAY_S;
    const char *unknown = NULL;
    const char *spent = NULL;
    for (guint i = limits->allocations->len; i-- > 0;) {
        const Check *check = &g_array_index(limits->allocations, Check, i);
        Counter *counter = limits_counter(limits, check);
        counter->since = now;
        gboolean has_decayed =
            counter->half_life_s > 0 && (now - known_from) / HALF_LIVES_THAT_MATTER >= counter->half_life_s;
        if (!counter->is_listed && !reaches_reset && !has_decayed)
            unknown = check->rule;
        if (counter->used_s > 0)
            spent = check->rule;
    }
    if (unknown != NULL)
        warn(warnings,
             "Allocations such as %s start without what was used before the trace, so they hold jobs back "
             "too late. "
             "A trace that begins earlier, with --from, supplies it; so does GrpTRESRaw for GrpTRESMins.",
             unknown);
    if (spent != NULL)
        warn(warnings,
             "Allocations such as %s start from GrpTRESRaw. If that was listed after the replay begins, "
             "the trace's jobs count twice and are held back too soon.",
             spent);
}

void allocations_add_past(Limits *limits, const Client *client, const JobSize *size, gint64 from,
                          gint64 until, gint64 now)
{
    if (limits->allocations->len == 0)
        return;
    const GArray *checks = limits_of(limits, client);
    from = MAX(from, last_reset(limits->clients->cluster->priority.reset, now));
    for (guint i = 0; i < checks->len && from < until; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        Counter *counter = limits_counter(limits, check);
        if (limit_is_allocation(check->kind) && !counter->is_listed)
            counter->used_s += tres_amount(check->tres, size, clients_billing(limits->clients, client)) *
                               client_usage_factor(client) *
                               decayed_seconds(counter->half_life_s, until - from) *
                               decay_over(counter->half_life_s, now - until);
    }
}

void allocations_reset(Limits *limits, gint64 now)
{
    UsageReset reset = limits->clients->cluster->priority.reset;
    gint64 last = last_reset(reset, now);
    for (guint i = 0; i < limits->allocations->len; i++) {
        Counter *counter = limits_counter(limits, &g_array_index(limits->allocations, Check, i));
        counter->used_s = 0;
        counter->since = last;
    }
    limits->next_reset = next_reset(reset, now);
}
