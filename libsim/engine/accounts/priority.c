#include "engine/accounts/priority.h"

#include "base/timestamp.h"
#include "engine/accounts/maui-priority.h"
#include "engine/accounts/multifactor.h"

/* Under priority/basic the first job gets this, and each later one less. */
#define FIRST_BASIC_PRIORITY 4294901759.0

/* What outranks a partition's tier. */
#define HAS_RESERVATION (G_GINT64_CONSTANT(1) << 32)

struct Priority {
    const GpusimSetup *setup;
    const GpusimTrace *trace;
    const PriorityRules *rules;
    gboolean has_nice;
    GArray *qos_pairs;
    GPtrArray *paired_qos; /* those in any pair; a QOS's number is its index plus 1 */

    /* At most one of these is set. With neither, a job's priority never changes. */
    Multifactor *multifactor;
    MauiPriority *maui;

    gint64 updated, period_s; /* the period is 0 if priorities never change */
    guint64 updates;
};

static guint32 number_qos(Priority *priority, const Qos *qos)
{
    guint index = priority->paired_qos->len;
    if (!g_ptr_array_find(priority->paired_qos, qos, &index))
        g_ptr_array_add(priority->paired_qos, (gpointer)qos);
    return index + 1;
}

static void pair_qos(Priority *priority, const GArray *all)
{
    for (guint i = 0; i < all->len; i++)
        for (guint j = 0; j < all->len; j++) {
            const Qos *preemptor = &g_array_index(all, Qos, i);
            const Qos *victim = &g_array_index(all, Qos, j);
            if (qos_preempts(preemptor, victim))
                g_array_append_vals(priority->qos_pairs,
                                    &(QosPair){number_qos(priority, preemptor), number_qos(priority, victim)},
                                    1);
        }
}

Priority *priority_new(const GpusimSetup *setup, const GpusimSchedule *schedule, const Clients *clients,
                       gint64 now)
{
    const PriorityRules *rules = &schedule->cluster->priority;
    gint64 origin = setup_has_timers(setup) ? setup->timers_start : now;
    Priority *priority = g_new(Priority, 1);
    *priority = (Priority){
        .setup = setup,
        .trace = schedule->trace,
        .rules = rules,
        .qos_pairs = g_array_new(FALSE, FALSE, sizeof(QosPair)),
        .paired_qos = g_ptr_array_new(),
        .updated = now - ((now - origin) % rules->period_s + rules->period_s) % rules->period_s,
    };
    if (setup->preempts && schedule->cluster->preemption.type == PREEMPT_BY_QOS)
        pair_qos(priority, schedule->cluster->accounting.qos);
    for (guint i = 0; i < schedule->trace->requests->len; i++)
        priority->has_nice |= ((const Request *)g_ptr_array_index(schedule->trace->requests, i))->nice != 0;
    if (setup->order == ORDER_CONFIGURED && schedule->cluster->maui != NULL) {
        priority->maui = maui_priority_new(clients);
        priority->updated = now;
        priority->period_s = 1;
    } else if (setup->order == ORDER_CONFIGURED && rules->multifactor) {
        priority->multifactor = multifactor_new(schedule, clients, priority->updated);
        priority->period_s = rules->age > 0 || rules->fair_share > 0 ? rules->period_s : 0;
    }
    return priority;
}

Priority *priority_copy(const Priority *priority)
{
    Priority *copy = copy_struct(priority);
    copy->multifactor = copy->multifactor != NULL ? multifactor_copy(copy->multifactor) : NULL;
    copy->maui = copy->maui != NULL ? maui_priority_copy(copy->maui) : NULL;
    g_array_ref(copy->qos_pairs);
    g_ptr_array_ref(copy->paired_qos);
    return copy;
}

void priority_free(Priority *priority)
{
    g_clear_pointer(&priority->multifactor, multifactor_free);
    g_clear_pointer(&priority->maui, maui_priority_free);
    g_array_unref(priority->qos_pairs);
    g_ptr_array_unref(priority->paired_qos);
    g_free(priority);
}

void priority_advance(Priority *priority, gint64 now)
{
    if (priority->period_s == 0 || now < priority->updated + priority->period_s)
        return;
    priority->updated += (now - priority->updated) / priority->period_s * priority->period_s;
    priority->updates++;
    if (priority->multifactor != NULL)
        multifactor_update(priority->multifactor, priority->updated);
}

guint64 priority_count_updates(const Priority *priority)
{
    return priority->updates;
}

