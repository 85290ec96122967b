#include "engine/running/preemption.h"

#include "base/words.h"
#include "engine/queue/arrivals.h"
#include "engine/running/clearing.h"

enum {
    SEARCH_ROUNDS = 3
};

static const Partition *partition_of(const Simulation *simulation, const Ticket *ticket)
{
    return &simulation->cluster->partitions[ticket->shape->partition];
}

static gboolean goes_by_qos(const Simulation *simulation)
{
    return simulation->cluster->preemption.type == PREEMPT_BY_QOS;
}

/* The mode is the victim's. */
static PreemptMode mode_of(const Simulation *simulation, const Ticket *victim)
{
    const Qos *qos = simulation_client(simulation, victim)->qos;
    PreemptMode mode = !goes_by_qos(simulation) ? partition_of(simulation, victim)->preempt_mode
                       : qos != NULL            ? qos->preempt_mode
                                                : PREEMPT_INHERIT;
    return mode != PREEMPT_INHERIT ? mode : simulation->cluster->preemption.mode;
}

static gint64 standing_of(const Simulation *simulation, const Ticket *ticket)
{
    const Qos *qos = simulation_client(simulation, ticket)->qos;
    return !goes_by_qos(simulation) ? partition_of(simulation, ticket)->tier
           : qos != NULL            ? qos->priority
                                    : 0;
}

static gint64 exempt_time_s(const Simulation *simulation, const Ticket *victim)
{
    const GpusimCluster *cluster = simulation->cluster;
    int own_qos = partition_of(simulation, victim)->own_qos;
    const Qos *of_partition = own_qos >= 0 ? &g_array_index(cluster->accounting.qos, Qos, own_qos) : NULL;
    const Qos *of_job = simulation_client(simulation, victim)->qos;
    gboolean swap = of_job != NULL && (of_job->flags & QOS_OVER_PART_QOS);
    const Qos *levels[] = {swap ? of_job : of_partition, swap ? of_partition : of_job};
    for (gsize i = 0; i < G_N_ELEMENTS(levels); i++)
        if (levels[i] != NULL && levels[i]->preempt_exempt_s >= 0)
            return levels[i]->preempt_exempt_s;
    return cluster->preemption.exempt_s;
}

static gboolean outranks(const Simulation *simulation, const Ticket *ticket, const Running *victim)
{
    const Qos *own = simulation_client(simulation, ticket)->qos;
    const Qos *other = simulation_client(simulation, victim->ticket)->qos;
    return goes_by_qos(simulation)
               ? own != NULL && other != NULL && own != other &&
                     word_index(own->preempts, ',', other->name) >= 0
               : standing_of(simulation, ticket) > standing_of(simulation, victim->ticket);
}

static gboolean may_preempt(const Simulation *simulation, const Ticket *ticket, const Running *victim)
{
    if (!outranks(simulation, ticket, victim))
        return FALSE;
    PreemptMode mode = mode_of(simulation, victim->ticket);
    if (mode == PREEMPT_SUSPEND)
        return victim->lent != NULL || victim->run->end > simulation->now;
    return mode != PREEMPT_OFF &&
           simulation->now - victim->run->start >= exempt_time_s(simulation, victim->ticket);
}

static gboolean may_preempt_anyone(const Simulation *simulation, const Ticket *ticket)
{
    const GpusimCluster *cluster = simulation->cluster;
    const Qos *qos = simulation_client(simulation, ticket)->qos;
    if (goes_by_qos(simulation))
        return qos != NULL && *qos->preempts != '\0';
    for (const Partition *other = cluster->partitions; other < cluster->partitions + cluster->partition_count;
         other++)
        if (other->tier < partition_of(simulation, ticket)->tier &&
            bitset_overlaps(other->nodes, ticket->shape->nodes, cluster->node_count))
            return TRUE;
    return FALSE;
}

gboolean outranks_a_running_job(const Simulation *simulation, const Ticket *ticket)
{
    if (!may_preempt_anyone(simulation, ticket))
        return FALSE;
    for (guint i = 0; i < simulation->roster->count; i++) {
        const RosterEntry *entry = roster_at(simulation->roster, i);
        if (outranks(simulation, ticket, running_of(simulation, entry)) &&
            runs_on_any(simulation, entry, ticket->shape->nodes))
            return TRUE;
    }
    return FALSE;
}

/* Those already told to go, then the lowest, the narrowest and the oldest. */
static int compare_victims(gconstpointer a, gconstpointer b, gpointer data)
{
    const Simulation *simulation = data;
    const Running *x = *(Running *const *)a;
    const Running *y = *(Running *const *)b;
    int order = COMPARE(y->preempted != 0, x->preempted != 0);
    if (order == 0 && simulation->cluster->preemption.youngest_first)
        order = COMPARE(y->run->start, x->run->start);
    if (order == 0)
        order = COMPARE(standing_of(simulation, x->ticket), standing_of(simulation, y->ticket));
    if (order == 0)
        order = COMPARE(x->run->nodes, y->run->nodes);
    return order != 0 ? order : COMPARE(x->ticket, y->ticket);
}

static int compare_overlaps(gconstpointer a, gconstpointer b, gpointer simulation)
{
    return COMPARE(count_chosen_nodes(simulation, *(Running *const *)b),
                   count_chosen_nodes(simulation, *(Running *const *)a));
}

