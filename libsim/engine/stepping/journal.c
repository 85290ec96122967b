#include "engine/stepping/journal.h"

#include "engine/hooks/hooks.h"
#include "engine/running/running.h"

Journal *journal_new(Simulation *simulation)
{
    Journal *journal = g_new0(Journal, 1);
    journal->simulation = simulation;
    simulation->setup.resumes = FALSE; /* the policy may miss passes */
    roster_of(simulation);
    journal->moves = g_array_new(FALSE, FALSE, sizeof(Move));
    journal->text = g_string_chunk_new(1024);
    journal->ticket_of = g_new0(guint32, simulation->trace->jobs->len + 1);
    for (Ticket *ticket = simulation->admission.tickets; ticket->job != NO_JOB;
         ticket = next_job_ticket(ticket))
        journal->ticket_of[ticket->job] = (guint32)(ticket - simulation->admission.tickets) + 1;
    return journal;
}

void journal_free(Journal *journal)
{
    if (journal == NULL)
        return;
    simulation_free(journal->simulation);
    g_array_unref(journal->moves);
    g_string_chunk_free(journal->text);
    g_free(journal->ticket_of);
    g_free(journal);
}

static Ticket *tickets_of(const Journal *journal, guint32 job)
{
    return journal->ticket_of[job] != 0 ? &journal->simulation->admission.tickets[journal->ticket_of[job] - 1]
                                        : NULL;
}

const Ticket *journal_find_ticket(const Journal *journal, guint32 job)
{
    const Run *run = &journal->simulation->schedule->runs[job];
    const Ticket *best = tickets_of(journal, job);
    for (const Ticket *ticket = best; ticket != NULL && ticket->job == job; ticket++)
        if (ticket->phase == TICKET_WAITING
                ? queue_goes_before(ticket->batch, best->batch) && ticket != best
                : run_started(run) && (int)ticket->shape->partition == run->partition)
            best = ticket;
    return best;
}

static gboolean enter(Journal *journal, const Move *move)
{
    Simulation *simulation = journal->simulation;
    if (journal->moves->len > 0)
        simulation_leave(simulation);
    guint all_jobs = simulation->known_jobs;
    simulation->known_jobs = move->job;
    gboolean due = simulation_enter(simulation, move->time);
    simulation->known_jobs = all_jobs;
    pass_order_queue(simulation->pass);
    journal->owes_pass |= due;
    journal->untold |= simulation->changes;
    simulation->changes = 0;
    simulation->wake = simulation->wake > move->time ? simulation->wake : NEVER;
    return due;
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    return queue_goes_before((*(const Ticket *const *)a)->batch, (*(const Ticket *const *)b)->batch) ? -1 : 1;
}

/* Tries each of the job's partitions in queue order. The nodes are at fault only if none of those has them.
 */
static gboolean start(Journal *journal, const Move *move, GError **error)
{
    Simulation *simulation = journal->simulation;
    g_autoptr(GPtrArray) tickets = g_ptr_array_new();
    for (Ticket *ticket = tickets_of(journal, move->job); ticket->job == move->job; ticket++)
        g_ptr_array_add(tickets, ticket);
    gpusim_pass_rewind(simulation->pass, G_MAXUINT);
    g_ptr_array_sort(tickets, compare_places);

    g_autoptr(GError) fault = NULL;
    guint faults = 0;
    gboolean started = FALSE;
    for (guint i = 0; i < tickets->len && !started && simulation->fault == NULL; i++) {
        g_autoptr(GError) cause = NULL;
        started = start_on_named_nodes(simulation->pass, g_ptr_array_index(tickets, i), move->nodes, &cause);
        faults += cause != NULL;
        fault = fault != NULL ? fault : g_steal_pointer(&cause);
    }
    if (faults == tickets->len)
        g_propagate_error(error, g_steal_pointer(&fault));
    queue_sweep(&simulation->queue);
    if (simulation->changes != 0)
        simulation->wake = simulation->now; /* the start has released a job */
    return started;
}

static gboolean run_policy(Journal *journal)
{
    journal->simulation->changes |= journal->untold;
    journal->untold = 0;
    journal->owes_pass = FALSE;
    pass_run(journal->simulation->pass);
    return TRUE;
}

gboolean journal_make(Journal *journal, Move move, GError **error)
{
    if (move.kind == MOVE_START && move.nodes != NULL)
        move.nodes = g_string_chunk_insert_const(journal->text, move.nodes);
    gboolean result = move.kind == MOVE_ENTER   ? enter(journal, &move)
                      : move.kind == MOVE_START ? start(journal, &move, error)
                                                : run_policy(journal);
    g_array_append_val(journal->moves, move);
    return result;
}

/* In a replay that has taken another course, a move may skip an event or start a job that does not wait. */
static gboolean is_possible(const Journal *journal, const Move *move)
{
    const Heap *events = &journal->simulation->events;
    if (move->kind == MOVE_ENTER)
        return move->time >= journal->simulation->now &&
               (events->count == 0 || events->items[0].time >= move->time);
    const Ticket *ticket = move->kind == MOVE_START ? tickets_of(journal, move->job) : NULL;
    return move->kind == MOVE_POLICY || (ticket != NULL && ticket->phase == TICKET_WAITING);
}

static gboolean has_same_past(const GpusimSchedule *schedule, const GpusimSchedule *original)
{
    for (guint i = 0; i < original->trace->jobs->len; i++) {
        const Run *run = &original->runs[i];
        if (schedule->runs[i].start != run->start || schedule->runs[i].sites != run->sites)
            return FALSE;
        if (!run_started(run))
            continue;
        if (schedule->runs[i].nodes != run->nodes)
            return FALSE;
        const Site *own = schedule_first_site(schedule, run);
        FOREACH_SITE (site, original, run) {
            if (own->gpus != site->gpus ||
                memcmp(own, site, sizeof *site + site->gpus * sizeof *site->devices) != 0)
                return FALSE;
            own = site_next(own);
        }
    }
    return TRUE;
}

gboolean journal_repeat(Journal *journal, const Journal *original)
{
    for (guint i = 0; i < original->moves->len; i++) {
        const Move *move = &g_array_index(original->moves, Move, i);
        if (!is_possible(journal, move))
            return FALSE;
        journal_make(journal, *move, NULL);
    }
    return original->moves->len == 0 ||
           has_same_past(journal->simulation->schedule, original->simulation->schedule);
}
