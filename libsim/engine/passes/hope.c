/* Telling whether any job still to come in a pass could start. Planning is costly and matters only as long as
 * one could, and since room only shrinks within a pass, the search never has to go back. */
#include "engine/passes/pass.h"

static void mark_island(GpusimPass *pass, guint first)
{
    GQueue reached = G_QUEUE_INIT;
    pass->island_of[first] = pass->hope_count;
    for (const GArray *rivals = pass->rivals[first]; rivals != NULL; rivals = g_queue_pop_head(&reached))
        for (guint i = 0; i < rivals->len; i++) {
            guint partition = g_array_index(rivals, guint, i);
            if (pass->island_of[partition] == 0)
                g_queue_push_tail(&reached, pass->rivals[partition]);
            pass->island_of[partition] = pass->hope_count;
        }
}

void hopes_init(GpusimPass *pass)
{
    const Simulation *simulation = pass->simulation;
    pass->island_of = g_new0(guint, simulation->cluster->partition_count);
    pass->hope_count = 1;
    for (guint i = 0; i < simulation->cluster->partition_count && setup_has_timers(&simulation->setup); i++)
        if (pass->island_of[i] == 0) {
            mark_island(pass, i);
            pass->hope_count++;
        }
    pass->hopes = g_new0(Hope, pass->hope_count);
    for (guint i = 0; i < pass->hope_count; i++)
        pass->hopes[i].nodes = bitset_new(simulation->layout.node_count);
}

void hopes_clear(GpusimPass *pass)
{
    for (guint i = 0; i < pass->hope_count; i++)
        g_free(pass->hopes[i].nodes);
    g_free(pass->hopes);
    g_free(pass->island_of);
}

void hopes_reset(GpusimPass *pass)
{
    for (Hope *hope = pass->hopes; hope < pass->hopes + pass->hope_count; hope++)
        *hope = (Hope){.nodes = hope->nodes};
    pass->horizon = NULL;
}

void hopes_doubt(GpusimPass *pass, const Bitset *nodes, gint64 time)
{
    for (Hope *hope = pass->hopes; hope < pass->hopes + pass->hope_count; hope++)
        if (hope->holds && time < hope->until &&
            (nodes == NULL || bitset_overlaps(nodes, hope->nodes, pass->simulation->layout.node_count)))
            hope->holds = FALSE;
}

static gboolean could_start(GpusimPass *pass, Hope *hope)
{
    Batch *batch = hope->batch;
    Plan *plan = &pass->simulation->plan;
    if (batch->waiting == 0 || pass->lanes[batch->partition].held_up || pass_is_held(pass, batch))
        return FALSE;
    if (!pass_probe(pass, batch))
        return FALSE;
    hope->until = pass->simulation->now + planned_length_s(batch->limit_s);
    plan_get_chosen_nodes(plan, hope->nodes);
    hope->holds = plan->chosen.count > 0;
    return TRUE;
}

/* Island 0 is the whole queue. */
static gboolean has_hope(GpusimPass *pass, guint island)
{
    Hope *hope = &pass->hopes[island];
    if (pass->simulation->layout.is_plain && island == 0)
        return TRUE;
    if (pass->simulation->layout.is_plain)
        *hope = (Hope){.nodes = hope->nodes};
    if (hope->is_over || pass->batch == NULL)
        return FALSE;
    if (hope->batch == NULL || queue_goes_before(hope->batch, pass->batch)) {
        hope->batch = pass->batch;
        hope->holds = FALSE;
    }
    if (hope->holds)
        return TRUE;
    for (Batch *batch = hope->batch; batch != NULL && batch != pass->horizon; batch = batch->next) {
        if ((island != 0 && pass->island_of[batch->partition] != island) ||
            outlook_is_hopeless(&pass->outlook, batch))
            continue;
        hope->batch = batch;
        if (could_start(pass, hope))
            return TRUE;
    }
    hope->is_over = TRUE;
    return FALSE;
}

gboolean gpusim_pass_can_start_more(GpusimPass *pass)
{
    return has_hope(pass, 0);
}

gboolean gpusim_pass_can_start_near(GpusimPass *pass, const GpusimJob *job)
{
    return has_hope(pass, pass->island_of[job->shape->partition]);
}

void gpusim_pass_look_ahead(GpusimPass *pass, guint entries)
{
    /* What is left of the batch at which the pass stands is not counted, which errs on the far side. */
    Batch *batch = pass->batch != NULL && !pass->repeats_ticket ? pass->batch->next : pass->batch;
    for (gint64 left = entries; batch != NULL && left > 0; batch = batch->next)
        if (batch->waiting > 0 && !pass_is_held(pass, batch))
            left -= batch->is_array ? 1 : batch->waiting;
    hopes_reset(pass);
    pass->horizon = batch;
}