static void evict(Simulation *simulation, Running *victim)
{
    const Qos *qos = simulation_client(simulation, victim->ticket)->qos;
    gint64 grace_s = !goes_by_qos(simulation) ? partition_of(simulation, victim->ticket)->grace_s
                     : qos != NULL            ? qos->grace_s
                                              : 0;
    if (victim->preempted != 0 || victim->run->end <= simulation->now + grace_s)
        return;
    victim->preempted = mode_of(simulation, victim->ticket);
    victim->lag_s = 0;
    expect_end(simulation, victim, simulation->now + grace_s);
}

/* Whether its limits would let the job start on the nodes that were chosen, once they are cleared. */
static gboolean is_worth_preempting(const Simulation *simulation, const Ticket *ticket)
{
    const Offers *chosen = &simulation->plan.chosen;
    g_autofree guint32 *nodes = g_new(guint32, chosen->count);
    Totals totals = {0};
    for (guint i = 0; i < chosen->count; i++) {
        Amount taken[MAX_WIDTH];
        nodes[i] = chosen->items[i].node;
        take_offer(&simulation->layout, ticket->shape, &chosen->items[i],
                   layout_capacity(&simulation->layout, nodes[i]), NULL, taken, &totals);
    }
    JobSize size = size_of_totals(simulation->schedule, ticket->shape, &totals);
    return limits_check_start(&simulation->admission.limits, simulation_client(simulation, ticket), &size,
                              nodes, ticket->batch->asked_s, simulation->now) == NULL;
}

/* The job that tipped the balance goes first in the next round, then those on the nodes that were chosen. */
static gboolean evict_for(Simulation *simulation, const Ticket *ticket, GPtrArray *victims, gint64 until)
{
    int count = 0;
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        if (count > 1) {
            gpointer last = victims->pdata[count - 1];
            g_qsort_with_data(victims->pdata, count - 1, sizeof(gpointer), compare_overlaps, simulation);
            g_ptr_array_remove_index(victims, (guint)count - 1);
            g_ptr_array_insert(victims, 0, last);
        }
        if ((count = clear_until_fits(simulation, ticket->shape, until, victims, FALSE)) <= 0)
            return FALSE;
    }
    if (!is_worth_preempting(simulation, ticket))
        return FALSE;
    for (int i = 0; i < count; i++)
        if (count_chosen_nodes(simulation, g_ptr_array_index(victims, i)) > 0)
            evict(simulation, g_ptr_array_index(victims, i));
    return TRUE;
}

gboolean preempt_for(Simulation *simulation, Ticket *ticket)
{
    if (!may_preempt_anyone(simulation, ticket))
        return FALSE;
    g_autoptr(GPtrArray) to_evict = g_ptr_array_new();
    g_autoptr(GPtrArray) to_suspend = g_ptr_array_new();
    for (guint i = 0; i < simulation->roster->count; i++) {
        const RosterEntry *entry = roster_at(simulation->roster, i);
        if (runs_on_any(simulation, entry, ticket->shape->nodes) &&
            may_preempt(simulation, ticket, running_of(simulation, entry)))
            g_ptr_array_add(mode_of(simulation, running_of(simulation, entry)->ticket) == PREEMPT_SUSPEND
                                ? to_suspend
                                : to_evict,
                            running_of(simulation, entry));
    }
    g_ptr_array_sort_with_data(to_evict, compare_victims, simulation);
    g_ptr_array_sort_with_data(to_suspend, compare_victims, simulation);

    gint64 until = simulation->now + MAX(1, ticket->batch->limit_s);
    if (to_suspend->len > 0 && clear_until_fits(simulation, ticket->shape, until, to_suspend, TRUE) > 0 &&
        is_worth_preempting(simulation, ticket)) {
        start_by_suspending(simulation, ticket, to_suspend);
        return TRUE;
    }
    return to_evict->len > 0 && evict_for(simulation, ticket, to_evict, until);
}

gboolean settle_preempted(Simulation *simulation, const Running *running)
{
    GpusimSchedule *schedule = simulation->schedule;
    Run *run = running->run;
    const Job *job = simulation_job(simulation, running->ticket);
    RequestFlags flags = trace_request(simulation->trace, job)->flags;
    if (job->fate == FATE_CANCELLED)
        return FALSE;
    run->state = RUN_PREEMPTED;
    if (running->preempted != PREEMPT_REQUEUE || (flags & (REQUEST_NO_REQUEUE | REQUEST_INTERACTIVE)) ||
        !(simulation->cluster->preemption.requeues || (flags & REQUEST_REQUEUE))) {
        run->reason = names_intern(schedule->reasons, "preempted and cancelled");
        return FALSE;
    }

    run->reason = names_intern(schedule->reasons, "preempted and requeued");
    g_array_append_val(schedule->earlier_runs, *run);
    run->earlier = schedule->earlier_runs->len;
    run->submit = simulation->now;
    run->eligible = simulation->now + simulation->cluster->preemption.requeue_delay_s + 1;
    run->start = run->end = GPUSIM_NO_TIME;
    run->state = RUN_NEVER_STARTED;
    run->sites = run->reason = 0;

    Ticket *first = first_ticket(simulation, running->ticket);
    first->awaits |= AWAITS_TIME;
    first->was_put_off = FALSE;
    simulation_expect(simulation, EVENT_ELIGIBLE, run->eligible, first);
    return TRUE;
}
