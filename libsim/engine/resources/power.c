#include "engine/resources/power.h"

#include "base/duration.h"
#include "model/power.h"

/* Slurm takes nodes that are up, then those that are booting, then those that are off. Weight comes second.
 */
static gint64 handicap_of(PowerState state)
{
    return (gint64)(state == POWER_OFF ? 2 : state == POWER_BOOTING) << 32;
}

static void set_state(Power *power, guint node, PowerState state, gint64 until)
{
    NodePower *own = &power->nodes[node];
    if ((state == POWER_GOING_DOWN) != (own->state == POWER_GOING_DOWN))
        node_calendar_set_down(power->calendar, node, state == POWER_GOING_DOWN);
    power->layout->nodes[node].weight += handicap_of(state) - handicap_of(own->state);
    power->calendar->revision += handicap_of(state) != handicap_of(own->state);
    own->state = state;
    own->until = until;
    if (until != NEVER)
        heap_push(&power->changes, (Event){until, 0, node});
}

/* Slurm acts once a time has been exceeded, which is a second after it is reached. */
static void set_up(Power *power, guint node, gint64 now)
{
    const NodePower *own = &power->nodes[node];
    set_state(power, node, POWER_UP,
              own->jobs == 0 && powers_down(own->times) ? now + own->times.idle_s + 1 : NEVER);
}

/* The first time from now at which a rate, in nodes a minute, allows one more. A rate of 0 has no bound. */
static gint64 take_turn(double *next_turn, gint64 rate, gint64 now)
{
    double turn = MAX(*next_turn, (double)now);
    *next_turn = turn + (rate > 0 ? (double)MINUTE_S / (double)rate : 0);
    return now + (gint64)(turn - (double)now + 1e-3); /* a sum of fractions may fall just short */
}

Power *power_new(Layout *layout, NodeCalendar *calendar, gint64 now)
{
    const GpusimCluster *cluster = layout->cluster;
    if (!cluster->power.is_saved)
        return NULL;
    Power *power = g_new(Power, 1);
    *power = (Power){layout, calendar, g_new0(NodePower, cluster->node_count), .next_shutdown = (double)now,
                     .next_boot = (double)now};
    layout->has_weights = calendar->any = TRUE;
    for (guint node = 0; node < cluster->node_count; node++) {
        power->nodes[node].times = node_power_times(cluster, node);
        if (powers_down(power->nodes[node].times))
            bitset_add(calendar->affected, node);
        if (cluster->nodes[node].is_cloud)
            set_state(power, node, POWER_OFF, NEVER);
        else
            set_up(power, node, now);
    }
    return power;
}

Power *power_copy(const Power *power, Layout *layout, NodeCalendar *calendar)
{
    if (power == NULL)
        return NULL;
    Power *copy = copy_struct(power);
    copy->layout = layout;
    copy->calendar = calendar;
    copy->nodes = copy_items(power->nodes, layout->node_count);
    copy->changes = heap_copy(&power->changes);
    return copy;
}

void power_free(Power *power)
{
    if (power == NULL)
        return;
    heap_clear(&power->changes);
    g_free(power->nodes);
    g_free(power);
}

static void end_state(Power *power, guint node, gint64 now)
{
    const NodePower *own = &power->nodes[node];
    if (own->state == POWER_UP)
        set_state(power, node, POWER_DUE_DOWN,
                  take_turn(&power->next_shutdown, power->layout->cluster->power.suspend_rate, now));
    else if (own->state == POWER_DUE_DOWN)
        set_state(power, node, POWER_GOING_DOWN, now + own->times.shutdown_s + 1);
    else if (own->state == POWER_GOING_DOWN)
        set_state(power, node, POWER_OFF, NEVER);
    else
        set_up(power, node, now);
}

gboolean power_advance(Power *power, gint64 now)
{
    guint64 revision = power->calendar->revision;
    while (power_next_change(power) <= now) {
        Event change = heap_pop(&power->changes);
        if (power->nodes[change.subject].until == change.time) /* otherwise a job has come since */
            end_state(power, change.subject, change.time);
    }
    return power->calendar->revision != revision;
}

gint64 power_wake(Power *power, guint node, gint64 now)
{
    const NodePower *own = &power->nodes[node];
    if (own->state == POWER_OFF) {
        gint64 up = take_turn(&power->next_boot, power->layout->cluster->power.resume_rate, now);
        up += own->times.boot_s;
        set_state(power, node, up > now ? POWER_BOOTING : POWER_UP, up > now ? up : NEVER);
    }
    return own->state == POWER_BOOTING ? own->until : ALREADY;
}

void power_take(Power *power, guint node)
{
    if (power->nodes[node].jobs++ == 0 && power->nodes[node].state != POWER_BOOTING)
        set_state(power, node, POWER_UP, NEVER);
}

void power_release(Power *power, guint node, gint64 now)
{
    if (--power->nodes[node].jobs == 0 && power->nodes[node].state != POWER_BOOTING)
        set_up(power, node, now);
}
