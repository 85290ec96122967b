/* Why a job waits, in Slurm's terms, whatever the policy. */
#include "engine/queue/dependencies.h"
#include "engine/running/clearing.h"
#include "engine/story/story.h"

enum {
    JOBS_AHEAD_NAMED = 10
};

static gboolean conclude(Diagnosis *diagnosis, const char *reason, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static gboolean conclude(Diagnosis *diagnosis, const char *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnosis->reason = reason;
    diagnosis->detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return TRUE;
}

static void add_blocker(Diagnosis *diagnosis, const Ticket *ticket)
{
    guint32 job = ticket->job;
    g_array_append_val(diagnosis->blockers, job);
}

static gboolean is_outside_queue(const Simulation *simulation, const Ticket *ticket, Diagnosis *diagnosis)
{
    if (ticket->awaits & AWAITS_SUBMISSION) {
        const Check *check =
            limits_check_submission(&simulation->admission.limits, simulation_client(simulation, ticket));
        return conclude(diagnosis, check != NULL ? check->reason : "None", "its submission was put off by %s",
                        check != NULL ? check->rule : "a limit on submitted jobs");
    }
    if (ticket->awaits & AWAITS_DEPENDENCY) {
        const char *text =
            trace_text(simulation->trace,
                       trace_request(simulation->trace, simulation_job(simulation, ticket))->dependency);
        return dependencies_list_awaited(simulation, ticket, diagnosis->blockers)
                   ? conclude(diagnosis, "Dependency", "its dependency %s did not hold yet", text)
                   : conclude(diagnosis, "DependencyNeverSatisfied", "its dependency %s can never hold",
                              text);
    }
    if (ticket->awaits & AWAITS_TIME)
        return conclude(
            diagnosis, "BeginTime",
            simulation_run(simulation, ticket)->earlier != 0
                ? "it had been requeued, and Slurm lets requeue_delay or else cred_expire pass before it "
                  "runs again"
                : "it was not eligible yet, as the trace records: a begin time, a hold or a dependency");
    return (ticket->awaits & AWAITS_ARRAY_SLOT) &&
           dependencies_list_awaited(simulation, ticket, diagnosis->blockers) &&
           conclude(diagnosis, "JobArrayTaskLimit",
                    "its array already had as many tasks going as its throttle allows");
}

static gboolean is_held(GpusimPass *pass, const Ticket *ticket, Diagnosis *diagnosis)
{
    const Simulation *simulation = pass->simulation;
    if (!closures_is_open_for(&simulation->closures, ticket->shape, simulation->now))
        return conclude(
            diagnosis, "Reservation", "its reservation %s was not in force",
            g_array_index(simulation->cluster->reservations, Reservation, ticket->shape->reservation - 1)
                .name);
    const Check *check = pass_find_limit(pass, ticket->batch);
    for (guint i = 0; check != NULL && i < simulation->roster->count; i++) {
        const Running *running = running_of(simulation, roster_at(simulation->roster, i));
        const Client *client = simulation_client(simulation, running->ticket);
        JobSize size = size_of_run(simulation->schedule, running->hold.shape, running->run);
        if (limits_share_counter(&simulation->admission.limits, client, check) &&
            tres_amount(check->tres, &size, clients_billing(&simulation->admission.clients, client)) > 0)
            add_blocker(diagnosis, running->ticket);
    }
    return check != NULL &&
           conclude(diagnosis, check->reason, "starting it would have gone over %s", check->rule);
}

static gboolean lacks_nodes(Simulation *simulation, const Ticket *ticket, gint64 until, Diagnosis *diagnosis)
{
    if (!simulation->closures.any || plan_fits_if_empty(&simulation->plan, ticket->shape, until))
        return FALSE;
    gboolean all_are_up = TRUE;
    BITSET_FOREACH (node, ticket->shape->nodes, simulation->layout.node_count) {
        all_are_up &= bitset_has(simulation->closures.up, node) != 0;
        gint64 start = 0;
        gint64 end = 0;
        const Reservation *reservation =
            closures_find(&simulation->closures, node, ticket->shape, simulation->now, until, &start, &end);
        if (reservation != NULL)
            return conclude(diagnosis, "ReqNodeNotAvail",
                            start <= simulation->now
                                ? "nodes that it needs were in the reservation %s"
                                : "within its time limit it would have run into the reservation %s",
                            reservation->name);
    }
    if (ticket->shape->reservation != 0 && all_are_up)
        return conclude(
            diagnosis, "Reservation", "it asks for more than its reservation %s holds",
            g_array_index(simulation->cluster->reservations, Reservation, ticket->shape->reservation - 1)
                .name);
    return conclude(diagnosis, "ReqNodeNotAvail", "nodes that it needs were down or drained");
}

/* Jobs ahead count if they compete, in a partition that has nodes which this job could use. */
static gboolean is_behind(GpusimPass *pass, const Ticket *ticket, const char *room, Diagnosis *diagnosis)
{
    Simulation *simulation = pass->simulation;
    for (const Batch *batch = simulation->queue.first;
         batch != NULL && diagnosis->blockers->len < JOBS_AHEAD_NAMED; batch = batch->next) {
        gboolean competes = batch->waiting > 0 && batch->first->job != ticket->job &&
                            !pass_is_held(pass, batch) &&
                            (batch->first->shape->reservation == 0 ||
                             batch->first->shape->reservation == ticket->shape->reservation) &&
                            bitset_overlaps(simulation->cluster->partitions[batch->partition].nodes,
                                            ticket->shape->nodes, simulation->layout.node_count) &&
                            plan_fits_if_empty(&simulation->plan, batch->first->shape,
                                               simulation->now + planned_length_s(batch->limit_s));
        for (const Ticket *other = batch->first;
             competes && other < batch->end && other != ticket && diagnosis->blockers->len < JOBS_AHEAD_NAMED;
             other++)
            if (other->phase == TICKET_WAITING)
                add_blocker(diagnosis, other);
        if (batch == ticket->batch)
            break;
    }
    if (diagnosis->blockers->len == 0)
        return FALSE;
    return conclude(diagnosis, "Priority", "job %s was ahead of it and could not start; %s",
                    trace_job(simulation->trace, g_array_index(diagnosis->blockers, guint32, 0))->id, room);
}

static void diagnose_in_queue(GpusimPass *pass, const Ticket *ticket, Diagnosis *diagnosis)
{
    Simulation *simulation = pass->simulation;
    gint64 until = simulation->now + planned_length_s(ticket->batch->limit_s);
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    if (lacks_nodes(simulation, ticket, until, diagnosis))
        return;
    gboolean fits = clear_until_fits(simulation, ticket->shape, until, running, FALSE) == 0;
    g_autoptr(GString) lack = g_string_new(NULL);
    diagnosis->shortage = fits ? 0 : find_shortage(simulation, ticket->shape, until);
    if (!fits)
        append_shortage(lack, simulation->cluster, ticket->shape, diagnosis->shortage);
    if (is_behind(pass, ticket,
                  fits ? "there was room for this one, but it was not allowed to pass" : lack->str,
                  diagnosis))
        return;

    for (guint i = 0; i < simulation->roster->count && !fits; i++)
        if (runs_on_any(simulation, roster_at(simulation->roster, i), ticket->shape->nodes))
            g_ptr_array_add(running, running_of(simulation, roster_at(simulation->roster, i)));
    int count = clear_until_fits(simulation, ticket->shape, until, running, FALSE);
    for (int i = 0; i < count; i++)
        if (count_chosen_nodes(simulation, g_ptr_array_index(running, i)) > 0)
            add_blocker(diagnosis, ((const Running *)g_ptr_array_index(running, i))->ticket);
    if (fits && !ticket->is_component && setup_has_timers(&simulation->setup))
        conclude(diagnosis, "None", "there was room for it, and it waited for the scheduler's next pass");
    else if (fits)
        conclude(diagnosis, "Resources", "it was first in line and there was room for it, but %s",
                 ticket->is_component ? "it starts only with the other parts of its job"
                                      : "the policy did not start it");
    else
        conclude(diagnosis, "Resources", "it was first in line, and %s", lack->str);
}

void diagnose(GpusimPass *pass, const Ticket *ticket, Diagnosis *diagnosis)
{
    Timelines *timelines = &pass->simulation->plan.timelines;
    if (is_outside_queue(pass->simulation, ticket, diagnosis))
        return;

    /* Of its partitions, the one in which it stands furthest ahead without being held. */
    const Ticket *best = NULL;
    for (const Ticket *each = ticket; each->job == ticket->job; each++)
        if (!pass_is_held(pass, each->batch) && (best == NULL || queue_goes_before(each->batch, best->batch)))
            best = each;
    if (best == NULL && is_held(pass, ticket, diagnosis))
        return;
    timelines_drop_fences(timelines); /* they belong to the pass that is over */
    diagnose_in_queue(pass, best != NULL ? best : ticket, diagnosis);
}

void explain_leftovers(GpusimPass *pass)
{
    Simulation *simulation = pass->simulation;
    g_autoptr(GArray) blockers = g_array_new(FALSE, FALSE, sizeof(guint32));
    if (simulation->queue.first == NULL && simulation->dependencies == NULL &&
        !simulation->admission.limits.any)
        return;
    roster_of(simulation);
    for (Ticket *ticket = simulation->admission.tickets; ticket->job != NO_JOB;
         ticket = next_job_ticket(ticket)) {
        Run *run = simulation_run(simulation, ticket);
        gboolean never_eligible =
            !run_started(run) && (ticket->awaits & (AWAITS_DEPENDENCY | AWAITS_ARRAY_SLOT));
        run->eligible = never_eligible ? GPUSIM_NO_TIME : run->eligible;
        if (run_started(run) || (ticket->awaits & AWAITS_NOTHING_MORE))
            continue;
        Diagnosis diagnosis = {.blockers = g_array_set_size(blockers, 0)};
        diagnose(pass, ticket, &diagnosis);
        g_autofree char *reason = g_strdup_printf("%s: %s", diagnosis.reason, diagnosis.detail);
        run->reason = names_intern(simulation->schedule->reasons, reason);
        g_free(diagnosis.detail);
    }
}