gint64 priority_next_update(const Priority *priority)
{
    return priority->period_s == 0 ? NEVER : priority->updated + priority->period_s;
}

gint64 priority_next_period(const Priority *priority, gint64 now)
{
    return now + priority->rules->period_s - (now - priority->updated) % priority->rules->period_s;
}

static gint64 tier_of(const Priority *priority, const Applicant *applicant)
{
    return priority->setup->cluster->partitions[applicant->client->partition].tier +
           (applicant->shape->reservation != 0 ? HAS_RESERVATION : 0);
}

const GArray *priority_get_qos_pairs(const Priority *priority)
{
    return priority->qos_pairs;
}

PriorityTerms priority_get_terms(const Priority *priority, const Applicant *applicant)
{
    const Job *job = applicant->job;
    Order order = priority->setup->order;
    gint32 nice = priority->has_nice ? trace_request(priority->trace, job)->nice : 0;
    PriorityTerms terms = {.tier = tier_of(priority, applicant)};
    if (priority->paired_qos->len > 0 &&
        g_ptr_array_find(priority->paired_qos, applicant->client->qos, &terms.qos))
        terms.qos++;
    if (priority->maui != NULL) {
        terms.fixed = (double)applicant->limit_s;
        terms.since = applicant->since;
        terms.holder = applicant->client->index;
    } else if (priority->multifactor != NULL) {
        terms.fixed = multifactor_sum_fixed(priority->multifactor, applicant->client, applicant->shape,
                                            applicant->limit_s) -
                      nice;
        terms.since = priority->rules->flags & PRIORITY_ACCRUE_ALWAYS ? job->submit : applicant->since;
        terms.holder = priority->rules->fair_share > 0 ? applicant->client->association : 0;
    } else if (order == ORDER_CONFIGURED) {
        /* Without --nice the order of submission does the counting down, and alike jobs stay one batch. */
        terms.fixed = FIRST_BASIC_PRIORITY - (priority->has_nice ? (double)applicant->number + nice : 0);
    } else if (order != ORDER_SUBMIT) {
        terms.fixed = order == ORDER_TRACE ? job->priority : (double)-applicant->limit_s;
    }
    return terms;
}

double priority_compute(Priority *priority, const PriorityTerms *terms, double before)
{
    gint64 age_s = MAX(0, priority->updated - terms->since);
    if (priority->maui != NULL)
        return maui_priority_of(priority->maui, terms->holder, age_s, terms->fixed, priority->updated);
    if (priority->multifactor == NULL)
        return terms->fixed;
    double now = multifactor_priority_of(priority->multifactor, terms->holder, age_s, terms->fixed);
    return priority_remembers(priority) ? MAX(now, before) : now;
}

gboolean priority_stays_ahead(const Priority *priority, const PriorityTerms *a, const PriorityTerms *b)
{
    if (a->tier != b->tier || a->qos != b->qos || a->holder != b->holder || a->since > b->since ||
        priority_remembers(priority))
        return FALSE;
    if (priority->maui != NULL)
        return a->fixed == b->fixed && maui_priority_rises_with_age(priority->maui);
    return a->fixed >= b->fixed;
}

gboolean priority_heeds_accrual_limits(const Priority *priority)
{
    return priority->multifactor != NULL && priority->rules->age > 0 &&
           !(priority->rules->flags & PRIORITY_ACCRUE_ALWAYS);
}

gboolean priority_remembers(const Priority *priority)
{
    return priority->multifactor != NULL && (priority->rules->flags & PRIORITY_INCR_ONLY);
}

gboolean priority_counts_usage(const Priority *priority)
{
    return priority->maui != NULL || (priority->multifactor != NULL && priority->rules->fair_share > 0);
}

void priority_count_run(Priority *priority, const Client *client, const JobSize *size, gint64 now, int sign)
{
    if (priority->maui != NULL)
        maui_priority_count_run(priority->maui, client, size, now, sign);
    else if (priority_counts_usage(priority))
        multifactor_count_run(priority->multifactor, client, size, now, sign);
}

void priority_add_past(Priority *priority, const Client *client, const JobSize *size, gint64 from,
                       gint64 until)
{
    if (priority->maui != NULL)
        maui_priority_add_past(priority->maui, client, size, from, until);
    else if (priority_counts_usage(priority) && !priority->setup->cluster->accounting.has_usage)
        multifactor_add_past(priority->multifactor, client, size, from, until);
}
