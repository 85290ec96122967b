#include "engine/jobs/outages.h"

#include "engine/jobs/lifecycle.h"
#include "engine/jobs/state.h"
#include "engine/jobs/suspension.h"
#include "engine/requests/together.h"

void expect_outages(Replay *replay)
{
    const GArray *outages = replay->cluster->outages;
    for (guint i = 0; i < outages->len; i++) {
        const Outage *outage = &g_array_index(outages, Outage, i);
        if (outage->kills && outage->until > replay->now)
            heap_push(&replay->jobs->outages, (Event){MAX(outage->from, replay->now), 0, outage->node});
    }
}

static void kill_run(Replay *replay, QueueEntry *entry)
{
    if (entry->state != ENTRY_RUNNING)
        return;
    RunningJob *running = entry->running;
    if (running->is_booting)
        finish_boot(replay, running);
    else if (running->lent != NULL)
        forget_suspension(replay, running);
    else if (running->run->end <= replay->now)
        return; /* it has ended, and only its nodes are not free yet */
    running->preempted = PREEMPT_REQUEUE;
    running->has_lost_node = TRUE;
    running->lag_s = 0;
    running->run->end = replay->now;
    end_job(replay, entry);
}

/* All components of a heterogeneous job go together. */
static void kill_job(Replay *replay, QueueEntry *entry)
{
    QueueEntry *each = entry;
    while (entry->is_component && are_components_of_one(replay->trace, each - 1, entry))
        each--;
    for (; entry->is_component && are_components_of_one(replay->trace, each, entry); each++)
        kill_run(replay, each);
    kill_run(replay, entry);
}

void strike_outages(Replay *replay)
{
    Heap *outages = &replay->jobs->outages;
    g_autofree Bitset *nodes = bitset_new(replay->layout->node_count);
    while (outages->count > 0 && outages->items[0].time <= replay->now)
        bitset_add(nodes, heap_pop(outages).subject);

    g_autoptr(GPtrArray) victims = g_ptr_array_new();
    guint number = 0;
    for (const RunningJob *running; (running = next_running_job(replay, nodes, &number)) != NULL;)
        g_ptr_array_add(victims, running->entry);
    for (guint i = 0; i < victims->len; i++)
        kill_job(replay, g_ptr_array_index(victims, i));
}
