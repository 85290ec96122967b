/* Testing jobs against their limits, and counting what they hold. */
#include "engine/accounts/limits.h"

#include "base/duration.h"
#include "engine/accounts/decay.h"

static gboolean counts_submissions(const Check *check)
{
    return check->kind <= LIMIT_ACCOUNT_SUBMIT;
}

gint64 limits_longest_s(const Limits *limits, const Client *client)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++)
        if (g_array_index(checks, Check, i).kind == LIMIT_JOB_WALL)
            return (gint64)g_array_index(checks, Check, i).value * MINUTE_S;
    return GPUSIM_UNLIMITED;
}

static double used_seconds(const Counter *counter, gint64 now)
{
    gint64 elapsed_s = now - counter->since;
    return counter->used_s * decay_over(counter->half_life_s, elapsed_s) +
           counter->held * decayed_seconds(counter->half_life_s, elapsed_s);
}

static double count_new_nodes(const Counter *counter, const JobSize *size, const guint32 *nodes)
{
    if (nodes == NULL)
        return MAX(0, (double)size->nodes - counter->held);
    double count = 0;
    for (gint64 i = 0; i < size->nodes; i++)
        count += counter->jobs_on_node[nodes[i]] == 0;
    return count;
}

/* As in Slurm, minutes stand still until the next PriorityCalcPeriod ends or a job ends. Used minutes are
 * also brought up to date when a job starts. */
static gint64 last_count(const Limits *limits, const Counter *counter)
{
    return MAX(limits->recounted, counter->since);
}

/* What running jobs may still use. Only priority/multifactor counts it down as they run. */
static double run_minutes(const Limits *limits, const Counter *counter)
{
    gint64 counted = last_count(limits, counter);
    double left_s = counter->until_sum_s - counter->held * (double)counted -
                    (counter->late_after == counted ? counter->late_sum_s : 0);
    return (limits->clients->cluster->priority.multifactor ? MAX(0, left_s) : counter->length_sum_s) /
           MINUTE_S;
}

static double used_minutes(const Limits *limits, const Counter *counter)
{
    return limits->clients->cluster->priority.multifactor
               ? used_seconds(counter, last_count(limits, counter)) / MINUTE_S
               : 0;
}

/* What others use does not stop a job with UsageFactor=0, except under GrpWall and MaxTRESRunMinsPerUser. */
static gboolean breaks_minutes(const Limits *limits, const Client *client, const Check *check,
                               const Counter *counter, double own_minutes)
{
    gboolean is_exempt = client_usage_factor(client) == 0 && check->kind != LIMIT_GROUP_WALL &&
                         check->kind != LIMIT_USER_TRES_RUN_MINUTES;
    double running = is_exempt || check->kind == LIMIT_GROUP_WALL ? 0 : run_minutes(limits, counter);
    if (!limit_is_allocation(check->kind))
        return own_minutes + running > check->value;
    double used = is_exempt ? 0 : used_minutes(limits, counter);
    return used >= check->value ||
           (limits->clients->cluster->accounting.safe && used + running + own_minutes > check->value);
}

static double own_minutes_of(const Client *client, double amount, gint64 limit_s)
{
    gboolean is_scaled = client->qos != NULL && (client->qos->flags & QOS_USAGE_FACTOR_SAFE);
    return amount * (is_scaled ? client->qos->usage_factor : 1) * (double)MIN(limit_s, (gint64)365 * DAY_S) /
           MINUTE_S;
}

static gboolean breaks(const Limits *limits, const Client *client, const Check *check, const Counter *counter,
                       double amount, const JobSize *size, gint64 limit_s)
{
    switch (check->kind) {
    case LIMIT_JOB_WALL:
    case LIMIT_JOB_TRES_MINUTES:
        return limit_s < GPUSIM_UNLIMITED && own_minutes_of(client, amount, limit_s) > check->value;
    case LIMIT_NODE_TRES:
        return amount > check->value * (double)size->nodes;
    case LIMIT_JOB_LEAST_TRES:
        return amount < check->value;
    case LIMIT_GROUP_WALL:
    case LIMIT_GROUP_TRES_MINUTES:
    case LIMIT_GROUP_TRES_RUN_MINUTES:
    case LIMIT_ACCOUNT_TRES_RUN_MINUTES:
    case LIMIT_USER_TRES_RUN_MINUTES:
        return own_minutes_of(client, amount, MINUTE_S) > 0 &&
               breaks_minutes(limits, client, check, counter, own_minutes_of(client, amount, limit_s));
    default:
        return amount > 0 && counter->held + amount > check->value;
    }
}

void limits_advance(Limits *limits, gint64 now)
{
    limits->steady = (TimeRange){now, accounting_next_change(&limits->clients->cluster->accounting, now)};
}

static gboolean is_in_force(const Limits *limits, const GArray *times)
{
    for (guint i = 0; i < times->len; i++)
        if (g_array_index(times, TimeRange, i).to > limits->steady.from)
            return g_array_index(times, TimeRange, i).from <= limits->steady.from;
    return FALSE;
}

