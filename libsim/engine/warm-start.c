#include "engine/warm-start.h"

#include "base/hostlist.h"
#include "engine/queue/dependencies.h"
#include "engine/running/running.h"

static const Client *past_client(Simulation *simulation, const Job *job)
{
    const GpusimCluster *cluster = simulation->cluster;
    int partition = cluster_find_partition(
        cluster, trace_text(simulation->trace, trace_request(simulation->trace, job)->partitions));
    return admission_client(&simulation->admission, job,
                            partition >= 0 ? (guint)partition : cluster->default_partition);
}

void meet_past_clients(Simulation *simulation)
{
    for (guint i = 0; i < simulation->trace->history->len; i++)
        past_client(simulation, &g_array_index(simulation->trace->history, Job, i));
}

static void count_past_usage(Simulation *simulation, const Job *job)
{
    const Request *request = trace_request(simulation->trace, job);
    Totals held = request_held(request);
    Shape shape = {
        .gpus.total = (gint32)count_gpus(held.gpus),
        .gpu_type =
            cluster_find_gpu_type(simulation->cluster, trace_text(simulation->trace, held.gpus[0].type)),
        .shards = request->shards,
        .mps = (request->flags & REQUEST_MPS) != 0,
        .licenses = request->licenses,
    };
    JobSize size = {simulation->schedule, &shape,          NULL, MAX(1, held.nodes), held.cpus,
                    held.mem_mb,          shape.gpus.total};
    priorities_add_past(&simulation->priorities, past_client(simulation, job), &size, job->start,
                        MIN(job->start + job->run_s, simulation->now));
}

static gboolean find_room_on(Simulation *simulation, const Shape *shape, const char *node_list)
{
    const GpusimCluster *cluster = simulation->cluster;
    g_autoptr(GPtrArray) names = hostlist_expand(node_list, NULL);
    g_autofree Bitset *others = bitset_new(cluster->node_count);
    for (guint node = 0; node < cluster->node_count && names != NULL && names->len > 0; node++)
        bitset_add(others, node);
    for (guint i = 0; names != NULL && i < names->len; i++)
        if (cluster_find_node(cluster, g_ptr_array_index(names, i)) >= 0)
            bitset_remove(others, (guint)cluster_find_node(cluster, g_ptr_array_index(names, i)));

    gint64 deadline = 0;
    plan_reset(&simulation->plan);
    timelines_fence(&simulation->plan.timelines, others, simulation->now);
    return plan_find_room(&simulation->plan, shape, simulation->now + 1, &deadline) == ROOM_FOUND;
}

/* Moves a job that asked for any GPU to the type that it really holds, if the chosen nodes have those free.
 */
static void take_recorded_gpu_type(Simulation *simulation, const Job *job, const Shape *shape)
{
    Plan *plan = &simulation->plan;
    const GpuCount *held = trace_request(simulation->trace, job)->held.gpus;
    Shape typed = *shape;
    typed.gpu_type = cluster_find_gpu_type(simulation->cluster, trace_text(simulation->trace, held[0].type));
    typed.simple = FALSE;
    if (shape->gpu_type != 0 || typed.gpu_type == 0 || held[1].count > 0)
        return;
    for (const Offer *chosen = plan->chosen.items; chosen < plan->chosen.items + plan->chosen.count;
         chosen++) {
        const Amount *room = occupancy_free(plan->timelines.occupancy, chosen->node);
        Offer offer;
        if (!make_offer(plan->layout, &typed, chosen->node, room, &offer) || offer.gpus < chosen->gpus)
            return;
    }
    plan_fill_placement(plan, &typed, simulation->now, simulation->now + 1, 0, &plan->found);
}

/* Starts a job as of its recorded start, in any of its partitions. */
static gboolean pin(Simulation *simulation, Ticket *first, const char *node_list)
{
    const Job *job = simulation_job(simulation, first);
    for (Ticket *ticket = first; ticket->job == first->job; ticket++) {
        if (!find_room_on(simulation, ticket->shape, node_list))
            continue;
        take_recorded_gpu_type(simulation, job, ticket->shape);
        if (first->awaits & AWAITS_ARRAY_SLOT)
            dependencies_take_slot(simulation, first);
        first->awaits = 0;
        simulation_run(simulation, first)->eligible = MIN(job->eligible, job->start);
        limits_count_submission(&simulation->admission.limits, simulation_client(simulation, first), 1);
        start_job(simulation, ticket,
                  admission_limit(&simulation->admission, job, simulation_client(simulation, ticket)),
                  &simulation->plan.found, job->start);
        return TRUE;
    }
    return FALSE;
}

void warm_start(Simulation *simulation)
{
    const GpusimTrace *trace = simulation->trace;
    for (guint i = 0; i < trace->history->len; i++)
        if (g_array_index(trace->history, Job, i).start != GPUSIM_NO_TIME)
            count_past_usage(simulation, &g_array_index(trace->history, Job, i));

    /* An outage or a reservation keeps only new jobs off a node. */
    gboolean has_closures = simulation->closures.any;
    simulation->closures.any = FALSE;

    /* Those that fit where they were go first, so that no other takes their place. */
    gint64 moved = 0;
    gint64 queued = 0;
    for (int anywhere = 0; anywhere < 2; anywhere++)
        for (Ticket *ticket = simulation->admission.tickets; ticket->job != NO_JOB;
             ticket = next_job_ticket(ticket)) {
            const Job *job = simulation_job(simulation, ticket);
            if (job->submit >= simulation->now)
                break;
            if (job->start == GPUSIM_NO_TIME || job->start >= simulation->now ||
                !(ticket->awaits & AWAITS_SUBMISSION))
                continue;
            if (!anywhere)
                count_past_usage(simulation, job);
            gboolean pinned = pin(simulation, ticket, anywhere ? "" : trace_text(trace, job->node_list));
            moved += anywhere && pinned;
            queued += anywhere && !pinned;
        }
    simulation->closures.any = has_closures;
    plan_reset(&simulation->plan);
    if (moved + queued > 0)
        warn(simulation->schedule->warnings,
             "Of the jobs that were running when the window began, %" G_GINT64_FORMAT " did not fit on "
             "their recorded nodes and were put on others, and %" G_GINT64_FORMAT
             " did not fit at all and were queued.",
             moved, queued);
}
