#include "engine/observers/diagnosis.h"

#include "engine/jobs/accrual.h"
#include "engine/jobs/dependencies.h"

enum {
    JOBS_AHEAD_NAMED = 10,
    PASSED_BEFORE_SKIPPING = 16,
};

static gboolean conclude(Diagnosis *diagnosis, const char *reason, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static gboolean conclude(Diagnosis *diagnosis, const char *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    diagnosis->reason = reason;
    diagnosis->detail = diagnosis->is_brief ? NULL : g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return TRUE;
}

static void add_blocker(Diagnosis *diagnosis, const QueueEntry *entry)
{
    guint32 job = entry->job;
    g_array_append_val(diagnosis->blockers, job);
}

static gboolean is_outside_queue(const Replay *replay, const QueueEntry *entry, Diagnosis *diagnosis)
{
    if (entry->awaits & AWAITS_SUBMISSION) {
        const Check *check =
            limits_check_submission(&replay->admission->limits, replay_client(replay, entry));
        return conclude(diagnosis, check != NULL ? check->reason : "None", "its submission was put off by %s",
                        check != NULL ? check->rule : "a limit on submitted jobs");
    }
    if (entry->awaits & AWAITS_DEPENDENCY) {
        const char *text =
            trace_text(replay->trace, trace_request(replay->trace, replay_job(replay, entry))->dependency);
        return dependencies_list_awaited(replay, entry, diagnosis->is_brief ? NULL : diagnosis->blockers)
                   ? conclude(diagnosis, "Dependency", "its dependency %s did not hold yet", text)
                   : conclude(diagnosis, "DependencyNeverSatisfied", "its dependency %s can never hold",
                              text);
    }
    if (entry->awaits & AWAITS_TIME)
        return conclude(
            diagnosis, "BeginTime",
            replay_run(replay, entry)->earlier != 0
                ? "it had been requeued, and Slurm lets requeue_delay or else cred_expire pass before it "
                  "runs again"
                : "it was not eligible yet, as the trace records: a begin time, a hold or a dependency");
    return (entry->awaits & AWAITS_ARRAY_SLOT) &&
           dependencies_list_awaited(replay, entry, diagnosis->is_brief ? NULL : diagnosis->blockers) &&
           conclude(diagnosis, "JobArrayTaskLimit",
                    "its array already had as many tasks going as its throttle allows");
}

const RunningJob *find_booting_run(const QueueEntry *first)
{
    for (const QueueEntry *entry = first; entry->job == first->job; entry++)
        if (entry->state == ENTRY_RUNNING && entry->running->is_booting)
            return entry->running;
    return NULL;
}

static gboolean is_held(Replay *replay, const GpusimPass *pass, const QueueEntry *entry, Diagnosis *diagnosis)
{
    if (!node_calendar_is_open_for(replay->calendar, entry->shape, replay->now))
        return conclude(
            diagnosis, "Reservation", "its reservation %s was not in force",
            g_array_index(replay->cluster->reservations, Reservation, entry->shape->reservation - 1).name);
    const Check *check = pass_find_limit(pass, entry->batch);
    guint number = 0;
    for (const RunningJob *running; check != NULL && !diagnosis->is_brief &&
                                    (running = next_running_job(replay, NULL, &number)) != NULL;) {
        const Client *client = replay_client(replay, running->entry);
        JobSize size = size_of_run(replay->schedule, running->span.shape, running->run);
        if (limits_share_counter(&replay->admission->limits, client, check) &&
            tres_amount(check->tres, &size, clients_billing(&replay->admission->clients, client)) > 0)
            add_blocker(diagnosis, running->entry);
    }
    return check != NULL &&
           conclude(diagnosis, check->reason, "starting it would have gone over %s", check->rule);
}

static gboolean lacks_nodes(Replay *replay, const QueueEntry *entry, gint64 until, Diagnosis *diagnosis)
{
    if (!replay->calendar->any || planner_fits_if_empty(replay->planner, entry->shape, until))
        return FALSE;
    gboolean all_are_up = TRUE;
    gboolean any_goes_down = FALSE;
    BITSET_FOREACH (node, entry->shape->nodes, replay->layout->node_count) {
        all_are_up &= bitset_has(replay->calendar->up, node) != 0;
        any_goes_down |= replay->power != NULL && replay->power->nodes[node].state == POWER_GOING_DOWN;
        gint64 start = 0;
        gint64 end = 0;
        const Reservation *reservation =
            node_calendar_find(replay->calendar, node, entry->shape, replay->now, until, &start, &end);
        if (reservation != NULL)
            return conclude(diagnosis, "ReqNodeNotAvail",
                            start <= replay->now
                                ? "nodes that it needs were in the reservation %s"
                                : "within its time limit it would have run into the reservation %s",
                            reservation->name);
    }
    if (entry->shape->reservation != 0 && all_are_up)
        return conclude(
            diagnosis, "Reservation", "it asks for more than its reservation %s holds",
            g_array_index(replay->cluster->reservations, Reservation, entry->shape->reservation - 1).name);
    return conclude(diagnosis, "ReqNodeNotAvail", "nodes that it needs were %s",
                    any_goes_down ? "being powered down" : "down or drained");
}

/* The job whose rivals are sought. */
typedef struct {
    const Replay *replay;
    const GpusimPass *pass;
    const Shape *shape;
} Rivalry;

/* Jobs ahead count if their partition has nodes which this job could use. */
static gint64 longest_of_rivals(const Shape *other, gpointer data)
{
    const Rivalry *own = data;
    const GpusimCluster *cluster = own->replay->cluster;
    gboolean is_rival =
        (other->reservation == 0 || other->reservation == own->shape->reservation) &&
        bitset_overlaps(cluster->partitions[other->partition].nodes, own->shape->nodes, cluster->node_count);
    return is_rival ? G_MAXINT64 : -1;
}

static gboolean rivals_are_held(const Shape *shape, guint client, gint64 planned_s, gpointer data)
{
    return pass_find_limit_on_all(((const Rivalry *)data)->pass, shape, client, planned_s) != NULL;
}

static void find_jobs_ahead(Replay *replay, const GpusimPass *pass, const QueueEntry *entry,
                            Diagnosis *diagnosis)
{
    guint wanted = diagnosis->is_brief ? 1 : JOBS_AHEAD_NAMED;
    Rivalry rivalry = {replay, pass, entry->shape};
    QueueWalk *walk =
        queue_walk_new(replay->queue, (QueueFilter){longest_of_rivals, rivals_are_held, &rivalry});
    for (guint passed = 0; diagnosis->blockers->len < wanted; passed++) {
        const Batch *batch = queue_walk_next(walk, passed >= PASSED_BEFORE_SKIPPING);
        if (batch == NULL || queue_goes_before(replay->queue, entry->batch, batch))
            break;
        gboolean competes = batch->first->job != entry->job &&
                            longest_of_rivals(batch->shape, &rivalry) >= 0 && !pass_is_held(pass, batch) &&
                            planner_fits_if_empty(replay->planner, batch->shape,
                                                  replay->now + planned_length_s(batch->planned_s));
        for (const QueueEntry *other = batch->first;
             competes && other < batch->end && other != entry && diagnosis->blockers->len < wanted; other++)
            if (other->state == ENTRY_WAITING)
                add_blocker(diagnosis, other);
    }
    queue_walk_free(walk);
}

static void diagnose_in_queue(Replay *replay, const GpusimPass *pass, const QueueEntry *entry,
                              Diagnosis *diagnosis)
{
    gint64 until = replay->now + planned_length_s(entry->batch->planned_s);
    if (lacks_nodes(replay, entry, until, diagnosis))
        return;
    find_jobs_ahead(replay, pass, entry, diagnosis);
    if (diagnosis->blockers->len > 0 && diagnosis->is_brief) {
        diagnosis->reason = "Priority";
        return;
    }

    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_autoptr(Clearing) clearing = clearing_new(replay, entry->shape, until);
    gboolean fits = clear_until_fits(clearing, running, FALSE) == 0;
    g_autoptr(GString) lack = g_string_new(NULL);
    diagnosis->shortage = fits ? 0 : find_shortage(clearing);
    if (!fits)
        append_shortage(lack, replay->cluster, entry->shape, diagnosis->shortage);
    if (diagnosis->blockers->len > 0) {
        conclude(diagnosis, "Priority", "job %s was ahead of it and could not start; %s",
                 trace_job(replay->trace, g_array_index(diagnosis->blockers, guint32, 0))->id,
                 fits ? "there was room for this one, but it was not allowed to pass" : lack->str);
        return;
    }

    guint number = 0;
    for (RunningJob *other;
         !fits && (other = next_running_job(replay, entry->shape->nodes, &number)) != NULL;)
        g_ptr_array_add(running, other);
    int count = clear_until_fits(clearing, running, FALSE);
    for (int i = 0; i < count; i++)
        if (count_chosen_nodes(clearing, g_ptr_array_index(running, i)) > 0)
            add_blocker(diagnosis, ((const RunningJob *)g_ptr_array_index(running, i))->entry);
    if (fits && !entry->is_component && setup_has_timers(replay->setup))
        conclude(diagnosis, "None", "there was room for it, and it waited for the scheduler's next pass");
    else if (fits)
        conclude(diagnosis, "Resources", "it was first in line and there was room for it, but %s",
                 entry->is_component ? "it starts only with the other parts of its job"
                                     : "the policy did not start it");
    else
        conclude(diagnosis, "Resources", "it was first in line, and %s", lack->str);
}

static void find_reason(Replay *replay, const GpusimPass *pass, const QueueEntry *entry, Diagnosis *diagnosis)
{
    if (find_booting_run(entry) != NULL) {
        conclude(diagnosis, "Configuring",
                 "it had its nodes, and waited for those that were powered down to boot");
        return;
    }
    if (is_outside_queue(replay, entry, diagnosis))
        return;

    /* Of its partitions, the one in which it stands furthest ahead without being held. */
    const QueueEntry *best = NULL;
    for (const QueueEntry *each = entry; each->job == entry->job; each++)
        if (!pass_is_held(pass, each->batch) &&
            (best == NULL || queue_goes_before(replay->queue, each->batch, best->batch)))
            best = each;
    if (best == NULL && is_held(replay, pass, entry, diagnosis))
        return;
    diagnose_in_queue(replay, pass, best != NULL ? best : entry, diagnosis);
}

void diagnose(Replay *replay, const GpusimPass *pass, const QueueEntry *entry, Diagnosis *diagnosis)
{
    find_reason(replay, pass, entry, diagnosis);
    diagnosis->accrual_limit = accrual_find_limit(replay, entry);
    if (diagnosis->accrual_limit == NULL || diagnosis->is_brief)
        return;
    g_autofree char *detail = diagnosis->detail;
    diagnosis->detail =
        g_strdup_printf("%s; it gained no age, because of %s", detail, diagnosis->accrual_limit->rule);
}

void explain_leftovers(Replay *replay, const GpusimPass *pass)
{
    g_autoptr(GArray) blockers = g_array_new(FALSE, FALSE, sizeof(guint32));
    if (queue_count(replay->queue) == 0 && !replay->admission->limits.any && !dependencies_exist(replay))
        return;
    for (QueueEntry *entry = replay->admission->entries; entry->job != NO_JOB;
         entry = next_job_entry(entry)) {
        Run *run = replay_run(replay, entry);
        gboolean never_eligible =
            !run_started(run) && (entry->awaits & (AWAITS_DEPENDENCY | AWAITS_ARRAY_SLOT));
        run->eligible = never_eligible ? GPUSIM_NO_TIME : run->eligible;
        if (run_started(run) || (entry->awaits & AWAITS_NOTHING_MORE))
            continue;
        Diagnosis diagnosis = {.blockers = g_array_set_size(blockers, 0)};
        diagnose(replay, pass, entry, &diagnosis);
        g_autofree char *reason = g_strdup_printf("%s: %s", diagnosis.reason, diagnosis.detail);
        run->reason = names_intern(replay->schedule->reasons, reason);
        g_free(diagnosis.detail);
    }
}