/* A limit with dates rejects no job: one that breaks it alone waits for it to end. */
static gboolean is_tested(const Limits *limits, const Check *check, gboolean has_nodes, gboolean alone)
{
    if (G_UNLIKELY(check->times != NULL))
        return !alone && is_in_force(limits, check->times);
    return check->enforced && (alone || (!counts_submissions(check) && (check->counter != 0 || has_nodes)));
}

static const Check *first_broken(const Limits *limits, const Client *client, const JobSize *size,
                                 const guint32 *nodes, gint64 limit_s, gboolean alone)
{
    const Counter *nobody = &g_array_index(limits->counters, Counter, 0);
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        const Counter *counter = alone ? nobody : limits_counter(limits, check);
        if (!is_tested(limits, check, nodes != NULL, alone))
            continue;
        double amount = counter->jobs_on_node != NULL
                            ? count_new_nodes(counter, size, nodes)
                            : tres_amount(check->tres, size, clients_billing(limits->clients, client));
        if (breaks(limits, client, check, counter, amount, size, limit_s))
            return check;
    }
    return NULL;
}

const Check *limits_check_alone(const Limits *limits, const Client *client, const JobSize *size,
                                gint64 limit_s)
{
    return first_broken(limits, client, size, NULL, limit_s, TRUE);
}

const Check *limits_check_start(const Limits *limits, const Client *client, const JobSize *size,
                                const guint32 *nodes, gint64 limit_s)
{
    return first_broken(limits, client, size, nodes, limit_s, FALSE);
}

gboolean limits_pass_soft(const Limits *limits, const Client *client, const JobSize *size)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        if (check->soft &&
            limits_counter(limits, check)->held + tres_amount(check->tres, size, NULL) > check->value)
            return TRUE;
    }
    return FALSE;
}

static void count_node(Counter *counter, guint32 node, int sign)
{
    counter->held -= counter->jobs_on_node[node] > 0;
    counter->jobs_on_node[node] += (guint32)sign;
    counter->held += counter->jobs_on_node[node] > 0;
}

void limits_count_trial(Limits *limits, const Client *client, const JobSize *size, const guint32 *nodes,
                        int sign)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        if (check->kind != LIMIT_GROUP_TRES && check->kind != LIMIT_ACCOUNT_TRES &&
            check->kind != LIMIT_USER_TRES)
            continue;
        if (limits_counter(limits, check)->jobs_on_node == NULL)
            limits_counter(limits, check)->held +=
                sign * tres_amount(check->tres, size, clients_billing(limits->clients, client));
        for (gint64 n = 0; limits_counter(limits, check)->jobs_on_node != NULL && n < size->nodes; n++)
            count_node(limits_counter(limits, check), nodes[n], sign);
    }
}

void limits_count_run(Limits *limits, const Client *client, const JobSize *size, gint64 now, int sign)
{
    const GArray *checks = limits_of(limits, client);
    double length_s = (double)MIN(size->run->limit_s, (gint64)365 * DAY_S);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        Counter *counter = limits_counter(limits, check);
        if (check->counter == 0 || counts_submissions(check))
            continue;
        if (counter->jobs_on_node != NULL) {
            FOREACH_SITE (site, size->schedule, size->run)
                count_node(counter, site->node, sign);
            continue;
        }
        if (limit_is_allocation(check->kind))
            counter->used_s = used_seconds(counter, now);
        if (sign < 0 || !limit_counts_run_minutes(check->kind)) /* a start must never ease a limit */
            counter->since = now;
        double amount = sign * tres_amount(check->tres, size, clients_billing(limits->clients, client));
        if (limit_is_allocation(check->kind) || limit_counts_run_minutes(check->kind))
            amount *= client_usage_factor(client);
        gint64 counted = last_count(limits, counter);
        counter->late_sum_s = (counter->late_after == counted ? counter->late_sum_s : 0) +
                              amount * (double)MAX(0, size->run->start - counted) * (sign > 0);
        counter->late_after = counted;
        /* Rounding must leave nothing behind when the last job ends. */
        counter->held = counter->held + amount > 1e-6 ? counter->held + amount : 0;
        counter->until_sum_s =
            counter->held > 0 ? counter->until_sum_s + amount * ((double)size->run->start + length_s) : 0;
        counter->length_sum_s = counter->held > 0 ? counter->length_sum_s + amount * length_s : 0;
    }
}

const Check *limits_check_submission(const Limits *limits, const Client *client)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        if (check->enforced && counts_submissions(check) &&
            limits_counter(limits, check)->held + 1 > check->value)
            return check;
    }
    return NULL;
}

void limits_count_submission(Limits *limits, const Client *client, int sign)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len; i++)
        if (counts_submissions(&g_array_index(checks, Check, i)))
            limits_counter(limits, &g_array_index(checks, Check, i))->held += sign;
}

gboolean limits_share_counter(const Limits *limits, const Client *client, const Check *check)
{
    const GArray *checks = limits_of(limits, client);
    for (guint i = 0; i < checks->len && check->counter != 0; i++)
        if (g_array_index(checks, Check, i).counter == check->counter)
            return TRUE;
    return FALSE;
}
